package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** What a command does when the machine fails it. */
class LostOutputTest {
  private static final File FULL = new File("/dev/full");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bench --target sim --out OUT --runs 1 -o nop --depth 1 -c 2 --warmup 0 --json | 125
          defects --list | 125
          run --help | 125
          run --target sim --out OUT --test queues/sync | 0
          enqa --target sim --defect short-message | 1
          """)
  void lostOutputIsToldAndIsNoSuccess(String words, int status) throws IOException {
    StringWriter err = new StringWriter();
    try (PrintWriter out = new PrintWriter(new FileOutputStream(FULL), false, UTF_8)) {
      String[] arguments = words.replace("OUT", folder.toString()).split(" ");

      assertThat(Cli.execute(new Properties(), out, new PrintWriter(err), arguments))
          .isEqualTo(status);
    }
    assertThat(err.toString()).contains("standard output could not be written");
  }

  @Test
  void aFullDiskIsNamed() {
    Process list =
        Tether.start(
            new ProcessBuilder(ToolProcess.command("list", "--suite", "protocol"))
                .redirectOutput(FULL));

    Output output = Programs.finish(list, ToolProcess.TIMEOUT).orElseThrow();

    assertThat(output.status()).isEqualTo(125);
    assertThat(output.stderr())
        .isEqualTo("zhpe-test: standard output could not be written: No space left on device\n");
  }

  @Test
  void aReaderThatLeavesGetsNoError() throws IOException {
    Process help = Tether.start(new ProcessBuilder(ToolProcess.command("--help")));
    help.getInputStream().close();

    Output output = Programs.finish(help, ToolProcess.TIMEOUT).orElseThrow();

    assertThat(output.status()).isEqualTo(125);
    assertThat(output.stderr()).isEmpty();
  }

  @Test
  void aWrappedFailureOfTheMachineIsOneSentence() {
    Tool full =
        failingWith(
            new CompletionException(
                new IllegalStateException(new IOException("No space left on device"))));
    Tool starved = failingWith(new IllegalStateException(new OutOfMemoryError("Java heap space")));

    assertThat(full.err()).hasLineCount(1).contains("No space left on device");
    assertThat(starved.err()).hasLineCount(1).contains("-Xmx");
    assertThat(new int[] {full.status(), starved.status()}).containsOnly(125);
  }

  private static Tool failingWith(RuntimeException failure) {
    Properties failing =
        new Properties() {
          @Override
          public Set<String> stringPropertyNames() {
            throw failure;
          }
        };
    return Tool.with(failing, "enqa", "--target", "sim");
  }
}
