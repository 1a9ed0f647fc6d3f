package org.zhpetest.suites.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;

import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.MadeUp;

/** What only the kernel's log can tell a user. The wording is the driver's own affair. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class LogSuite {
  @ZhpeTest(
      id = "log-dump",
      rule = "FEATURE with DUMP_Q0 writes the state of the driver's own queues to the log.",
      sourced = "zhpe_msg.c zhpe_dump_q0")
  void dump(Rig rig, Client client) {
    assertLogs(rig, () -> client.ok(new Request.Feature(Request.Feature.DUMP_Q0)));
  }

  @ZhpeTest(
      id = "log-short-write",
      rule = "A write of less than a header is logged.",
      sourced = "zhpe_core.c zhpe_write")
  void shortWrite(Rig rig, Client client) {
    assertLogs(rig, () -> assertFailsWith(Errno.EINVAL, () -> client.file().write(new byte[1])));
  }

  @ZhpeTest(
      id = "log-private-mapping",
      rule = "An mmap that is refused for being private is logged.",
      sourced = "zhpe_core.c zhpe_mmap")
  void privateMapping(Rig rig, Client client) {
    long offset = client.init().localSharedOffset();
    Runnable mmap =
        () ->
            client.file().mmap(offset, PAGE_BYTES, Protection.READ_WRITE, Set.of(MapFlag.PRIVATE));

    assertLogs(rig, () -> assertFailsWith(Errno.EINVAL, mmap));
  }

  @ZhpeTest(
      id = "log-unreachable",
      rule = "A UUID_IMPORT that no node answers is logged.",
      sourced = "zhpe_msg.c msg_lookup_rspctxid",
      needs = Need.QUEUES_SURVIVE_ERRORS)
  void unreachable(Rig rig, Client client) {
    assertLogs(rig, () -> client.call(new Request.UuidImport(MadeUp.stranger(client), 0)));
  }

  private static void assertLogs(Rig rig, Runnable action) {
    assertThat(rig.kernelLogDuring(action))
        .as("the kernel's new lines")
        .anySatisfy(line -> assertThat(line).contains("zhpe"));
  }
}
