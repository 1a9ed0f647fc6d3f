package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.runner.Main;

/** Runs with --duration. */
class SoakTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  @TempDir Path out;

  @Test
  void aSoakRepeatsItsSelectionUntilTheTimeIsUp() {
    Tool tool = Tool.run(out, "--duration", "3s", "--test", "queues/sync");

    assertThat(tool.status()).isZero();
    assertThat(tool.out())
        .containsPattern("Soak: 0:00:0\\d of 0:00:03, round \\d+, .* MiB resident")
        .doesNotContain("Note: round");
    Summary summary = Summary.read(out);
    assertThat(summary.seconds()).isGreaterThanOrEqualTo(3);
    assertThat(summary.tests()).hasSize(2).allMatch(test -> test.runs() > 1);
  }

  @Test
  void aLongSoakShowsAFailureOnceAndKeepsItsCountsInASmallJournal() {
    String test = "transfer/size[op=put,bytes=4097,via=ring]";
    Tool tool =
        Tool.run(
            out, "--duration", "1h", "--repeat", "400", "--defect", "flipped-bit", "--test", test);

    assertThat(tool.status()).isOne();
    assertThat(tool.out())
        .containsOnlyOnce("first bad offset")
        .contains("400 runs of tests, 400 failed");
    assertThat(out.resolve("journal.jsonl").toFile().length()).isLessThan(1_200_000);
    assertThat(Tool.call("report", out).out()).contains("400 runs of tests, 400 failed");
    assertThat(Summary.read(out).tests().get(0).message()).contains("--seed 1 ");
  }

  @Test
  void aSoakInWhichNothingCanRunEndsAtOnce() {
    assertThat(Tool.run(out, "--duration", "8h", "--test", "transfer/read-only").status())
        .isEqualTo(125);
  }

  @ParameterizedTest
  @ValueSource(strings = {"8", "0s", "-1h", "8 weeks", "1h30", "366d"})
  void aDurationNeedsItsUnit(String duration) {
    Tool tool = Tool.run(out, "--duration=" + duration);

    assertThat(tool.status()).isEqualTo(2);
    assertThat(tool.err()).contains("--duration must be", duration);
  }

  @Test
  void aSignalEndsTheMixedLoadWithAReport() throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "run",
                "--target",
                "sim",
                "--duration",
                "2m",
                "--out",
                out.toString())
            .redirectErrorStream(true)
            .start();
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      assertThat(
              lines.lines().anyMatch(line -> line.matches("Soak: .*, [1-9]\\d* runs of tests.*")))
          .isTrue();
      process.toHandle().destroy();
      assertThat(lines.lines().collect(joining("\n")))
          .contains("Stopped: the run was interrupted", " of 0:02:00: ");
      assertThat(process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isTrue();
    } finally {
      process.destroyForcibly();
    }

    Summary summary = Summary.read(out);
    assertThat(summary.complete()).isFalse();
    assertThat(summary.passed()).isPositive();
    assertThat(summary.tests())
        .noneMatch(test -> test.status().isRed())
        .anyMatch(test -> test.id().startsWith("model/"));
    assertThat(out.resolve("report/index.html")).isNotEmptyFile();
  }
}
