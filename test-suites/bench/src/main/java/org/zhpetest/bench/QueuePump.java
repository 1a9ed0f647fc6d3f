package org.zhpetest.bench;

import java.time.Duration;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;

/**
 * The pump of a command queue of the zhpe driver. It only notes what there is to judge afterwards.
 *
 * <p>Reading the clock costs more than a command, so one command at a time is timed: at depth 1
 * that is every one.
 */
final class QueuePump implements Pump {
  private static final int NONE = -1;

  private final XdmQueue queue;
  private final RepeatedCommand repeated;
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

  @Override
  public long longestBurst() {
    return repeated.longestBurst();
  }

  /** A simulator's bridge went idle while the last burst was verified. */
  @Override
  public void wake(Duration timeout) {
    Verifier.run(queue, new Command().nop(), timeout);
  }

  @Override
  public void prepare(long commands) {
    command = fenced ? repeated.prepare().fenced() : repeated.prepare();
    unsent = commands;
    unfinished = commands;
  }

  @Override
  public int pump() {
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

  @Override
  public void verify(long commands, Duration timeout) {
    if (failures > 0) {
      throw new AssertionError(
          "%s of %s commands failed, the last with status %s: %s"
              .formatted(failures, commands, Status.describe(badStatus), command));
    }
    Verifier.run(queue, new Command().sync(), timeout);
    repeated.verify(commands, completion);
  }

  @Override
  public Optional<String> dump() {
    return queue.outstanding() > 0 ? Optional.of(queue.dump()) : Optional.empty();
  }

  @Override
  public String toString() {
    return queue + ": " + command;
  }
}
