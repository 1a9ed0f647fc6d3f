package org.zhpetest.api.ring;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.layout.Words;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.ProtocolException;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;

/**
 * A running command queue. Submitting and polling allocate nothing and make no native call. One
 * thread at a time may use it.
 */
public final class XdmQueue implements AutoCloseable {
  private static final byte FREE = -2;
  private static final byte IN_RING = -1;
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);

  private final Response.XqInfo info;
  private final QueueMemory memory;
  private final Memory registers;
  private final OutboundRing commands;
  private final InboundRing completions;

  /** For each completion index: FREE, IN_RING, or the command buffer that holds its command. */
  private final byte[] places;

  private int nextIndex;
  private int outstanding;
  private int busyBuffers;
  private int nextBuffer;

  /** Allocates, maps and starts a queue. */
  public XdmQueue(RawDriver driver, Request.XqAlloc request) {
    info = driver.call(request).orThrow().info();
    memory = new QueueMemory(driver, new Request.XqFree(info));
    registers = memory.map(info.qcm());
    commands = new OutboundRing(memory.map(info.cmdq()), info.cmdq().ent());
    completions = new InboundRing(memory.map(info.cmplq()), info.cmplq().ent());
    places = new byte[info.cmdq().ent()];
    Arrays.fill(places, FREE);
    // The indices and the toggle are left as the driver set them, so a wrong set-up shows.
    start();
  }

  public Response.XqInfo info() {
    return info;
  }

  /** The id that receivers see on this queue's messages. */
  public int context() {
    return info.queue() * Hw.SLICES + info.slice();
  }

  /** How many commands may be outstanding. With more the bridge overwrites unread completions. */
  public int capacity() {
    return places.length - 1;
  }

  public int outstanding() {
    return outstanding;
  }

  /** Writes a command into the ring, unseen until {@link #ring}; returns its completion's index. */
  public int post(Command command) {
    int index = claimIndex(IN_RING);
    commands.add(Hw.Cmd.INDEX.replace(command.words[0], index), command.words);
    return index;
  }

  /** Hands all posted commands to the bridge. */
  public void ring() {
    registers.putLongRelease(Hw.Xdm.COMMAND_TAIL.offset(), commands.tail());
  }

  /** {@link #post} and {@link #ring}. */
  public int submit(Command command) {
    int index = post(command);
    ring();
    return index;
  }

  public boolean hasFreeBuffer() {
    return Integer.bitCount(busyBuffers) < Hw.COMMAND_BUFFERS;
  }

  /** Starts a command through the next free command buffer, and returns its completion's index. */
  public int submitToBuffer(Command command) {
    if (!hasFreeBuffer()) {
      throw new IllegalStateException("all command buffers of " + this + " are busy");
    }
    int buffer = nextBuffer;
    while ((busyBuffers & (1 << buffer)) != 0) {
      buffer = (buffer + 1) % Hw.COMMAND_BUFFERS;
    }
    int index = claimIndex((byte) buffer);
    busyBuffers |= 1 << buffer;
    nextBuffer = (buffer + 1) % Hw.COMMAND_BUFFERS;
    long offset = Hw.COMMAND_BUFFERS_OFFSET + (long) buffer * Hw.ENTRY_BYTES;
    Words.publish(numbered(command, index), registers, offset);
    return index;
  }

  /**
   * Takes the next completion, if there is one. Commands complete in any order unless fenced.
   *
   * @throws ProtocolException if the completion belongs to no outstanding command
   */
  public boolean poll(Completion into) {
    if (!completions.take(into.words, /* whole= */ false)) {
      return false;
    }
    int index = into.index();
    if (index >= places.length || places[index] == FREE) {
      throw new ProtocolException(this + " gave a completion for no outstanding command: " + into);
    }
    if (places[index] != IN_RING) {
      busyBuffers &= ~(1 << places[index]);
    }
    places[index] = FREE;
    outstanding--;
    return true;
  }

  /** Waits for the next completion; false if none came in time. */
  public boolean poll(Completion into, Duration timeout) {
    return poll(into) || (Deadline.spinUntil(timeout, completions) && poll(into));
  }

  /** Stops fetching commands; false if some were still in flight after the timeout. */
  public boolean stop(Duration timeout) {
    registers.putLongVolatile(Hw.Xdm.STOP.offset(), 1);
    return Deadline.spinUntil(timeout, () -> Hw.Xdm.ACTIVE.read(registers) == 0);
  }

  /** Resumes a stopped queue. */
  public void start() {
    registers.putLongVolatile(Hw.Xdm.STOP.offset(), 0);
  }

  /** Whether a failed command has halted the queue; {@link #stop} and {@link #start} resume it. */
  public boolean hasError() {
    return Hw.Xdm.ERROR.read(registers) != 0;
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
    return String.join(
        "\n  ",
        this + ", " + outstanding + " outstanding",
        "registers: " + Words.describe(registers, Hw.Xdm.ALL),
        "command ring: " + commands.describe(Command::of),
        "completion ring: " + completions.describe(Completion::of));
  }

  public boolean isClosed() {
    return memory.isClosed();
  }

  /**
   * Stops those of the queues that have commands outstanding, and waits up to 2 s in all for them
   * to become inactive. The driver waits far less, and loses a queue that is still active then.
   */
  public static void stopBusy(List<XdmQueue> queues) {
    List<XdmQueue> busy =
        queues.stream().filter(queue -> !queue.isClosed() && queue.outstanding > 0).toList();
    busy.forEach(queue -> queue.stop(Duration.ZERO));
    Deadline deadline = Deadline.after(STOP_TIMEOUT);
    // An interrupt has ended the work, and must not also cut this wait short.
    boolean interrupted = Thread.interrupted();
    try {
      busy.forEach(queue -> queue.stop(Duration.ofNanos(deadline.remainingNanos())));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Unmaps and frees the queue, after {@link #stopBusy}. */
  @Override
  public void close() {
    try (memory) {
      stopBusy(List.of(this));
    }
  }

  /** As {@link #close}, but leaves any commands in flight for the driver to stop. */
  public void closeAtOnce() {
    memory.close();
  }

  private int claimIndex(byte place) {
    if (isClosed() || outstanding == capacity()) {
      throw new IllegalStateException(
          this + (isClosed() ? " is closed" : " is full: take completions first"));
    }
    // Indices go round, so that a doubled completion is unlikely to pass for a later command's.
    while (places[nextIndex] != FREE) {
      nextIndex = (nextIndex + 1) & (places.length - 1);
    }
    int index = nextIndex;
    nextIndex = (nextIndex + 1) & (places.length - 1);
    places[index] = place;
    outstanding++;
    return index;
  }

  private static long[] numbered(Command command, int index) {
    Hw.Cmd.INDEX.set(command.words, index);
    return command.words;
  }

  @Override
  public String toString() {
    return "XDM queue " + info.queue() + " of slice " + info.slice();
  }
}
