package org.zhpetest.suites.protocol;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.raw.Opcode;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.RealProcess;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.InterruptCounters;
import org.zhpetest.suites.internal.QueueKind;

/** What the device files show beside the answers to requests. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class DeviceFilesSuite {
  private static final int POLLRDNORM = 0x40;

  /** Where the response to INIT has four bytes between its fields, from zhpe.h. */
  private static final List<Integer> INIT_PADDING = List.of(12, 44, 76, 92);

  @ZhpeTest(
      id = "device-permissions",
      rule = "Every user may read and write the device and the poll devices.",
      sourced = "zhpe_intr.c poll_devnode")
  void permissions(Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    List<String> paths = new ArrayList<>(List.of("/dev/zhpe"));
    for (int slice : rig.slices()) {
      Request.RqAlloc queue = new Request.RqAlloc(2, QueueKind.demand(slice));
      paths.add("/dev/zhpe_poll_" + client.ok(queue).info().irqVector());
    }

    for (String path : paths) {
      assertThat(Integer.toOctalString(process.permissions(path)))
          .as("the mode of %s", path)
          .isEqualTo("666");
    }
  }

  @ZhpeTest(
      id = "poll-normal-data",
      rule =
          "The device and the poll devices report POLLRDNORM when they report POLLIN, and never"
              + " POLLOUT.",
      sourced = "zhpe_intr.c zhpe_poll_poll")
  void normalData(Rig rig, Client client) {
    int vector = client.ok(new Request.RqAlloc(2, 0)).info().irqVector();
    List<DeviceFile> files = List.of(client.file(), rig.host().openPoll(vector));
    InterruptCounters counters = InterruptCounters.map(client.file(), client.init());

    counters.setHandled(vector, counters.triggered(vector) - 1);
    client.file().write(RawDriver.encode(new Request.Feature(0), 1));

    int readable = DeviceFile.POLLIN | POLLRDNORM;
    for (DeviceFile file : files) {
      assertThat(file.poll(readable | DeviceFile.POLLOUT, Duration.ZERO))
          .as("poll's events")
          .isEqualTo(readable);
    }
  }

  @ZhpeTest(
      id = "poll-device-every-bit",
      rule =
          "A poll device is readable if its two counters differ in any one of their 32 bits, and"
              + " not for another vector's.",
      sourced = "zhpe_intr.c zhpe_poll_poll")
  void everyBit(Rig rig, Client client) {
    int slice = rig.slices().get(rig.slices().size() - 1);
    int vector = client.ok(new Request.RqAlloc(2, QueueKind.demand(slice))).info().irqVector();
    DeviceFile pollDevice = rig.host().openPoll(vector);
    InterruptCounters counters = InterruptCounters.map(client.file(), client.init());

    for (int other = 0; other < Hardware.SLICES * Hardware.VECTORS_PER_SLICE; other++) {
      counters.setHandled(
          other, other == vector ? counters.triggered(other) : ~counters.triggered(other));
    }
    assertThat(pollDevice.poll(DeviceFile.POLLIN, Duration.ZERO))
        .as("events while other vectors' counters differ")
        .isZero();
    for (int bit = 0; bit < Integer.SIZE; bit++) {
      counters.setHandled(vector, counters.triggered(vector) ^ 1 << bit);

      assertThat(pollDevice.poll(DeviceFile.POLLIN, Duration.ZERO))
          .as("events while the counters differ in bit %d", bit)
          .isEqualTo(DeviceFile.POLLIN);
    }
  }

  @ZhpeTest(
      id = "read-long-buffer",
      rule = "A read into a long buffer changes no byte behind the response.",
      sourced = "zhpe_core.c zhpe_read")
  void longBuffer(Rig rig) {
    DeviceFile file = rig.host().open();
    // With nothing imported, since the UUID_FREE of an import may crash 12797ec.
    for (Opcode opcode :
        Samples.HANDLED.stream().filter(each -> each != Opcode.UUID_IMPORT).toList()) {
      Request<?> request = Samples.of(opcode);
      Bytes background = rig.background(1024);
      byte[] buffer = background.toArray();
      file.write(RawDriver.encode(request, 1));
      check(file.poll(DeviceFile.POLLIN, rig.timeout()) != 0, "No response is waiting");

      int length = file.read(buffer);

      RawDriver.decode(request, 1, Arrays.copyOf(buffer, length));
      int rest = buffer.length - length;
      assertThat(Bytes.of(buffer).range(length, rest))
          .hasSameBytesAs(background.range(length, rest));
    }
  }

  @ZhpeTest(
      id = "init-leaks-nothing",
      rule = "The padding in the response to INIT holds none of the kernel's data.",
      sourced = "zhpe_core.c zhpe_user_req_INIT")
  void initLeaksNothing(Rig rig) {
    DeviceFile file = rig.host().open();
    byte[] response = new byte[256];
    file.write(RawDriver.encode(new Request.Init(), 1));
    check(file.poll(DeviceFile.POLLIN, rig.timeout()) != 0, "No response is waiting");

    file.read(response);

    check(
        INIT_PADDING.stream().allMatch(at -> ByteBuffer.wrap(response).getInt(at) == 0),
        "The response to INIT has bytes of the kernel's between its fields\n  %s",
        HexFormat.of().formatHex(response, 0, 96));
  }
}
