package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.core.config.Options;
import org.zhpetest.harness.options.Shard;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.Costs;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.CheckIds;
import org.zhpetest.harness.results.Json;
import org.zhpetest.harness.results.Result;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.harness.subject.Case;

/** Shards, and the one result that is made of them. */
class MergeTest {
  private static final String TESTS = "queues/nop[*slice=0] transfer/datafile";

  @TempDir static Path shards;
  @TempDir Path folder;

  private static Tool run(Path out, Object... more) {
    return Tool.run(
        out,
        Stream.concat(Stream.of("--test", TESTS, "--defect", "flipped-bit"), Stream.of(more))
            .toArray());
  }

  @BeforeAll
  static void runTheShards() {
    for (int index = 1; index <= 2; index++) {
      assertThat(run(shards.resolve("s" + index), "--shard", index + "/2").out())
          .contains("NOT A WHOLE RUN: shard " + index + "/2")
          .endsWith(", NOT A WHOLE RUN\n");
      assertThat(Summary.read(shards.resolve("s" + index)).verdict()).endsWith(", NOT A WHOLE RUN");
    }
  }

  private Tool merge(Object... folders) {
    return Tool.call(
        Stream.concat(Stream.of("merge", "--out", folder.resolve("merged")), Stream.of(folders))
            .toArray());
  }

  /** A copy of a shard's journal, as another node might have left it. */
  private Path edited(int index, UnaryOperator<String> edit) throws IOException {
    Path copy = Files.createDirectories(folder.resolve("copy" + index));
    String journal = Files.readString(shards.resolve("s" + index + "/journal.jsonl"));
    assertThat(edit.apply(journal)).isNotEqualTo(journal);
    Files.writeString(copy.resolve("journal.jsonl"), edit.apply(journal));
    return copy;
  }

  private void assertNoVerdict(Tool merge, String why) {
    assertThat(merge.out()).contains(why);
    assertThat(merge.status()).isEqualTo(125);
    assertThat(Summary.read(folder.resolve("merged")).exitStatus()).isEqualTo(125);
  }

  @Test
  void theMergedShardsGiveTheVerdictsOfOneRun() {
    Tool whole = run(folder.resolve("whole"));
    Tool merge = merge(shards.resolve("s2"), shards.resolve("s1"));

    assertThat(merge.status()).as(merge.out() + merge.err()).isEqualTo(whole.status()).isOne();
    assertThat(merge.out()).doesNotContain("NOT A WHOLE RUN");
    assertThat(Summary.read(folder.resolve("merged")).tests())
        .extracting(
            Summary.Entry::id, Summary.Entry::status, Summary.Entry::runs, Summary.Entry::causes)
        .isEqualTo(
            Summary.read(folder.resolve("whole")).tests().stream()
                .map(test -> tuple(test.id(), test.status(), test.runs(), test.causes()))
                .toList());
    assertThat(folder.resolve("merged").toFile().list())
        .containsExactlyInAnyOrder(folder.resolve("whole").toFile().list());
  }

  @Test
  void aMissingOrDoubledShardGivesNoVerdictEvenBesideAFailure() {
    Path red = shards.resolve(Summary.read(shards.resolve("s1")).failed() > 0 ? "s1" : "s2");

    assertNoVerdict(merge(red, folder.resolve("never-started")), "/2 is missing");
    assertNoVerdict(merge(shards.resolve("s1"), shards.resolve("s2"), red), "more than once");
    assertThat(Tool.call("list", "--failed-in", folder.resolve("merged")).err())
        .contains("a merge without a verdict");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          \\{"ended":""}\\n                  | ''                         | is unfinished (it died
          ("rounds":1,"start":)\\d+          | $15                        | is of an earlier run
          "seed":1,                          | "seed":2,                  | differ in their seed
          "driver version":"model-12797ec"   | "driver version":"other"   | differ in driver version
          "terms":\\{                        | "terms":{"--huge":"x"},"y":{ | differ in --huge
          ("count":2,"plan":\\[)             | $1"protocol/init",           | differ in their selection
          ,"shard":\\{"index"                | ,"other":{"index"          | is no shard
          """)
  void shardsThatAreNotOneRunGiveNoVerdict(String pattern, String replacement, String why)
      throws IOException {
    Path second = edited(2, journal -> journal.replaceAll(pattern, replacement));

    assertNoVerdict(merge(shards.resolve("s1"), second), why);
  }

  @Test
  void anotherNodeIsNoOtherSubjectAndEachOnesLastChecksCount() throws IOException {
    List<Path> copies = new ArrayList<>();
    for (int index = 1; index <= 2; index++) {
      Result fault =
          Result.bare(CheckIds.UNLOAD, 1, Verdict.FAILED, "A leak of " + "xy".charAt(index - 1), 0)
              .causedBy(Cause.Kind.GUARD);
      String line = Json.MAPPER.writeValueAsString(Map.of("finished", fault)) + "\n";
      String node = "$1\"" + index + "\"";
      copies.add(
          edited(
              index,
              journal ->
                  journal
                      .replaceAll("(\"(?:host|parameter genz_gcid)\":)\"[^\"]*\"", node)
                      .replace("{\"ended\"", line + "{\"ended\"")));
    }

    Tool merge = merge(copies.toArray());
    assertThat(merge.status()).isOne();
    assertThat(merge.out()).containsPattern("A leak of x\n +A leak of y\n");
    Summary merged = Summary.read(folder.resolve("merged"));
    assertThat(merged.environment()).containsEntry("host", "1; 2");
    assertThat(merged.tests())
        .filteredOn(test -> test.id().equals(CheckIds.UNLOAD))
        .flatExtracting(Summary.Entry::causes)
        .extracting(Cause::title)
        .containsExactly("A leak of x", "A leak of y");
  }

  @Test
  void whatHasToRunIsAskedOfTheWhole() {
    for (int index = 1; index <= 2; index++) {
      Tool.run(
          folder.resolve("s" + index),
          "--test",
          "protocol/init transfer/datafile",
          "--sim",
          "genz_loopback=0",
          "--repeat",
          2,
          "--shard",
          index + "/2");
    }

    Tool merge = merge(folder.resolve("s1"), folder.resolve("s2"));

    assertNoVerdict(merge, "the required test transfer/datafile did not run");
    assertThat(merge.out()).contains("1 passed").doesNotContain("unfinished", "not complete");
  }

  @Test
  void theShardsCoverageAddsUp() throws IOException {
    List<Path> copies = new ArrayList<>();
    for (int index = 1; index <= 2; index++) {
      Path copy =
          edited(
              index,
              journal -> journal.replace("\"options\":{", "\"options\":{\"coverage\":\"true\","));
      Files.write(
          copy.resolve("coverage.info"),
          List.of(
              "TN:zhpe_test_format_1",
              "SF:" + folder.resolve("zhpe.c"),
              "DA:" + index + ",1",
              "DA:3,0"));
      copies.add(copy);
    }

    assertThat(merge(copies.toArray()).out()).contains("(2 of 3) of lines");
  }

  @Test
  void aShardIsNeverOverwritten() {
    Tool merge = Tool.call("merge", shards.resolve("s1"), "--out", shards.resolve("s1/."));

    assertThat(merge.err()).contains("both a shard and --out");
    assertThat(shards.resolve("s1/summary.json")).exists();
  }

  @ParameterizedTest
  @CsvSource({"sim, 7", "vm, 4"})
  void everyCaseIsInOneShardAndTheSlowOnesAreSpread(String target, int count) {
    List<Case> all = Catalog.shipped();
    Options options = new Options(Map.of("target", target));
    List<Case> reversed = new ArrayList<>(all);
    Collections.reverse(reversed);
    List<String> ids = new ArrayList<>();
    for (int index = 1; index <= count; index++) {
      List<String> own =
          Costs.share(all, new Shard(index, count), options).stream().map(Case::id).toList();
      ids.addAll(own);

      assertThat(
              Costs.share(reversed, new Shard(index, count), options).stream()
                  .map(Case::id)
                  .sorted()
                  .toList())
          .isEqualTo(own.stream().sorted().toList());
      assertThat(own.stream().filter(id -> id.startsWith("model/random"))).hasSizeLessThan(3);
    }

    assertThat(ids.stream().sorted().toList())
        .isEqualTo(all.stream().map(Case::id).sorted().toList());
  }

  @Test
  void oneSlowCaseOutweighsManyQuickOnes() {
    // It waits out the driver's ten seconds for an answer.
    String slow = "peer/scripted-silent-then-late";
    List<Case> cases =
        Catalog.shipped().stream()
            .filter(each -> each.id().equals(slow) || each.testId().equals("queues/nop"))
            .toList();

    assertThat(Costs.share(cases, new Shard(1, 2), new Options(Map.of())))
        .extracting(Case::id)
        .containsExactly(slow);
  }
}
