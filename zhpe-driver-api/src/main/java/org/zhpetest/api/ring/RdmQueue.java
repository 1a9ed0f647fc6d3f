package org.zhpetest.api.ring;

import java.time.Duration;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.layout.Words;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;

/**
 * A running receive queue. Polling allocates nothing and makes no native call. One thread at a time
 * may use it.
 */
public final class RdmQueue implements AutoCloseable {
  private final Response.RqInfo info;
  private final QueueMemory memory;
  private final Memory registers;
  private final InboundRing messages;

  /** Allocates, maps and starts a queue, given an RQALLOC or an RQALLOC_SPECIFIC. */
  public RdmQueue(RawDriver driver, Request<Response.RqAlloc> request) {
    info = driver.call(request).orThrow().info();
    memory = new QueueMemory(driver, new Request.RqFree(info));
    registers = memory.map(info.qcm());
    messages = new InboundRing(memory.map(info.cmplq()), info.cmplq().ent());
    start();
  }

  public Response.RqInfo info() {
    return info;
  }

  /** The id that senders address. */
  public int context() {
    return info.rspctxid();
  }

  /** How many unread messages the ring holds. */
  public int capacity() {
    return info.cmplq().ent() - 1;
  }

  /** Takes the next message, if there is one, and gives its entry back to the bridge. */
  public boolean poll(Message into) {
    if (!messages.take(into.words, /* whole= */ true)) {
      return false;
    }
    registers.putLongVolatile(Hw.Rdm.HEAD.offset(), messages.head());
    return true;
  }

  /** Spins for the next message; false if none came in time. */
  public boolean poll(Message into, Duration timeout) {
    return poll(into) || (Deadline.spinUntil(timeout, messages) && poll(into));
  }

  /**
   * Whether the bridge has taken no message beyond those read. Only then will the next one
   * interrupt, so ask before sleeping on the poll device.
   */
  public boolean isEmpty() {
    return Hw.Rdm.TAIL.read(registers) == messages.head();
  }

  /** Stops taking messages; false if the queue was still active after the timeout. */
  public boolean stop(Duration timeout) {
    registers.putLongVolatile(Hw.Rdm.STOP.offset(), 1);
    return Deadline.spinUntil(timeout, () -> Hw.Rdm.ACTIVE.read(registers) == 0);
  }

  /** Resumes a stopped queue. */
  public void start() {
    registers.putLongVolatile(Hw.Rdm.STOP.offset(), 0);
    // The store is posted: read it back, or a message through another slice could overtake it.
    Hw.Rdm.STOP.read(registers);
  }

  /** The queue's control page. Accesses must be 64 bits wide. */
  public Memory registers() {
    return registers;
  }

  /** The registers and the current ring entries, for a failure report. */
  public String dump() {
    if (isClosed()) {
      return this + " is closed";
    }
    return "%s, vector %s\n  registers: %s\n  receive ring: %s"
        .formatted(
            this,
            info.irqVector(),
            Words.describe(registers, Hw.Rdm.ALL),
            messages.describe(Message::of));
  }

  public boolean isClosed() {
    return memory.isClosed();
  }

  /** Unmaps and frees the queue. */
  @Override
  public void close() {
    memory.close();
  }

  @Override
  public String toString() {
    return "RDM queue " + info.queue() + " of slice " + info.slice();
  }
}
