package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.address.Gid;
import org.zhpetest.rdma.address.Guid;
import org.zhpetest.rdma.verbs.Context;
import org.zhpetest.rdma.verbs.DeviceAttributes;
import org.zhpetest.rdma.verbs.ExtendedAttributes;
import org.zhpetest.rdma.verbs.GidEntry;
import org.zhpetest.rdma.verbs.LinkLayer;
import org.zhpetest.rdma.verbs.PortAttributes;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.Transport;
import org.zhpetest.suites.common.GuardedCopy;

/** Queries, held to what the kernel shows in sysfs. */
@VerbsTests
final class DeviceSuite {
  private static Path sysfs(Adapter adapter, String file) {
    return Path.of("/sys/class/infiniband", adapter.context().name(), file);
  }

  private static String ofPort(Adapter adapter, String file) throws IOException {
    return Files.readString(sysfs(adapter, "ports/" + adapter.portNumber() + "/" + file)).strip();
  }

  @ZhpeTest(
      id = "device-query",
      rule = "A device reports the identity that sysfs shows, and room for each kind of object.",
      sourced = "ibv_query_device(3)")
  void device(Adapter adapter) throws IOException {
    DeviceAttributes device = adapter.context().queryDevice();

    Guid shown = Guid.parse(Files.readString(sysfs(adapter, "node_guid")));
    assertThat(new Guid(device.nodeGuid())).isEqualTo(shown);
    assertThat(new Guid(adapter.context().guid())).as("ibv_get_device_guid").isEqualTo(shown);
    if (adapter.context().transport() != Transport.UNSPECIFIED) {
      assertThat(device.nodeGuid()).as("node_guid").isNotZero();
    }
    assertThat(sysfs(adapter, "ports").toFile().list()).hasSize(device.ports());
    List<Integer> counts = List.of(device.maxPd(), device.maxMr(), device.maxCq(), device.maxQp());
    List<Integer> sizes = List.of(device.maxCqEntries(), device.maxQpRequests(), device.maxSge());
    assertThat(counts).as("the numbers of objects in %s", device).allMatch(limit -> limit > 0);
    assertThat(sizes).as("the sizes of queues in %s", device).allMatch(limit -> limit > 0);
  }

  @ZhpeTest(
      id = "port-query",
      rule =
          "A port reports the state, link layer and LIDs that sysfs shows, and an MTU within its"
              + " limit.",
      sourced = "ibv_query_port(3)")
  void port(Adapter adapter) throws IOException {
    PortAttributes port = adapter.context().queryPort(adapter.portNumber());

    assertThat(port.state().value() + ": " + port.state()).isEqualTo(ofPort(adapter, "state"));
    String layer = port.linkLayer() == LinkLayer.UNSPECIFIED ? "Unknown" : port.linkLayer().name();
    assertThat(layer).isEqualToIgnoringCase(ofPort(adapter, "link_layer"));
    assertThat(port.lid()).as("LID").isEqualTo(Integer.decode(ofPort(adapter, "lid")));
    assertThat(port.smLid()).as("SM LID").isEqualTo(Integer.decode(ofPort(adapter, "sm_lid")));
    assertThat(port.lmc()).as("LMC").isEqualTo(Integer.decode(ofPort(adapter, "lid_mask_count")));
    assertThat(port.activeMtu().bytes()).isLessThanOrEqualTo(port.maxMtu().bytes());
    assertThat(port.maxMessageBytes()).isGreaterThanOrEqualTo(port.maxMtu().bytes());
  }

  @ZhpeTest(
      id = "port-unknown",
      rule = "Port 0 and the port after the last are refused.",
      sourced = "rdma-core test_device.py test_query_port_bad_flow")
  void unknownPort(Adapter adapter) {
    assertFailsWith(Errno.EINVAL, () -> adapter.context().queryPort(0));
    assertFailsWith(Errno.EINVAL, () -> adapter.context().queryPort(adapter.device().ports() + 1));
  }

  @ZhpeTest(
      id = "gid-table",
      rule = "The GID table is the one that sysfs shows, and ends where the port says.",
      sourced = "ibv_query_gid_ex(3)")
  void gids(Adapter adapter) throws IOException {
    int length = adapter.port().gidTableLength();
    // Soft-RoCE has 1,024 entries, of which only the first few are used.
    for (int index : IntStream.range(0, length).filter(i -> i < 32 || i == length - 1).toArray()) {
      Optional<GidEntry> entry = adapter.context().queryGid(adapter.portNumber(), index);
      Gid shown = Gid.parse(ofPort(adapter, "gids/" + index));

      // An unused entry of InfiniBand keeps its prefix.
      if (entry.isPresent() || shown.guid().value() != 0) {
        assertThat(entry.map(GidEntry::gid)).as("GID %d", index).contains(shown);
        assertThat(adapter.context().queryGidClassic(adapter.portNumber(), index))
            .as("ibv_query_gid of %d", index)
            .isEqualTo(shown);
        assertThat(shown).as("GID %d, which is said to be used", index).isNotEqualTo(Gid.ZERO);
      }
    }
    assertFailsWith(Errno.EINVAL, () -> adapter.context().queryGid(adapter.portNumber(), length));
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "pkey-table",
      rule = "The partition table starts with a valid key, and ends where the port says.",
      sourced = "ibv_query_pkey(3)")
  void pkeys(Adapter adapter) {
    int port = adapter.portNumber();

    assertThat(adapter.context().queryPkey(port, 0) & 0x7fff).as("the first partition").isNotZero();
    int length = adapter.port().pkeyTableLength();
    assertRefused("an index past the table", () -> adapter.context().queryPkey(port, length));
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "open-twice",
      rule =
          "Two contexts of one device reach each other, and one works on when the other is closed.",
      sourced = "ibv_open_device(3)")
  void twoContexts(Rig rig, Adapter adapter) {
    Adapter other = adapter.openAgain();
    Connection across = adapter.endpoint(QpType.RC).connect(other.endpoint(QpType.RC));
    GuardedCopy copy = GuardedCopy.of(rig, 5000, 0, 0);
    RegisteredBuffer source = adapter.buffer(copy.payload());
    RegisteredBuffer target = other.buffer(copy.background());

    Move.WRITE.run(across, source.region(), copy.from(), target.region(), copy.to(), copy.size());
    other.context().close();

    copy.assertDone(source, target);
    Exchanges.assertWorks(rig, adapter.connection());
  }

  @ZhpeTest(
      id = "device-query-extended",
      rule =
          "ibv_query_device_ex agrees with ibv_query_device, and its wider fields with the narrow"
              + " ones.",
      sourced = "ibv_query_device_ex(3)")
  void extended(Adapter adapter) {
    ExtendedAttributes extended = adapter.context().queryExtended();
    // irdma reports how many objects are left, which others may change between the calls.
    Function<DeviceAttributes, List<Object>> steady =
        device ->
            List.of(
                device.firmware(),
                device.nodeGuid(),
                device.vendor(),
                device.part(),
                device.ports(),
                device.maxMrBytes(),
                device.maxCqEntries(),
                device.maxQpRequests(),
                device.maxSge(),
                device.hasAtomics());
    assertThat(steady.apply(extended.basic()))
        .isEqualTo(steady.apply(adapter.context().queryDeviceClassic()));
    // An older library or kernel leaves them 0.
    assertThat(Math.min(255, extended.ports()))
        .as("phys_port_cnt_ex")
        .isIn(0, extended.basic().ports());
    assertThat((int) extended.wideFlags()).as("device_cap_flags_ex").isIn(0, extended.flags());
  }

  @ZhpeTest(
      id = "gid-list",
      rule =
          "ibv_query_gid_table gives just the used entries, and refuses an array that is too short"
              + " for them.",
      sourced = "ibv_query_gid_table(3)")
  void gidList(Adapter adapter) {
    Context context = adapter.context();
    Map<Integer, List<GidEntry>> table = context.queryGidTable(2000);
    List<GidEntry> used =
        IntStream.range(0, adapter.port().gidTableLength())
            .mapToObj(index -> context.queryGid(adapter.portNumber(), index))
            .flatMap(Optional::stream)
            .toList();
    assertThat(table.get(adapter.portNumber()))
        .containsExactlyInAnyOrderElementsOf(used)
        .contains(adapter.source());
    int count = table.values().stream().mapToInt(List::size).sum();
    assertThat(context.queryGidTable(count)).isEqualTo(table);
    assertFailsWith(Errno.EINVAL, () -> context.queryGidTable(count - 1));
    assertFailsWith(Errno.EINVAL, () -> context.queryGidTable(0));
  }
}
