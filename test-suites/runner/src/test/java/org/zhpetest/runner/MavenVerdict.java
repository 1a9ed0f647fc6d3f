package org.zhpetest.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.harness.run.Run;
import org.zhpetest.harness.run.SharedRun;

/**
 * Comes last under Surefire: does any further rounds, writes the reports, and fails the build
 * wherever the jar would not exit with 0.
 */
class MavenVerdict {
  private ExtensionContext context;

  @RegisterExtension final BeforeEachCallback keepContext = current -> context = current;

  @Test
  void theRunIsGreen() throws IOException {
    Run.Conclusion conclusion =
        SharedRun.refusal(context)
            .map(
                refusal ->
                    new Run.Conclusion(ExitStatus.NO_VERDICT, "zhpe-test: " + refusal.getMessage()))
            .orElseGet(() -> SharedRun.runToEnd(SharedRun.of(context).orElseThrow()));
    Files.writeString(Path.of(System.getProperty("closing.lines")), conclusion.text());

    assertThat(conclusion.exitStatus())
        .withFailMessage("The driver suites did not pass; see the last lines")
        .isZero();
  }
}
