package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.guest.Programs;
import org.zhpetest.runner.Main;

/** bench, replay, record and enqa blame the driver only for what the driver did. */
class CommandOutageTest {
  @TempDir Path folder;

  @Test
  void aKilledDaemonIsNoVerdict() throws Exception {
    Path endless =
        Files.writeString(
            folder.resolve("endless.txt"),
            "case long\nopen => ok\nINIT => 0\nrepeat 1G INIT => -EBADRQC\n");
    try (ServedFabric fabric = new ServedFabric(folder)) {
      ToolProcess bench =
          fabric.tool(
              0,
              "bench",
              "--runs",
              1,
              "-o",
              "nop",
              "--depth",
              1,
              "--duration",
              100,
              "-v",
              "--out",
              folder);
      ToolProcess replay = fabric.tool(0, "replay", endless);
      ToolProcess enqa = fabric.tool(1, "enqa", "-R");
      bench.awaitLine("UUID");
      replay.awaitLine("Replaying");
      enqa.awaitLine("Receiving at");

      fabric.daemon.close();

      assertThat(List.of(bench, replay, enqa))
          .allSatisfy(
              tool -> {
                assertThat(tool.awaitStatus()).as(tool.output()).isEqualTo(125);
                assertThat(tool.output())
                    .contains("daemon has ended")
                    .doesNotContain("FAILED", "\tat ");
              });
    }
  }

  @Test
  void aLackOfAddressSpaceIsNotRecordedAsTheDriversAnswer() throws Exception {
    Path scenario =
        Files.writeString(
            folder.resolve("window.txt"),
            """
            case window
            open
            INIT
            uuid f gcid=0x40 id=1
            UUID_IMPORT uuid=f uu_flags=1
            r = RMR_IMPORT uuid=f rsp_zaddr=0 len=8G access=0x800000c
            mmap off=r.offset len=8G prot=rw flags=shared
            """);
    List<String> words =
        new ArrayList<>(
            List.of(
                "sim",
                "exec",
                "sh",
                "-c",
                "ulimit -v 8000000; MALLOC_ARENA_MAX=2 exec \"$@\"",
                "sh"));
    words.addAll(
        Programs.java(
            List.of("-Xmx64m", "-XX:TieredStopAtLevel=1"),
            Main.class,
            "record",
            scenario.toString()));

    try (ToolProcess record = new ToolProcess(folder, words.toArray())) {
      assertThat(record.awaitStatus()).as(record.output()).isEqualTo(125);
      assertThat(record.output()).contains("ulimit -v").doesNotContain("=> errno ENOMEM");
    }
  }
}
