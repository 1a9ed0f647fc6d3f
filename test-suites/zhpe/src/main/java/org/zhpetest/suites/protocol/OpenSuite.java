package org.zhpetest.suites.protocol;

import static org.zhpetest.api.os.DeviceFile.POLLIN;
import static org.zhpetest.api.os.Errno.EAGAIN;
import static org.zhpetest.api.os.Errno.EBUSY;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.ENXIO;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Hardware.QUEUES_PER_SLICE;
import static org.zhpetest.suites.internal.Hardware.SLICES;
import static org.zhpetest.suites.internal.Hardware.VECTORS_PER_SLICE;
import static org.zhpetest.suites.internal.QueueKind.demand;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.InterruptCounters;
import org.zhpetest.suites.internal.OtherThread;

/** Who may open the device and the poll devices. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class OpenSuite {
  @ZhpeTest(
      id = "open-twice",
      rule = "A second open by any thread of a process fails with EBUSY until the first is closed.",
      sourced = "zhpe_core.c zhpe_open")
  void openTwice(Rig rig) {
    RawDriver first = new RawDriver(rig.host().open());

    assertFailsWith(EBUSY, () -> rig.host().open());
    assertFailsWith(EBUSY, () -> new OtherThread<>("open", rig.host()::open).result(rig));
    assertThat(first.call(new Request.Init())).succeeded();

    first.file().close();
    assertThat(new RawDriver(rig.host().open()).call(new Request.Init())).succeeded();
  }

  @ZhpeTest(
      id = "open-while-mapped",
      rule = "A mapping keeps the device open after its descriptor is closed.",
      recorded = "mmap.txt mapping-holds-the-file")
  void openWhileMapped(Rig rig, Client client) {
    Memory page = client.file().mmap(client.init().localSharedOffset(), PAGE_BYTES);
    client.close();

    assertFailsWith(EBUSY, () -> rig.host().open());

    page.close();
    assertThat(new RawDriver(rig.host().open()).call(new Request.Init())).succeeded();
  }

  @ZhpeTest(
      id = "close-drops-responses",
      rule = "Responses that were never read do not reach the next open.",
      sourced = "zhpe_core.c zhpe_release")
  void openAfterUnreadResponses(Rig rig) {
    try (DeviceFile file = rig.host().open()) {
      file.write(RawDriver.encode(new Request.Init(), 1));
      file.write(RawDriver.encode(new Request.XqAlloc(2, 0), 2));
    }

    DeviceFile next = rig.host().openNonBlocking();

    assertFailsWith(EAGAIN, () -> next.read(new byte[256]));
  }

  @ZhpeTest(
      id = "poll-device-without-device",
      rule = "Opening a poll device fails with ENOENT unless the process has the device open.",
      sourced = "zhpe_intr.c zhpe_poll_open")
  void pollDeviceWithoutDevice(Rig rig, Client client) {
    int vector = receiveQueue(client).irqVector();
    rig.host().openPoll(vector).close();

    client.close();

    assertFailsWith(ENOENT, () -> rig.host().openPoll(vector));
  }

  @ZhpeTest(
      id = "poll-device-without-queue",
      rule = "Opening a poll device fails with ENXIO once no queue uses its vector.",
      sourced = "zhpe_intr.c zhpe_poll_open")
  void pollDeviceWithoutQueue(Rig rig, Client client) {
    Response.RqInfo first = receiveQueue(client);
    rig.require(
        first.queue() >= first.clump(), "a vector that the driver's own queue cannot share");
    int neighbour = first.rspctxid() ^ SLICES;
    Response.RqInfo second = client.ok(new Request.RqAllocSpecific(2, neighbour)).info();

    client.ok(new Request.RqFree(first));
    rig.host().openPoll(first.irqVector()).close();
    client.ok(new Request.RqFree(second));

    assertFailsWith(ENXIO, () -> rig.host().openPoll(first.irqVector()));
  }

  @ZhpeTest(
      id = "poll-device-absent",
      rule = "There are poll devices only for the slices and the vectors that the bridge has.",
      sourced = "zhpe_intr.c zhpe_poll_device_create")
  void pollDeviceAbsent(Rig rig, Client client) {
    for (int slice = 0; slice <= SLICES; slice++) {
      Request.RqAlloc queue = new Request.RqAlloc(2, demand(slice));
      int firstAbsent =
          rig.slices().contains(slice) ? QUEUES_PER_SLICE / client.ok(queue).info().clump() : 0;
      int vector = slice * VECTORS_PER_SLICE + firstAbsent;
      if (firstAbsent < VECTORS_PER_SLICE) {
        assertFailsWith(ENOENT, () -> rig.host().openPoll(vector));
      }
    }
  }

  @ZhpeTest(
      id = "poll-device-other-thread",
      rule = "Any thread of the process may open a poll device, and more than once.",
      sourced = "zhpe_intr.c zhpe_poll_open")
  void pollDeviceOtherThread(Rig rig, Client client) {
    int vector = receiveQueue(client).irqVector();
    rig.host().openPoll(vector);

    DeviceFile second = new OtherThread<>("open", () -> rig.host().openPoll(vector)).result(rig);

    assertFollowsCounters(client, second, vector);
  }

  @ZhpeTest(
      id = "poll-device-readable",
      rule = "A poll device is readable exactly while its handled and triggered counters differ.",
      sourced = "zhpe_intr.c zhpe_poll_poll")
  void pollDeviceReadable(Rig rig, Client client) {
    for (int slice : rig.slices()) {
      int vector = client.ok(new Request.RqAlloc(2, demand(slice))).info().irqVector();

      assertFollowsCounters(client, rig.host().openPoll(vector), vector);
    }
  }

  @ZhpeTest(
      id = "poll-device-only-polls",
      rule = "Reading a poll device fails with EINVAL.",
      sourced = "zhpe_intr.c zhpe_poll_fops")
  void pollDeviceOnlyPolls(Rig rig, Client client) {
    DeviceFile pollDevice = rig.host().openPoll(receiveQueue(client).irqVector());

    assertFailsWith(EINVAL, () -> pollDevice.read(new byte[Long.BYTES]));
  }

  private static Response.RqInfo receiveQueue(Client client) {
    return client.ok(new Request.RqAlloc(2, 0)).info();
  }

  private static void assertFollowsCounters(Client client, DeviceFile pollDevice, int vector) {
    InterruptCounters counters = InterruptCounters.map(client.file(), client.init());
    for (int lead : List.of(0, -1, 0, 1, 0)) {
      counters.setHandled(vector, counters.triggered(vector) + lead);
      assertThat(pollDevice.poll(POLLIN, Duration.ZERO))
          .as("events of poll device %d when handled - triggered = %d", vector, lead)
          .isEqualTo(lead == 0 ? 0 : POLLIN);
    }
  }
}
