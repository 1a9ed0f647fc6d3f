package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.harness.results.FailureGroup;
import org.zhpetest.harness.results.Summary;

class EarlierRunsTest {
  private static final String ONE_PUT = "transfer/size[op=put,bytes=4097,via=ring]";

  @TempDir Path out;

  private Tool red(Object... more) {
    return Tool.run(
        out,
        Stream.concat(Stream.of("--test", ONE_PUT, "--defect", "flipped-bit"), Stream.of(more))
            .toArray());
  }

  private List<Path> earlier(String name) throws IOException {
    try (Stream<Path> files = Files.walk(out.resolve("earlier"))) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> file.toString().endsWith(name))
          .toList();
    }
  }

  @Test
  void anEarlierRunIsSmallStillOpensAndLosesItsJournalOnlyWhenAsked() throws IOException {
    Tool.run(out, "--test", ONE_PUT);
    assertThat(red().out())
        .contains("new in this run, with driver model-12797ec; last passed with");
    assertThat(earlier(""))
        .extracting(file -> file.getFileName().toString())
        .containsExactlyInAnyOrder("journal.jsonl.gz", "summary.json.gz");
    Path green = earlier("journal.jsonl.gz").get(0).getParent();
    assertThat(Tool.call("compare", green, out).out()).contains("1 new failures");
    Path notes = Files.writeString(green.resolve("notes.txt"), "mine");

    Tool third = red("--keep-journals", 1);

    assertThat(third.out()).contains("failing for 2 runs");
    assertThat(green.toFile().list()).containsExactlyInAnyOrder("summary.json.gz", "notes.txt");
    assertThat(notes).hasContent("mine");
    assertThat(earlier("journal.jsonl.gz")).hasSize(1);
    assertThat(Summary.read(out).causes().get(0).history().trend())
        .isEqualTo(FailureGroup.Trend.STILL_FAILING);
  }

  @Test
  void aUsersFileUnderANameThatTheLastReleaseLeftFreeIsKept() throws IOException {
    Path released = Tool.ROOT.resolve("test-suites/runner/src/test/resources/fad1b43/red");
    Files.copy(released.resolve("journal.jsonl"), out.resolve("journal.jsonl"));
    Files.writeString(out.resolve("journal.jsonl.gz"), "another night's");
    Files.writeString(out.resolve("results.ktap"), "KTAP version 1\n1..0\n");
    Tool.call("report", out);
    Files.writeString(out.resolve("results.ktap"), "KTAP version 1\n1..0\n");

    Tool.run(out, "--test", "protocol/init");

    assertThat(earlier("results.ktap.old"))
        .hasSize(2)
        .allSatisfy(file -> assertThat(file).hasContent("KTAP version 1\n1..0\n"));
    assertThat(earlier("journal.jsonl.gz").get(0)).hasContent("another night's");
    assertThat(earlier("journal.jsonl")).hasSize(1);
  }

  @Test
  void aDamagedEarlierRunIsNamedAndCostsNoVerdict() throws IOException {
    Files.writeString(
        Files.createDirectories(out.resolve("earlier/torn")).resolve("summary.json.gz"), "{");

    Tool run = red();

    assertThat(run.status()).isOne();
    assertThat(run.out()).containsPattern("Left out of the history: .*torn");
  }

  @Test
  void aRunOfTheLastReleaseIsHistoryToo() throws IOException {
    Path released = Tool.ROOT.resolve("test-suites/runner/src/test/resources/fad1b43/red");
    Path then = Files.createDirectories(out.resolve("earlier/20260101-020000-1"));
    Files.copy(released.resolve("summary.json"), then.resolve("summary.json"));
    Files.copy(released.resolve("journal.jsonl"), out.resolve("journal.jsonl"));

    assertThat(Tool.call("report", out).out())
        .contains("failing for 2 runs, since driver model-12797ec, 2026-01-01 02:00 UTC");
  }
}
