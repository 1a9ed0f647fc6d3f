package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.zhpetest.harness.run.Run;
import org.zhpetest.harness.run.ToolRun;

/**
 * Comes last under Surefire: does any further rounds, writes the reports, and fails the build
 * wherever the jar would not exit with 0.
 */
@Isolated
class MavenVerdict {
  private @Nullable ExtensionContext context;

  @RegisterExtension final BeforeEachCallback keepContext = current -> context = current;

  @Test
  void theRunIsGreen() throws IOException {
    Run.Conclusion conclusion = ToolRun.conclude(requireNonNull(context));
    assertThat(conclusion.exitStatus())
        .withFailMessage("The driver suites did not pass; see the last lines")
        .isZero();
  }
}
