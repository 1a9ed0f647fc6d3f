package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DebugKernelTest has the build itself. */
final class KernelCommandTest {
  @Test
  void badInputIsRefusedWithNothingOnStandardOutput(@TempDir Path empty) {
    Tool noLinux = Tool.call("kernel", "--source", empty);

    assertThat(noLinux.status()).isEqualTo(2);
    assertThat(noLinux.out()).isEmpty();
    assertThat(noLinux.err()).contains("is not the source of Linux");
    assertThat(Tool.call("kernel", "--source", empty, "--update").err())
        .contains("--update is for");
    assertThat(Tool.call("kernel", "--source", empty, "--flavour", "kmsan").err())
        .contains("must be kasan or kcsan");
  }

  @Test
  void progressIsRedrawnOnATerminalAndDoesNotFloodALog() {
    assertThat(shown(false)).matches("0:00:\\d\\d compiling\n");
    assertThat(shown(true)).contains("1 file", "2 files").endsWith("\r\033[K");
  }

  private static String shown(boolean onTerminal) {
    StringWriter text = new StringWriter();
    try (BuildProgress progress = new BuildProgress(new PrintWriter(text), onTerminal)) {
      progress.note("compiling");
      progress.progress("1 file");
      progress.progress("2 files");
    }
    return text.toString();
  }
}
