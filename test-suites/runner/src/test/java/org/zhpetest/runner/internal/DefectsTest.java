package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.harness.results.Summary;

/** The {@code defects} command. ci/defects runs all of it. */
class DefectsTest {
  @TempDir Path out;

  @Test
  void theManualDescribesEveryDefect() throws IOException {
    assertThat(Tool.call("defects", "--list").out().lines())
        .hasSizeGreaterThanOrEqualTo(45)
        .doesNotHaveDuplicates();
    assertThat(Files.readString(Tool.ROOT.resolve("docs/defects.md")))
        .as("paste defects --describe into docs/defects.md")
        .contains(Tool.call("defects", "--describe").out());
  }

  @Test
  void aSurvivorIsNamedAndAKnownFailureCatchesNothing() throws IOException {
    Tool tool =
        Tool.call(
            "defects",
            "second-init",
            "wide-add",
            "--test",
            "protocol/init-twice",
            "--test",
            "protocol/triggered-page-read-only",
            "--repeat",
            2,
            "--out",
            out);

    assertThat(tool.out())
        .containsPattern("second-init +caught by protocol/init-twice\n")
        .containsPattern("wide-add +SURVIVED with seed 1, 2\n")
        .endsWith("1 of 2 defects caught with each of the seeds 1 to 2\n");
    assertThat(tool.status()).isOne();
    assertThat(Summary.read(out).tests())
        .extracting(entry -> entry.id() + " " + entry.status())
        .containsExactly("defects/second-init passed", "defects/wide-add failed");
    assertThat(out.resolve("report/index.html")).isNotEmptyFile();
  }

  @Test
  @Tag("nightly")
  void aSweepCountsCausesPairsUnrelatedDefectsAndFailsForOneWithoutAny() {
    Tool tool =
        Tool.call(
            "defects",
            "--causes",
            "second-init",
            "signed-umax",
            "lost-interrupt",
            "--timeout",
            10,
            "--test",
            "protocol/init-twice",
            "--test",
            "atomics/neighbours[op=umax,*",
            "--out",
            out);

    assertThat(tool.out())
        .containsPattern("second-init +red cases: 1, causes: 1, lines: \\d+\n")
        .containsPattern("lost-interrupt +red cases: 0, .*FAILED: no test failed\n")
        .contains("1 pairs were tried together");
    assertThat(tool.status()).isOne();
    assertThat(Tool.call("report", out.resolve("runs/signed-umax")).out())
        .contains("Cause 1 of 1: Wrong data after UMAX");
  }

  @Test
  void aHuntInWhichNoTestCouldRunHasNoVerdict() {
    Tool tool = Tool.call("defects", "WIDE-ADD", "--test", "uuid/no-loopback*", "--out", out);

    assertThat(tool.status()).as(tool.err()).isEqualTo(125);
  }

  @Test
  void badInputLeavesNoFolder() {
    Path folder = out.resolve("new");
    for (List<String> wrong :
        List.of(
            List.of("no-such-defect"),
            List.of("--repeat", "0"),
            List.of("--timeout", "soon"),
            List.of("--suite", "verbs"))) {
      Tool tool =
          Tool.call(Stream.concat(Stream.of("defects", "--out", folder), wrong.stream()).toArray());

      assertThat(tool.status()).isEqualTo(2);
      assertThat(tool.err()).contains(wrong.get(wrong.size() - 1));
    }
    assertThat(folder).doesNotExist();
  }
}
