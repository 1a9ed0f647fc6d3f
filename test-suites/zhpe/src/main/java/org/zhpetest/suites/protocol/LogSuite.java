package org.zhpetest.suites.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.Device;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.PeerMessage;

/** What only the kernel's log can tell a user. The wording is the driver's own affair. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class LogSuite {
  /** A decimal or hexadecimal number. */
  private static final Pattern NUMBER = Pattern.compile("\\b(0x)?\\p{XDigit}+\\b");

  @ZhpeTest(
      id = "log-dump",
      rule = "FEATURE with DUMP_Q0 writes the state of the driver's own queues to the log.",
      sourced = "zhpe_msg.c zhpe_dump_q0")
  void dump(Rig rig) {
    PeerDriver peer = new PeerDriver(rig);
    Device device = rig.sender().device();
    Runnable dump = () -> device.enableFeatures(Request.Feature.DUMP_Q0);
    Set<String> kinds = assertLogs(rig, dump, () -> device.enableFeatures(0));

    List<String> before = driverLines(rig, dump);
    peer.ask(PeerMessage.UUID_FREE, peer.uuid(), peer.uuid());

    assertThat(driverLines(rig, dump))
        .as("the dump after the driver has answered a message")
        .anyMatch(line -> kinds.contains(kindOf(line)) && !before.contains(line));
  }

  @ZhpeTest(
      id = "log-short-write",
      rule = "A write of less than a header is logged.",
      sourced = "zhpe_core.c zhpe_write")
  void shortWrite(Rig rig, Client client) {
    Runnable write = () -> assertFailsWith(Errno.EINVAL, () -> client.file().write(new byte[1]));
    assertLogs(rig, write, () -> client.ok(new Request.Feature(0)));
  }

  @ZhpeTest(
      id = "log-private-mapping",
      rule = "An mmap that is refused for being private is logged.",
      sourced = "zhpe_core.c zhpe_mmap")
  void privateMapping(Rig rig, Client client) {
    long offset = client.init().localSharedOffset();
    DeviceFile file = client.file();
    Runnable mmap =
        () -> file.mmap(offset, PAGE_BYTES, Protection.READ_WRITE, Set.of(MapFlag.PRIVATE));
    Runnable shared = () -> file.mmap(offset, PAGE_BYTES).close();
    assertLogs(rig, () -> assertFailsWith(Errno.EINVAL, mmap), shared);
  }

  @ZhpeTest(
      id = "log-unreachable",
      rule = "A UUID_IMPORT that no node answers is logged.",
      sourced = "zhpe_msg.c msg_lookup_rspctxid",
      needs = Need.QUEUES_SURVIVE_ERRORS)
  void unreachable(Rig rig, Client client) {
    // Each import has a new UUID, since HPE's driver keeps one that it has refused.
    int gcid = MadeUp.stranger(client).gcid();
    IntFunction<Request.UuidImport> stranger =
        flags -> new Request.UuidImport(Uuid.of(gcid, rig.random().nextLong()), flags);

    assertLogs(
        rig,
        () -> assertThat(client.call(stranger.apply(0)).status()).isNotEqualTo(Errno.OK),
        () -> client.ok(stranger.apply(Request.UuidImport.IS_FAM)));
  }

  @ZhpeTest(
      id = "log-page-refused",
      rule = "A page that the bridge asks for, and that its process cannot have, is logged.",
      sourced = "zhpe_core.c iommu_invalid_ppr_cb",
      needs = {Need.IOMMU, Need.QUEUES_SURVIVE_ERRORS})
  void pageRefused(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    new ModelledBridge(rig).pci();
    long remote = sender.importRegion(responder.buffer(rig.background(1))).at(0);
    long local = sender.buffer(rig.payload(1)).at(0);
    assertLogs(
        rig,
        () -> queue.submit(new Command().put(Addresses.vacant(rig), remote, 1)).awaitError(),
        () -> queue.run(new Command().put(local, remote, 1)));
  }

  /**
   * Asserts that the driver logs a kind of line each time for {@code event}, and never for its
   * {@code harmless} counterpart. A driver that traces every call, or logs something else
   * meanwhile, does not pass for that. Returns those kinds.
   */
  private static Set<String> assertLogs(Rig rig, Runnable event, Runnable harmless) {
    Set<String> kinds = kindsOfLines(rig, event);
    kinds.removeAll(kindsOfLines(rig, harmless));
    kinds.retainAll(kindsOfLines(rig, event));
    Checks.check(!kinds.isEmpty(), "The driver logged no line that is particular to this call");
    return kinds;
  }

  private static Set<String> kindsOfLines(Rig rig, Runnable action) {
    return new HashSet<>(driverLines(rig, action).stream().map(LogSuite::kindOf).toList());
  }

  private static String kindOf(String line) {
    return NUMBER.matcher(line).replaceAll("#");
  }

  private static List<String> driverLines(Rig rig, Runnable action) {
    return rig.kernelLogDuring(action).stream().filter(line -> line.contains("zhpe")).toList();
  }
}
