package org.zhpetest.bench;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.process.Threads;
import org.zhpetest.harness.trace.DeadlineExceeded;

/** A thread of a workload, with its queues. */
final class Submitter implements AutoCloseable {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int SPINS_BETWEEN_LOOKS = 256;

  private final Pump[] pumps;
  private final Duration timeout;
  private final boolean yields;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(work -> Threads.daemon("bench submitter", work));

  /** When a thread's timed loop began and ended, by {@link System#nanoTime}. */
  record Span(long start, long end, long allocatedBytes) {}

  /** One that {@code yields} gives its core away in a long wait, since a simulator may need it. */
  Submitter(List<Pump> pumps, Duration timeout, boolean yields) {
    this.yields = yields;
    this.pumps = pumps.toArray(Pump[]::new);
    this.timeout = timeout;
  }

  Future<?> pin(int cpu) {
    return thread.submit(() -> Affinity.pinThisThread(cpu));
  }

  /** Runs so many commands on each prepared queue, once all threads have counted down the gate. */
  Future<Span> run(long commands, AtomicInteger gate) {
    return thread.submit(() -> time(commands * pumps.length, gate));
  }

  private Span time(long commands, AtomicInteger gate) {
    gate.decrementAndGet();
    Deadline.spinUntil(timeout, () -> gate.get() == 0);
    pumps[0].wake(timeout);
    long timeoutNanos = timeout.toNanos();
    long allocatedBefore = THREADS.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    long completed = commands - loop(commands, timeoutNanos);
    long end = System.nanoTime();
    long allocated = THREADS.getCurrentThreadAllocatedBytes() - allocatedBefore;
    if (completed < commands) {
      throw new DeadlineExceeded(
          "No completion came", timeout, "after " + completed + " of " + commands + " commands");
    }
    return new Span(start, end, allocated);
  }

  /** Returns how many commands had not completed when the timeout passed. */
  @SuppressWarnings("ThreadPriorityCheck")
  private long loop(long commands, long timeoutNanos) {
    long left = commands;
    long idle = 0;
    long idleSince = 0;
    while (left > 0) {
      int taken = 0;
      for (Pump pump : pumps) {
        taken += pump.pump();
      }
      left -= taken;
      if (taken > 0) {
        idle = 0;
      } else if (++idle % SPINS_BETWEEN_LOOKS != 0) {
        Thread.onSpinWait();
      } else {
        long now = System.nanoTime();
        idleSince = idle == SPINS_BETWEEN_LOOKS ? now : idleSince;
        if (now - idleSince > timeoutNanos || Thread.currentThread().isInterrupted()) {
          break;
        } else if (yields) {
          Thread.yield();
        }
      }
    }
    return left;
  }

  /** Returns once the thread has let go of its queues, so that they may be unmapped. */
  @Override
  public void close() {
    thread.shutdownNow();
    if (!Deadline.spinUntil(timeout, thread::isTerminated)) {
      throw new IllegalStateException("a submitting thread did not stop");
    }
  }
}
