package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** It is isolated since one test replaces standard input. */
@Isolated
final class KernelLogTest {
  private static final String HARMLESS = "[    1.000000] eth0: the link is up, at 1000 Mb/s\n";
  private static final String FAULT =
      """
      [    2.000000] BUG: KASAN: use-after-free in zhpe_write+0x5c/0x1a0 [zhpe]
      [    2.000001] Read of size 8 at addr ffff888000001000 by task java/7
      """;
  private static final String TITLE = "KASAN: use-after-free in zhpe_write\n";

  @TempDir Path folder;

  private Path saved(byte[] bytes) throws IOException {
    return Files.write(folder.resolve("dmesg.txt"), bytes);
  }

  private Tool read(String log) throws IOException {
    return Tool.call("kernel-log", saved(log.getBytes(UTF_8)));
  }

  @Test
  void eachFaultGetsALine() throws IOException {
    assertThat(read(HARMLESS + FAULT + "zhpe: slot 3 already free"))
        .isEqualTo(new Tool(1, TITLE + "zhpe: message slot already free\n", ""));
  }

  @Test
  void aLogWithoutAFaultPasses() throws IOException {
    assertThat(read(HARMLESS)).isEqualTo(new Tool(0, "", ""));
    assertThat(read("")).isEqualTo(new Tool(0, "", ""));
  }

  @Test
  void aLogThatLostLinesHasNoVerdictUnlessItHasAFault() throws IOException {
    String lost = "** 12 printk messages dropped **\n";

    assertThat(read(lost)).isEqualTo(new Tool(125, "lines of the kernel's log were lost\n", ""));
    assertThat(read(lost + FAULT).status()).isEqualTo(1);
  }

  @Test
  void wholeTextsArePrintedOnRequestAndStayText() throws IOException {
    Path log = saved((HARMLESS + FAULT + "BUG: \033]0;title\007\n").getBytes(UTF_8));

    assertThat(Tool.call("kernel-log", "--text", log).out())
        .startsWith(TITLE + FAULT.indent(4))
        .contains("\\x1b]0;title\\x07")
        .doesNotContain("\033", "eth0");
  }

  @Test
  void aModuleThatIsNoneIsRefused() throws IOException {
    Path log = saved(FAULT.getBytes(UTF_8));
    Tool result = Tool.call("kernel-log", "--module", log, log);

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("it is not a module");
  }

  @Test
  void repeatsThatAreLeftOutAreCounted() throws IOException {
    Tool result = read(FAULT.repeat(25));

    assertThat(result.out()).isEqualTo(TITLE.repeat(10));
    assertThat(result.err()).contains("25 faults");
  }

  @Test
  void aDashIsStandardInput() {
    InputStream before = System.in;
    System.setIn(new ByteArrayInputStream(FAULT.getBytes(UTF_8)));
    try {
      assertThat(Tool.call("kernel-log", "-")).isEqualTo(new Tool(1, TITLE, ""));
    } finally {
      System.setIn(before);
    }
  }

  @Test
  void aMarkOddBytesTheNulsOfACrashAndAnEndlessLineDoNoHarm() throws IOException {
    for (byte[] log :
        List.of(
            ("\ufeff" + FAULT.substring(FAULT.indexOf("BUG"))).getBytes(UTF_8),
            ("usb 1-1: Product: Gerät\n" + FAULT).getBytes(ISO_8859_1),
            (HARMLESS + "\0".repeat(4096) + FAULT).getBytes(UTF_8),
            ("x".repeat(1 << 20) + "\n" + FAULT).getBytes(UTF_8))) {
      assertThat(Tool.call("kernel-log", saved(log))).isEqualTo(new Tool(1, TITLE, ""));
    }
  }

  @Test
  void whatIsNoTextLogIsRefused() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write(FAULT.getBytes(UTF_8));
    }
    byte[] json = "{\"__CURSOR\":\"s=1\",\"MESSAGE\":\"BUG: a\"}\n".getBytes(UTF_8);
    for (byte[] bytes : List.of(packed.toByteArray(), FAULT.getBytes(UTF_16), new byte[99], json)) {
      assertRefused(saved(bytes), "is not a text log");
    }
  }

  @Test
  void whatCannotBeReadIsRefused() {
    assertRefused(folder.resolve("absent"), "does not exist");
    assertRefused(folder, "cannot be read");
    assertRefused(Path.of("/dev/null"), "is a device");
  }

  private static void assertRefused(Path file, String why) {
    Tool result = Tool.call("kernel-log", file);

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(file.toString(), why);
  }
}
