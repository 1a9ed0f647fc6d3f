package org.zhpetest.suites.protocol;

import static org.zhpetest.api.os.DeviceFile.POLLIN;
import static org.zhpetest.api.os.Errno.EAGAIN;
import static org.zhpetest.api.os.Errno.EBADRQC;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.EIO;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Opcode;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.QueueKind;

/** One write for each request, and one read for each response. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class TransportSuite {
  static final List<Opcode> HANDLED = Samples.HANDLED;

  private static final Request.Init INIT = new Request.Init();
  private static final int VERSION_BYTE = 0;
  private static final int OPCODE_BYTE = 1;
  private static final int STATUS_BYTE = 4;
  private static final int HEADER_BYTES = 8;
  private static final int ROOM = 256;

  @ZhpeTest(
      id = "write-length",
      rule = "A write that is shorter or longer than its request fails with EINVAL.",
      sourced = "zhpe_core.c zhpe_write")
  void writeLength(@Sweep(from = "HANDLED") Opcode request, Rig rig) {
    DeviceFile file = rig.host().open();
    byte[] exact = RawDriver.encode(Samples.of(request), 1);

    for (int length :
        List.of(HEADER_BYTES, exact.length - 1, exact.length + 1, 2 * exact.length, 4096)) {
      if (length != exact.length) {
        assertRefused(EINVAL, file, Arrays.copyOf(exact, length));
      }
    }
    assertThat(file.write(exact)).as("bytes taken").isEqualTo(exact.length);
  }

  @ZhpeTest(
      id = "write-part-of-header",
      rule = "A write of less than a header fails with EINVAL, whatever its opcode.",
      sourced = "zhpe_core.c zhpe_write")
  void writePartOfHeader(@Sweep({1, 2, 7}) int bytes, Rig rig) {
    assertRefused(EINVAL, rig.host().open(), Arrays.copyOf(initWith(OPCODE_BYTE, 0x7f), bytes));
  }

  @ZhpeTest(
      id = "write-empty",
      rule = "An empty write returns 0 and gets no response.",
      sourced = "zhpe_core.c zhpe_write")
  void writeEmpty(Rig rig) {
    DeviceFile file = rig.host().open();

    assertThat(file.write(new byte[0])).as("bytes taken").isZero();
    assertNoResponse(file);
  }

  @ZhpeTest(
      id = "write-version",
      rule = "A write of any version but 1 fails with EINVAL, whatever its opcode.",
      sourced = "zhpe_core.c zhpe_write")
  void writeVersion(@Sweep({0, 2, 255}) int version, Rig rig) {
    DeviceFile file = rig.host().open();
    byte[] request = initWith(VERSION_BYTE, version);

    assertRefused(EINVAL, file, request);
    request[OPCODE_BYTE] = 0x7f;
    assertRefused(EINVAL, file, request);
  }

  @ZhpeTest(
      id = "write-opcode",
      rule = "A write with an unknown opcode, or a response's, fails with EIO at any length.",
      sourced = "zhpe_core.c zhpe_write")
  void writeOpcode(@Sweep({15, 127, 128, 255}) int opcode, Rig rig) {
    DeviceFile file = rig.host().open();

    assertRefused(EIO, file, initWith(OPCODE_BYTE, opcode));
    assertRefused(EIO, file, Arrays.copyOf(initWith(OPCODE_BYTE, opcode), ROOM));
    assertThat(new RawDriver(file).call(INIT)).succeeded();
  }

  @ZhpeTest(
      id = "nop-request",
      rule = "The NOP request has no handler, so its write fails with EIO.",
      sourced = "zhpe_core.c zhpe_write")
  void writeNop(Client client) {
    assertRefused(EIO, client.file(), RawDriver.encode(new Request.Nop(1), 1));
  }

  @ZhpeTest(
      id = "response-index",
      rule = "A response echoes its request's index, after a success and after an error.",
      sourced = "zhpe_core.c queue_io_rsp")
  void responseIndex(@Sweep({0, 0x1234, 0xffff}) int index, Rig rig) {
    DeviceFile file = rig.host().open();

    for (Errno expected : List.of(Errno.OK, EBADRQC)) {
      file.write(RawDriver.encode(INIT, index));
      assertThat(RawDriver.decode(INIT, index, read(rig, file))).hasStatus(expected);
    }
  }

  @ZhpeTest(
      id = "response-status",
      rule = "The status field of a request is ignored.",
      sourced = "zhpe_core.c queue_io_rsp")
  void responseStatus(Rig rig) {
    DeviceFile file = rig.host().open();

    file.write(initWith(STATUS_BYTE, 0x55));

    assertThat(RawDriver.decode(INIT, 1, read(rig, file))).succeeded();
  }

  @ZhpeTest(
      id = "response-order",
      rule = "Responses wait in the order of their requests, and each read takes one.",
      sourced = "zhpe_core.c zhpe_read")
  void responseOrder(Rig rig) {
    DeviceFile file = rig.host().open();
    List<Request<?>> requests = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      requests.add(i % 3 == 1 ? INIT : new Request.Feature(0));
      file.write(RawDriver.encode(requests.get(i), 1000 - i));
    }

    for (int i = 0; i < requests.size(); i++) {
      boolean refused = i == 0 || (i > 1 && requests.get(i).equals(INIT));
      assertThat(RawDriver.decode(requests.get(i), 1000 - i, read(rig, file)))
          .hasStatus(refused ? EBADRQC : Errno.OK);
    }
    assertNoResponse(file);
  }

  @ZhpeTest(
      id = "read-short-buffer",
      rule = "A read too short for the response fails with EINVAL and leaves it waiting.",
      sourced = "zhpe_core.c zhpe_read")
  void readShortBuffer(Rig rig, Client client) {
    DeviceFile file = client.file();
    Request.Feature request = new Request.Feature(0);
    byte[] response = new byte[HEADER_BYTES + Long.BYTES];
    file.write(RawDriver.encode(request, 7));

    for (int length : List.of(1, HEADER_BYTES, response.length - 1)) {
      assertFailsWith(EINVAL, () -> file.read(new byte[length]));
      assertReadable(rig, file);
    }
    assertThat(file.read(response)).as("bytes read").isEqualTo(response.length);
    assertThat(RawDriver.decode(request, 7, response)).succeeded();
  }

  @ZhpeTest(
      id = "read-empty",
      rule = "An empty read returns 0 at once and takes no response.",
      sourced = "zhpe_core.c zhpe_read")
  void readEmpty(Rig rig) {
    DeviceFile file = rig.host().openNonBlocking();

    assertThat(file.read(new byte[0])).as("bytes read").isZero();
    file.write(RawDriver.encode(INIT, 1));
    assertThat(file.read(new byte[0])).as("bytes read").isZero();
    assertThat(RawDriver.decode(INIT, 1, read(rig, file))).succeeded();
  }

  @ZhpeTest(
      id = "read-non-blocking",
      rule = "A non-blocking read fails with EAGAIN unless a response is waiting.",
      sourced = "zhpe_core.c zhpe_read")
  void readNonBlocking(Rig rig) {
    DeviceFile file = rig.host().openNonBlocking();

    assertFailsWith(EAGAIN, () -> file.read(new byte[ROOM]));
    assertThat(new RawDriver(file).call(INIT)).succeeded();
    assertFailsWith(EAGAIN, () -> file.read(new byte[ROOM]));
  }

  @ZhpeTest(
      id = "read-blocking",
      rule = "A blocking read sleeps until another thread's request is answered.",
      sourced = "zhpe_core.c zhpe_read")
  void readBlocking(Rig rig) throws InterruptedException {
    DeviceFile file = rig.host().open();
    byte[] response = new byte[ROOM];
    OtherThread<Integer> reader = new OtherThread<>("the read", () -> file.read(response));
    reader.assertWaiting(rig);

    file.write(RawDriver.encode(INIT, 1));

    int length = reader.result(rig);
    assertThat(RawDriver.decode(INIT, 1, Arrays.copyOf(response, length))).succeeded();
  }

  @ZhpeTest(
      id = "poll",
      rule = "The device is readable, and nothing else, for as long as any response is waiting.",
      sourced = "zhpe_core.c zhpe_poll")
  void poll(Rig rig) {
    DeviceFile file = rig.host().open();
    assertNoResponse(file);
    file.write(RawDriver.encode(INIT, 1));
    file.write(RawDriver.encode(INIT, 2));

    for (int i = 0; i < 2; i++) {
      int events = file.poll(POLLIN | DeviceFile.POLLOUT, Duration.ZERO);
      assertThat(events).as("poll's events").isEqualTo(POLLIN);
      read(rig, file);
    }
    assertNoResponse(file);
  }

  @ZhpeTest(
      id = "poll-wakes",
      rule = "A response wakes a thread that sleeps in poll.",
      sourced = "zhpe_core.c queue_io_entry_locked")
  void pollWakes(Rig rig) throws InterruptedException {
    DeviceFile file = rig.host().open();
    // Longer than the test waits: at its timeout, poll would find the response without a wake-up.
    Duration sleep = rig.timeout().multipliedBy(2);
    OtherThread<Integer> poller = new OtherThread<>("poll", () -> file.poll(POLLIN, sleep));
    poller.assertWaiting(rig);

    file.write(RawDriver.encode(INIT, 1));

    assertThat(poller.result(rig)).as("poll's events").isEqualTo(POLLIN);
  }

  @ZhpeTest(
      id = "refusal-leaks-nothing",
      rule = "The response to a refused queue allocation holds none of the kernel's data.",
      sourced = "zhpe_queue.c zhpe_user_req_XQALLOC")
  void refusalLeaksNothing(@Sweep QueueKind kind, Rig rig) {
    DeviceFile file = rig.host().open();
    // What is left on the kernel's stack depends on the calls before.
    for (int attempt = 0; attempt < 8; attempt++) {
      file.write(RawDriver.encode(kind.request(0, 0), 1));
      byte[] response = read(rig, file);

      assertThat(RawDriver.decode(kind.request(0, 0), 1, response)).hasStatus(EBADRQC);
      String body = HexFormat.of().formatHex(response, HEADER_BYTES, response.length);
      assertThat(body).as("the body of the refusal of an all-zero request").matches("0+");
    }
  }

  private static byte[] initWith(int position, int value) {
    byte[] request = RawDriver.encode(INIT, 1);
    request[position] = (byte) value;
    return request;
  }

  private static byte[] read(Rig rig, DeviceFile file) {
    assertReadable(rig, file);
    byte[] response = new byte[ROOM];
    return Arrays.copyOf(response, file.read(response));
  }

  private static void assertRefused(Errno errno, DeviceFile file, byte[] request) {
    assertFailsWith(errno, () -> file.write(request));
    assertNoResponse(file);
  }

  private static void assertReadable(Rig rig, DeviceFile file) {
    Checks.check(file.poll(POLLIN, rig.timeout()) == POLLIN, "No response is waiting");
  }

  private static void assertNoResponse(DeviceFile file) {
    int events = file.poll(POLLIN, Duration.ZERO);
    Checks.check(events == 0, "The device is readable although no response is due");
  }
}
