package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A known failure excuses one defect, and nothing else. */
class KnownFailureRunTest {
  private static final String LONGER = "memory/import-longer";
  private static final String ONE_PUT = "transfer/size[op=put,bytes=4097,via=ring]";
  private static final String NO_MEMORY = "fault=no-memory:rmr_import@1..";

  @TempDir Path folder;

  private Path out() {
    return folder.resolve("out");
  }

  private Path list(String text) throws IOException {
    return Files.writeString(folder.resolve("known.txt"), text);
  }

  @Test
  void aListedTestThatFailsForAnotherReasonIsRed() {
    Tool tool = Tool.run(out(), "--sim", NO_MEMORY, "--test", LONGER);

    assertThat(tool.status()).isOne();
    assertThat(tool.out()).contains("but not for:", "RMR_IMPORT failed with ENOMEM");
  }

  @Test
  void soIsOneThatAnEntryWithoutTitlesLists() throws IOException {
    Path known = list(LONGER + " our bug 12");

    assertThat(Tool.run(out(), "--test", LONGER, "--known-failures", known).status()).isZero();
    assertThat(
            Tool.run(out(), "--test", LONGER, "--known-failures", known, "--sim", NO_MEMORY)
                .status())
        .isOne();
  }

  @Test
  void everyShippedEntrySaysHowItsTestFails() throws IOException {
    assertThat(Tool.ROOT.resolve("datafiles/known-failures.txt"))
        .content()
        .contains("\n" + LONGER + " ")
        .doesNotContainPattern("(?m)^[\\w-]+/.*\n(?!  fails: )");
  }

  @ParameterizedTest
  @ValueSource(strings = {"* note", "*** banner ***", LONGER + " [bits=32] why"})
  void aLineThatWouldExcuseTooMuchIsRefused(String line) throws IOException {
    Tool tool = Tool.run(out(), "--test", LONGER, "--known-failures", list("format 1\n" + line));

    assertThat(tool.status()).isEqualTo(2);
    assertThat(tool.err()).contains("known.txt:2: ");
  }

  @ParameterizedTest
  @CsvSource({"driver=other, 1", "driver=model-*, 0", "[driver=other], 2", "(driver=other), 2"})
  void aFilterHoldsAndOneInBracketsIsRefused(String filter, int status) throws IOException {
    Path known = list(LONGER + " " + filter + " why");

    assertThat(Tool.run(out(), "--test", LONGER, "--known-failures", known).status())
        .isEqualTo(status);
  }

  @Test
  void anotherBuildOfHpesDriverIsRedAndExplainedUntilItsFailuresAreListed() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      Path version = Path.of(fabric.socket + ".files/node0/version");
      Files.delete(version);
      Files.writeString(version, "1.0 (dkms)\n");

      ToolProcess red = fabric.tool(0, "run", "--test", LONGER, "--out", out());
      assertThat(red.awaitStatus()).as(red.output()).isOne();
      assertThat(red.output())
          .contains(
              "FAILED " + LONGER + ": a known defect of HPE's driver: a requester entry",
              " known-failures " + out());

      Path own = list(Tool.call("known-failures", out()).out());
      ToolProcess green =
          fabric.tool(0, "run", "--test", LONGER, "--out", out(), "--known-failures", own);
      assertThat(green.awaitStatus()).as(green.output()).isZero();
      assertThat(Tool.run(out(), "--test", LONGER, "--known-failures", own).status())
          .as("on another version")
          .isOne();
    }
  }

  @Test
  void aListMadeFromARunHoldsForOtherSeedsButNoOtherFailure() throws IOException {
    Tool.run(out(), "--test", ONE_PUT, "--defect", "flipped-bit");
    Path own = list(Tool.call("known-failures", out()).out());

    assertThat(
            Tool.run(
                    out(),
                    "--test",
                    ONE_PUT,
                    "--defect",
                    "flipped-bit",
                    "--known-failures",
                    own,
                    "--seed",
                    2,
                    "--repeat",
                    5)
                .status())
        .isZero();
    assertThat(
            Tool.run(out(), "--test", ONE_PUT, "--sim", NO_MEMORY, "--known-failures", own)
                .status())
        .isOne();
  }
}
