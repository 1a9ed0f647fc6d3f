package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands other than run, on the vm target with the project's own driver. */
@Tag("vm")
class VmCommandsTest {
  private static final String SCENARIO =
      """
      case nop
      open
      INIT
      NOP
      case ring
      open
      INIT
      buffer b 4096
      MR_REG vaddr=b len=4096 access=3
      q = XQALLOC cmdq_ent=64 cmplq_ent=64
      m = mmap off=q.info.cmdq.off len=4096 prot=rw flags=shared
      store m 7
      load m
      """;

  @TempDir Path folder;

  @Test
  void whatIsRecordedReplaysAndACrashCostsOneCase() throws IOException {
    Tool record =
        OwnDriver.call("record", Files.writeString(folder.resolve("scenario.txt"), SCENARIO));
    assertThat(record.status()).as(record.err()).isZero();
    assertThat(record.out()).contains("source target=vm driver=own-1", "load m => 7");

    Path recording = Files.writeString(folder.resolve("recording.txt"), record.out());
    Tool replay = OwnDriver.call("replay", "--param", "mistake=oops", recording);

    assertThat(replay.status()).as(replay.out() + replay.err()).isEqualTo(1);
    assertThat(replay.out()).contains("case nop", "NULL pointer dereference", "1 passed, 1 failed");
  }

  @Test
  void benchMeasuresBetweenTwoGuests() {
    Tool bench =
        OwnDriver.call(
            "bench",
            "--peer",
            "--op",
            "put",
            "--len",
            "4K",
            "--depth",
            1,
            "--runs",
            1,
            "--commands",
            200,
            "--csv",
            "--out",
            folder);

    assertThat(bench.status()).as(bench.out() + bench.err()).isZero();
    assertThat(bench.out()).contains(",vm,true,", ",passed,", ",200,1");
  }

  @Test
  void doctorLoadsTheModule() {
    Tool doctor = OwnDriver.call("doctor", "--suite", "protocol");
    Tool faulty =
        OwnDriver.call("doctor", "--suite", "protocol", "--param", "mistake=warn-at-load");

    assertThat(doctor.status()).as(doctor.out()).isZero();
    assertThat(doctor.out()).contains("own-1, slices [0]");
    assertThat(faulty.status()).isEqualTo(125);
    assertThat(faulty.out()).contains("WARNING");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run    | 6.2.0  | 7.2 or later is needed
          doctor | 10.0.2 | built without the device x-pci-proxy-dev
          """)
  void aQemuThatCannotWorkIsRefused(String command, String version, String reason)
      throws IOException {
    Path qemu =
        Files.writeString(
            folder.resolve("qemu-system-x86_64"),
            "#!/bin/sh\necho 'QEMU emulator version " + version + "'\n");
    assertThat(qemu.toFile().setExecutable(true)).isTrue();
    ProcessBuilder builder = new ProcessBuilder().directory(folder.toFile());
    builder.environment().merge("PATH", folder.toString(), (rest, first) -> first + ":" + rest);

    try (ToolProcess tool =
        new ToolProcess(folder, builder, OwnDriver.command(command, "--suite", "protocol"))) {
      assertThat(tool.awaitStatus()).as(tool.output()).isEqualTo(125);
      assertThat(tool.output()).contains(qemu.toString(), reason);
    }
  }
}
