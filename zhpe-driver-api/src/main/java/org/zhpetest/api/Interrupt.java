package org.zhpetest.api;

import java.time.Duration;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Memory;

/**
 * One interrupt vector: its poll device and its two shared counters. Neighbouring receive queues
 * share it.
 */
public final class Interrupt extends Handle implements AutoCloseable {
  private final DeviceFile pollDevice;
  private final int vector;
  private final Memory triggered;
  private final Memory handled;

  Interrupt(DeviceFile pollDevice, int vector, Memory triggered, Memory handled) {
    this.pollDevice = pollDevice;
    this.vector = vector;
    this.triggered = triggered;
    this.handled = handled;
  }

  /** How often the vector has fired since the driver was loaded, modulo 2^32. */
  public int triggered() {
    return triggered.getIntVolatile(counterOffset());
  }

  /** The count that this process last acknowledged. */
  public int handled() {
    return handled.getIntVolatile(counterOffset());
  }

  /** Marks all interrupts so far as handled. Call it before reading the queues, not after. */
  public void acknowledge() {
    handled.putIntVolatile(counterOffset(), triggered());
  }

  /** Sleeps until the two counters differ; false if they did not in time. */
  public boolean await(Duration timeout) {
    checkOpen();
    return (pollDevice.poll(DeviceFile.POLLIN, timeout) & DeviceFile.POLLIN) != 0;
  }

  private long counterOffset() {
    checkOpen();
    return (long) vector * Integer.BYTES;
  }

  @Override
  public void close() {
    if (markClosed()) {
      pollDevice.close();
    }
  }

  @Override
  public String toString() {
    return "interrupt vector " + vector;
  }
}
