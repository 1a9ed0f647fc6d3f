package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.harness.results.Boot;
import org.zhpetest.harness.results.Summary;

/** What the release fad1b43 wrote or read, as it lies in the test resources of that name. */
class ReleasedFilesTest {
  private static final Path FILES =
      Tool.ROOT.resolve("test-suites/runner/src/test/resources/fad1b43");

  @TempDir Path out;

  @ParameterizedTest
  @CsvSource({"green, 0", "red, 1", "stopped, 125"})
  void aJournalGivesTheResultsThatItGaveThen(String run, int status) throws Exception {
    Files.copy(FILES.resolve(run + "/journal.jsonl"), out.resolve("journal.jsonl"));

    Tool report = Tool.call("report", out);

    assertThat(report.status()).as(report.err()).isEqualTo(status);
    Story.assertAgreed(status, report.out(), out);
    assertThat(Summary.read(out))
        .usingRecursiveComparison()
        .ignoringFields("verdict", "start", "causes", "tests.failingSeeds")
        .isEqualTo(Summary.read(FILES.resolve(run)));
  }

  @Test
  void anInterruptedRunGoesOnButOnlyOnItsOwnMachine() throws IOException {
    String journal =
        Files.readString(FILES.resolve("stopped/journal.jsonl"))
            .replaceFirst("(?<=\"host kernel\":\")[^\"]*", System.getProperty("os.version"));
    Files.writeString(
        out.resolve("journal.jsonl"), journal.replace("node1", "not-" + Boot.current().host()));
    assertThat(Tool.run(out, "--resume").err()).contains("host was not-");

    Files.writeString(
        out.resolve("journal.jsonl"), journal.replace("node1", Boot.current().host()));
    assertThat(Tool.run(out, "--resume", "--timeout", 1).out()).contains("3 passed, 1 failed");
  }

  @Test
  void aLabFileAndItsKnownFailuresGiveTheVerdictsThatTheyGaveThen() {
    Tool run = Tool.call("run", "--lab", FILES.resolve("node1.conf"), "--out", out);

    assertThat(run.status()).as(run.out() + run.err()).isZero();
    assertThat(Tool.call("compare", FILES.resolve("green"), out).out())
        .contains("0 newly run, 5 the same");
  }

  @Test
  void anEntryThatWasCopiedFromTheShippedListExcusesOnlyThatDefect() {
    Tool run =
        Tool.run(
            out,
            "--known-failures",
            FILES.resolve("known-failures.txt"),
            "--test",
            "memory/import-longer",
            "--sim",
            "fault=no-memory:rmr_import@1..");

    assertThat(run.status()).isOne();
  }

  @Test
  void itsFailuresCanBeListed() throws IOException {
    Path list =
        Files.writeString(
            out.resolve("known.txt"), Tool.call("known-failures", FILES.resolve("green")).out());

    Tool run =
        Tool.call(
            "run", "--lab", FILES.resolve("node1.conf"), "--known-failures", list, "--out", out);

    assertThat(run.out()).contains("3 known failures").doesNotContain("no 'fails:' line");
  }
}
