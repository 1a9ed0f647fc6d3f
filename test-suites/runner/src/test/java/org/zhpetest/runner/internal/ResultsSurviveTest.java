package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.harness.results.Summary;

/** Every result file is whole or absent, and whatever a crash leaves can be read. */
class ResultsSurviveTest {
  private static final String ONE_PUT = "transfer/size[op=put,bytes=4097,via=ring]";

  @TempDir Path folder;

  private Path out() {
    return folder.resolve("out");
  }

  private Path journal() {
    return out().resolve("journal.jsonl");
  }

  private String journalOfAFailure() throws IOException {
    Tool.run(out(), "--defect", "flipped-bit", "--test", ONE_PUT);
    return Files.readString(journal());
  }

  @Test
  void aSignalWaitsForTheReportsThatAreBeingWritten() throws Exception {
    try (ToolProcess run =
        new ToolProcess(
            folder, "run", "--target", "sim", "--test", "queues/sync", "--out", out())) {
      Path summary = out().resolve("summary.json");
      assertThat(Deadline.spinUntil(ToolProcess.TIMEOUT, () -> Files.exists(summary))).isTrue();

      run.process.destroy();

      run.awaitStatus();
      Story.assertAgreed(0, run.output(), out());
    }
  }

  @Test
  void ctrlCLeavesReportsThatAreNotGreen() throws Exception {
    try (ToolProcess run =
        new ToolProcess(
            folder,
            "run",
            "--target",
            "sim",
            "--test",
            "queues/sync",
            "--repeat",
            1_000_000,
            "--out",
            out())) {
      run.awaitLine("round 2");

      run.process.destroy();

      assertThat(run.awaitStatus()).isEqualTo(143);
      Story.assertAgreed(125, run.output(), out());
    }
  }

  @Test
  void ctrlCOfDefectsLeavesItsReport() throws Exception {
    try (ToolProcess hunt = new ToolProcess(folder, "defects", "--out", out())) {
      hunt.awaitLine("caught by ");

      hunt.process.destroy();

      hunt.awaitStatus();
      assertThat(out().resolve("report/index.html")).isNotEmptyFile();
      assertThat(Summary.read(out()).exitStatus()).isEqualTo(125);
      assertThat(Summary.read(out()).passed()).isPositive();
    }
  }

  /** A limit on the size of files does to a write what a full disk does, and needs no root. */
  @Test
  void aFullDiskGivesASentenceAndNoGreenOrPartialFile() throws Exception {
    Tool.run(out(), "--test", ONE_PUT);
    String large = "\"attachments\":{\"log\":\"" + "x".repeat(1 << 20) + "\"}";
    Files.writeString(journal(), Files.readString(journal()).replace("\"attachments\":{}", large));

    try (ToolProcess report = ToolProcess.limited(folder, "-f 400", "report", out())) {
      assertThat(report.awaitStatus()).isEqualTo(125);
      assertThat(report.output())
          .contains("cannot write the reports", "File too large")
          .doesNotContain("\tat ", "Exception");
    }
    assertThat(Summary.read(out()).exitStatus()).isEqualTo(125);
    assertThat(out().resolve("junit.xml")).content().contains("<error");
    assertThat(out().resolve("report/index.html")).doesNotExist();
    assertThat(out().resolve("allure-results")).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "(?s)\"rule\".*|''|125",
        "(?s)\"rule\".*|~|125",
        "\"verdict\":\"failed\",|''|2",
        ",\"rule\".*|}}|2",
        "\\{\"started.*|null|2",
        "\"environment\":\\{.*?},|''|2"
      })
  void aJournalThatIsCutIsReadOrRefusedByItsLine(String piece, String left, int status)
      throws IOException {
    Files.writeString(journal(), journalOfAFailure().replaceFirst(piece, left.replace('~', '\n')));

    Tool report = Tool.call("report", out());

    assertThat(report.err()).matches(status == 2 ? ".*journal.jsonl:\\d: damaged line.*\n" : "");
    assertThat(report.status()).isIn(status, status == 2 ? 2 : 1);
  }

  @Test
  void aJournalThatEndsInZerosIsRead() throws Exception {
    journalOfAFailure();
    try (RandomAccessFile file = new RandomAccessFile(journal().toFile(), "rw")) {
      file.setLength(300 << 20);
    }

    try (ToolProcess report = ToolProcess.inSmallHeap(folder, "report", out())) {
      assertThat(report.awaitStatus()).as(report.output()).isOne();
      assertThat(report.output()).contains("FAILED " + ONE_PUT);
    }
  }

  @Test
  void aSummaryOf60MegabytesIsComparedInASmallHeap() throws Exception {
    String test =
        "{\"id\":\"a/%d\",\"status\":\"failed\",\"message\":\""
            + "wrong \u2192 \\n".repeat(1100)
            + "\"}";
    Path summary =
        Files.writeString(
            folder.resolve("summary.json"),
            IntStream.range(0, 4600)
                .mapToObj(test::formatted)
                .collect(joining(",\n", "{\"format\":1,\"tests\":[", "]}")));

    try (ToolProcess compare = ToolProcess.inSmallHeap(folder, "compare", summary, summary)) {
      assertThat(compare.awaitStatus()).isZero();
      assertThat(compare.output()).contains("4600 still failing");
    }
  }

  @Test
  void aMessageOf21MegabytesIsShortenedInTheReportsAndKeptInTheJournal() throws Exception {
    Files.writeString(
        journal(), journalOfAFailure().replace("first bad offset", "x".repeat(21_000_000)));

    Tool report = Tool.call("report", out());

    assertThat(report.status()).as(report.err()).isOne();
    Story.assertAgreed(1, report.out(), out());
    assertThat(Summary.read(out()).tests().get(0).message())
        .startsWith("Wrong data")
        .contains("characters left out", "Rerun:")
        .hasSizeLessThan(100_000);
    assertThat(Files.size(journal())).isGreaterThan(21_000_000);
  }
}
