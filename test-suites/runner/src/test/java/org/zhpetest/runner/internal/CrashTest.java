package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.harness.results.Boot;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.runner.Main;

/** A run in a process of its own, ended without warning. */
@Tag("nightly")
class CrashTest {
  private static final String TESTS = "atomics/boundaries";
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  @TempDir Path out;
  private Process process;

  private Path journal() {
    return out.resolve("journal.jsonl");
  }

  private List<String> journalLines() {
    try {
      return Files.exists(journal()) ? Files.readString(journal()).lines().toList() : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Its sixth test waits for a completion that never comes, so the run is certain to be inside a
   * test.
   */
  private void startAndWaitUntilItHangs() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    process =
        new ProcessBuilder(
                java,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "run",
                "--target",
                "sim",
                "--out",
                out.toString(),
                "--defect",
                "lost-completion",
                "--timeout",
                "100",
                "--test",
                "transfer/large[op=put,*",
                "--test",
                "queues/sync",
                "--test",
                TESTS + "[op=add,bits=32,fetch=true,via=ring]",
                "--test",
                "messaging/order")
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    assertThat(
            Deadline.spinUntil(
                TIMEOUT,
                () ->
                    !process.isAlive()
                        || journalLines().stream()
                            .anyMatch(line -> line.startsWith("{\"started\":{\"id\":\"" + TESTS))))
        .isTrue();
    assertThat(process.isAlive()).as("the run is still going").isTrue();
  }

  private void kill() throws InterruptedException {
    assertThat(process.destroyForcibly().waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isTrue();
  }

  @AfterEach
  void leaveNoProcess() throws InterruptedException {
    kill();
  }

  private List<Verdict> verdicts() {
    return Summary.read(out).tests().stream().map(Summary.Entry::status).toList();
  }

  @Test
  void killLosesNothingNamesTheCulpritAndCanBeResumed() throws IOException, InterruptedException {
    startAndWaitUntilItHangs();
    assertThat(Tool.run(out, "--test", "queues/sync").err()).contains("another run is writing");
    kill();
    Files.writeString(journal(), "{\"finished\":{\"id\":\"torn", StandardOpenOption.APPEND);

    Tool report = Tool.call("report", out);
    assertThat(report.status()).isEqualTo(125);
    assertThat(report.out())
        .contains("BROKEN " + TESTS, "The run died", "5 passed, 0 failed, 1 broken, 1 not run");
    assertThat(Tool.run(out, "--resume", "--seed", "2").err()).contains("--seed was 1, not 2");

    Tool resumed = Tool.call("run", "--resume", "--out", out);

    assertThat(resumed.status()).isEqualTo(125);
    assertThat(resumed.out()).contains("6 passed, 0 failed, 1 broken, 0 not run");
    assertThat(Summary.read(out).tests()).allMatch(test -> test.runs() == 1);
  }

  @Test
  void aRebootIsBlamedOnTheTestThatWasRunning() throws IOException, InterruptedException {
    startAndWaitUntilItHangs();
    kill();
    Files.writeString(
        journal(),
        Files.readString(journal()).replace(Boot.current().id(), "earlier") + "\0\0\0\0");
    assertThat(Tool.call("report", out).out())
        .as("a simulator crashes no kernel")
        .contains("BROKEN " + TESTS);
    Files.writeString(
        journal(),
        Files.readString(journal()).replace("\"realKernel\":false", "\"realKernel\":true"));

    assertThat(Tool.call("run", "--resume", "--out", out).out())
        .contains("FAILED " + TESTS, "The machine went down", "6 passed, 1 failed");
  }

  @Test
  void aSignalEndsTheRunWithAReportThatBlamesNoTest() throws IOException, InterruptedException {
    startAndWaitUntilItHangs();

    process.destroy();

    assertThat(process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isTrue();
    assertThat(verdicts()).containsOnly(Verdict.PASSED, Verdict.NOT_RUN);
    assertThat(Summary.read(out).exitStatus()).isEqualTo(125);
    assertThat(out.resolve("report/index.html")).isNotEmptyFile();
  }
}
