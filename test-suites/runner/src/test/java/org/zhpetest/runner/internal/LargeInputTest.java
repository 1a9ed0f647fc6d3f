package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;
import org.zhpetest.runner.Main;

/** A file within its limit either works or is refused, however small the heap. */
class LargeInputTest {
  @TempDir Path folder;

  private Output call(int heapMib, String words, String contents) throws IOException {
    Path file = Files.writeString(folder.resolve("large"), contents);
    List<String> command =
        Programs.java(List.of("-Xmx" + heapMib + "m"), Main.class, (words + " " + file).split(" "));
    return Programs.finish(
            Tether.start(new ProcessBuilder(command).directory(folder.toFile())),
            ToolProcess.TIMEOUT)
        .orElseThrow();
  }

  private static void assertRefused(Output output) {
    assertThat(output.stderr()).hasLineCount(1).contains("large is too large", "-Xmx");
    assertThat(output.status()).isEqualTo(2);
  }

  @Test
  void aRecording() throws IOException {
    String one = "case one\nopen => ok\nINIT => 0\n";

    assertRefused(call(256, "replay --target sim", one.repeat(66_000_000 / one.length())));
  }

  @Test
  void aBaseline() throws IOException {
    assertRefused(
        call(
            32,
            "bench --target sim --baseline",
            "{\"results\": [" + "{},".repeat(2_000_000) + "]}"));
  }
}
