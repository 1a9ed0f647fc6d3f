package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.results.Packed;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.harness.subject.Case;

/** Leaving tests out, and taking their ids from a file or from an earlier run. */
class SelectionTest {
  private static final String NOP = "queues/nop[via=ring,fence=false,slice=0]";

  @TempDir Path folder;

  private static List<String> list(Object... arguments) {
    Tool list = Tool.call(Stream.concat(Stream.of("list"), Stream.of(arguments)).toArray());
    assertThat(list.status()).as(list.err()).isZero();
    return list.out().lines().toList();
  }

  private static List<String> idsWith(Verdict verdict, Path out) {
    return Summary.read(out).tests().stream()
        .filter(test -> test.status() == verdict)
        .map(Summary.Entry::id)
        .toList();
  }

  @Test
  void anExclusionIsAPatternASuiteOrAGroup() {
    assertThat(list("--exclude", "Peer,infiniband, " + NOP + ",*/size*", "--exclude", "fam"))
        .isEqualTo(
            Catalog.shipped().stream()
                .filter(
                    each -> !Set.of("peer", "verbs", "mad", "knem", "fam").contains(each.suite()))
                .map(Case::id)
                .filter(id -> !id.equals(NOP) && !id.contains("/size"))
                .toList());
  }

  @Test
  void whatIsExcludedIsNotRunInEveryReportAndTheLabFilesAddsToTheFlags() throws IOException {
    Path lab =
        Files.writeString(
            folder.resolve("lab"), "exclude = \"queues/nop[*=true*\",\nexclude = fam");
    Path out = folder.resolve("out");
    Tool run =
        Tool.run(
            out, "--lab", lab, "--test", "queues/nop", "--exclude", "*via=buffer*", "--repeat", 2);

    assertThat(run.status()).as(run.out() + run.err()).isZero();
    assertThat(idsWith(Verdict.PASSED, out))
        .isEqualTo(list("--test", "queues/nop[via=ring,fence=false*"));
    assertThat(Summary.read(out).tests()).hasSameSizeAs(list("--test", "queues/nop"));
    assertThat(run.out()).contains("NOT A WHOLE RUN", "left out by --exclude '*via=buffer*'");
    assertThat(out.resolve("junit.xml")).content().contains("left out by --exclude");
    assertThat(Tool.call("report", out).out()).endsWith("; PASSED, NOT A WHOLE RUN\n");
    assertThat(
            Story.widget(Files.readString(out.resolve("report/index.html")), "summary")
                .path("reportName")
                .asText())
        .startsWith("PASSED, NOT A WHOLE RUN - ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --exclude queues/nap                                | --exclude: no test matches 'queues/nap' (did you mean 'queues/nop'?)
          --test queues/nop --exclude queues                  | --exclude queues leaves none of the selected tests
          --test queues/nop,protocol/init --exclude protocol/init | --test names 'protocol/init', but --exclude protocol/init leaves it out
          --require fam --exclude fam/*                       | --require names 'fam'
          --failed-in nowhere                                 | nowhere does not exist
          --failed-in a --test-list b                         | choose one
          --shard 0/4                                         | the I of --shard must be from 1 to 4
          --shard 4                                           | --shard takes I/N
          --shard 1/2 --duration 1m                           | neither --duration nor --until-failure
          --shard 1/2 --test protocol/init                      | more shards than the 1 selected cases
          """)
  void aSelectionThatCannotBeMeantIsRefused(String words, String said) {
    Tool run = Tool.run(folder.resolve("out"), (Object[]) words.split(" "));

    assertThat(run.err()).contains(said);
    assertThat(run.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void anUntidyListMeansWhatACleanOneDoes(Charset charset) throws IOException {
    String text =
        "\ufeffformat 1\r\n\r\n# ours\r\n\tProtocol/Init  # why\r\n"
            + NOP
            + " \r\nfam/imm*\r\n"
            + NOP;
    Path file = Files.writeString(folder.resolve("ids"), text, charset);

    assertThat(list("--test-list", file))
        .isEqualTo(list("--test", "protocol/init fam/imm* " + NOP));
    assertThat(list("--test-list", file, "--suite", "queues")).containsExactly(NOP);
  }

  @Test
  void aMistakeInAListIsNamedByItsLine() throws IOException {
    Path wrong = Files.writeString(folder.resolve("wrong"), "protocol/init\n\nqueues/nap\n");
    Path empty = Files.writeString(folder.resolve("empty"), "# nothing yet\n");

    assertThat(Tool.call("list", "--test-list", wrong).err())
        .contains(wrong + ":3: no test matches 'queues/nap' (did you mean 'queues/nop'?)");
    assertThat(Tool.call("list", "--test-list", empty).err()).contains("names no test");
  }

  @Test
  void aListedTestHasToRunAndAResumedRunNeedsNoList() throws IOException {
    Path file = Files.writeString(folder.resolve("ids"), "protocol/init\ntransfer/datafile\n");
    Properties properties = new Properties();
    properties.setProperty("zhpe.test-list", file.toString());
    Path out = folder.resolve("out");
    Tool run =
        Tool.with(properties, "run", "--target", "sim", "--sim", "genz_loopback=0", "--out", out);
    Files.delete(file);

    assertThat(run.status()).as(run.out() + run.err()).isEqualTo(125);
    assertThat(run.out()).contains("the required test transfer/datafile did not run");
    assertThat(Tool.run(out, "--resume").out()).contains("1 passed, 0 failed, 0 broken, 1 not run");
  }

  @Test
  void theFailuresRunAgainWithTheirSeedAndLeaveTheirRunInPlace() {
    Path out = folder.resolve("out");
    Tool.run(
        out, "--test", "transfer/datafile protocol/init", "--defect", "flipped-bit", "--seed", 7);
    Tool again = Tool.call("run", "--failed-in", out, "--out", out);

    assertThat(again.status()).as(again.out() + again.err()).isZero();
    assertThat(again.out())
        .contains("NOT A WHOLE RUN: only the tests that failed in " + out, "seed 7");
    assertThat(Summary.read(out.resolve("rerun")).tests())
        .extracting(Summary.Entry::id)
        .containsExactly("transfer/datafile")
        .isEqualTo(idsWith(Verdict.FAILED, out))
        .isEqualTo(list("--failed-in", out.resolve("summary.json")));
    assertThat(Tool.call("list", "--failed-in", out.resolve("rerun")).err())
        .contains("no test failed in");
  }

  @Test
  void theFailuresOfARerunLeaveBothRunsInPlace() throws IOException {
    Path out = folder.resolve("out");
    Path rerun = Files.createDirectories(out.resolve("rerun"));
    Tool.run(out, "--test", "transfer/datafile", "--defect", "flipped-bit");
    // As a run that died is kept: with its journal packed, and without a summary.
    Packed.pack(Files.copy(out.resolve("journal.jsonl"), rerun.resolve("journal.jsonl")));

    Tool again = Tool.call("run", "--failed-in", rerun, "--out", out);

    assertThat(again.status()).as(again.out() + again.err()).isZero();
    assertThat(Summary.read(out).exitStatus()).isOne();
    assertThat(idsWith(Verdict.PASSED, rerun.resolve("rerun")))
        .containsExactly("transfer/datafile");
  }

  @Test
  void theFailuresOfAnEarlierRunLeaveTheLastInPlace() {
    Path out = folder.resolve("out");
    Tool.run(out, "--test", "transfer/datafile", "--defect", "flipped-bit");
    Tool.run(out, "--test", "protocol/init");

    Tool again =
        Tool.call(
            "run", "--failed-in", out.resolve("earlier").toFile().listFiles()[0], "--out", out);

    assertThat(again.status()).as(again.out() + again.err()).isZero();
    assertThat(idsWith(Verdict.PASSED, out)).containsExactly("protocol/init");
    assertThat(idsWith(Verdict.PASSED, out.resolve("rerun"))).containsExactly("transfer/datafile");
  }
}
