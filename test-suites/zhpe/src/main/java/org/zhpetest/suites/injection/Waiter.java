package org.zhpetest.suites.injection;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.InterruptCounters;

/** A process's open device, with the things that it can wait for: responses and interrupts. */
final class Waiter {
  private static final Request.Feature HARMLESS = new Request.Feature(0);
  private static final int ROOM = 256;

  private final Rig process;
  private final Client client;
  private final InterruptCounters counters;
  private final int vector;
  private int index;

  /** The two kinds of file that can be polled. */
  enum Polled {
    DEVICE,
    POLL_DEVICE
  }

  Waiter(Rig process) {
    this.process = process;
    client = new Client(process);
    counters = InterruptCounters.map(client.file(), client.init());
    vector = client.ok(new Request.RqAlloc(2, 0)).info().irqVector();
    setReady(Polled.POLL_DEVICE, false);
  }

  Client client() {
    return client;
  }

  DeviceFile open(Polled file) {
    return file == Polled.DEVICE ? client.file() : openPollDevice();
  }

  DeviceFile openPollDevice() {
    return process.host().openPoll(vector);
  }

  /** Makes a file ready or not. The device must not be ready yet. */
  void setReady(Polled file, boolean ready) {
    if (file == Polled.POLL_DEVICE) {
      counters.setHandled(vector, counters.triggered(vector) - (ready ? 1 : 0));
    } else if (ready) {
      queueResponse();
    }
  }

  static boolean isReady(DeviceFile file) {
    return (file.poll(DeviceFile.POLLIN, Duration.ZERO) & DeviceFile.POLLIN) != 0;
  }

  void checkPollDeviceFollowsCounters(DeviceFile file) {
    for (boolean ready : List.of(true, false)) {
      setReady(Polled.POLL_DEVICE, ready);
      assertThat(isReady(file)).as("POLLIN of the poll device").isEqualTo(ready);
    }
  }

  void queueResponse() {
    client.file().write(RawDriver.encode(HARMLESS, ++index));
  }

  /** Reads the response to the last {@link #queueResponse}, or waits for one. */
  void takeResponse() {
    byte[] response = new byte[ROOM];
    int count = client.file().read(response);
    check(
        !Arrays.equals(response, new byte[ROOM]),
        "A read that copied nothing gave no error\n  it returned %d",
        count);
    RawDriver.decode(HARMLESS, index, Arrays.copyOf(response, count)).orThrow();
  }

  /** A driver may keep a response that it could not copy, or drop it. */
  void takeResponseIfKept() {
    if (isReady(client.file())) {
      takeResponse();
    }
  }
}
