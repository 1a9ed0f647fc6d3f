package org.zhpetest.bench;

import java.time.Duration;
import org.HdrHistogram.Histogram;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;

/**
 * One queue's share of the timed loop, which allocates nothing. It keeps the queue full of one
 * command, and only notes what there is to judge afterwards.
 *
 * <p>Reading the clock costs more than a command, so one command at a time is timed: at depth 1
 * that is every one.
 */
final class QueuePump {
  static final long LONGEST_LATENCY_NANOS = Duration.ofHours(1).toNanos();
  private static final int NONE = -1;

  final XdmQueue queue;
  final RepeatedCommand repeated;
  private final Histogram latencies;
  private final int depth;
  private final int window;

  /** Taking every completion first would let the queue run dry while they keep coming. */
  private final int refillAt;

  private final boolean buffered;
  private final boolean fenced;
  private final Completion completion = new Completion();
  private Command command = new Command();
  private long unsent;
  private long unfinished;
  private long failures;
  private int badStatus;
  private int timedIndex = NONE;
  private long timedSince;
  private int random = 1;

  QueuePump(Workload workload, XdmQueue queue, RepeatedCommand repeated, Histogram latencies) {
    this.queue = queue;
    this.repeated = repeated;
    this.latencies = latencies;
    depth = workload.depth();
    window = Math.max(1, workload.window());
    refillAt = window > 1 ? window : Math.max(1, depth / 2);
    buffered = workload.via().equals(Workload.BUFFER);
    fenced = workload.fence();
  }

  void prepare(long commands) {
    command = fenced ? repeated.prepare().fenced() : repeated.prepare();
    unsent = commands;
    unfinished = commands;
  }

  /** Takes the completions that are there, fills the queue again, and returns how many it took. */
  int pump() {
    int taken = 0;
    int room = depth - (int) (unfinished - unsent);
    while ((room < refillAt || unsent == 0) && queue.poll(completion)) {
      taken++;
      room++;
      if (completion.index() == timedIndex) {
        latencies.recordValue(Math.min(System.nanoTime() - timedSince, LONGEST_LATENCY_NANOS));
        timedIndex = NONE;
      }
      if (completion.status() != Status.SUCCESS) {
        failures++;
        badStatus = completion.status();
      }
    }
    unfinished -= taken;
    if (unsent > 0 && (room >= window || room >= unsent)) {
      start((int) Math.min(unsent, window == 1 ? room : window));
    }
    return taken;
  }

  private void start(int count) {
    unsent -= count;
    int timed = NONE;
    if (timedIndex == NONE) {
      // Any of the batch, since its first waits less than its last.
      random = random * 1664525 + 1013904223;
      timed = (int) ((Integer.toUnsignedLong(random) * count) >>> Integer.SIZE);
      timedSince = System.nanoTime();
    }
    for (int i = 0; i < count; i++) {
      int index = buffered ? queue.submitToBuffer(command) : queue.post(command);
      if (i == timed) {
        timedIndex = index;
      }
    }
    if (!buffered) {
      queue.ring();
    }
  }

  /** Judges the statuses and the data of a burst that has ended. */
  void verify(long commands, Duration timeout) {
    if (failures > 0) {
      throw new AssertionError(
          "%s of %s commands failed, the last with status %s: %s"
              .formatted(failures, commands, Status.describe(badStatus), command));
    }
    Verifier.run(queue, new Command().sync(), timeout);
    repeated.verify(commands, completion);
  }

  @Override
  public String toString() {
    return queue + ": " + command;
  }
}
