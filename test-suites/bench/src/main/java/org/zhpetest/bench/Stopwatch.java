package org.zhpetest.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.zhpetest.bench.LoadGenerator.Burst;

/** Decides which bursts a workload runs, and which of them count. */
final class Stopwatch {
  private static final int BURSTS = 10;
  private static final int LEAST_BURSTS = 3;
  private static final int FASTEST_GROWTH = 4;

  /** The warm-up goes on while the JIT compiler works, up to this many times as long. */
  private static final int LONGEST_WARM_UP = 40;

  /** Short bursts give the compiler many calls to see, whatever the duration. */
  private static final long LONGEST_WARM_UP_BURST_NANOS = 5_000_000;

  private final LoadGenerator load;
  private final BenchPlan.Timing timing;
  private final Workload workload;
  private double commandsPerNano;

  Stopwatch(LoadGenerator load, BenchPlan.Timing timing, Workload workload) {
    this.load = load;
    this.timing = timing;
    this.workload = workload;
  }

  void warmUp() {
    // What a single command must do is known exactly, and no later one can cover up for it.
    burst(1);
    long start = System.nanoTime();
    long quietSince = start;

    long commands = workload.depth();
    for (long now = start;
        now - quietSince < timing.warmUpNanos()
            && now - start < LONGEST_WARM_UP * timing.warmUpNanos(); ) {
      burst(commands);
      commands = Math.min(commands * FASTEST_GROWTH, commandsFor(LONGEST_WARM_UP_BURST_NANOS));
      now = System.nanoTime();
      if (Compilers.areWorking()) {
        quietSince = now;
      }
    }
    load.takeLatencies();
  }

  /** Only a {@code simulated} device runs on another core, whose distance then matters. */
  Measurement measure(boolean simulated, Consumer<Burst> watcher) {
    List<Burst> bursts = new ArrayList<>();
    long nanos = 0;
    long left = timing.commands();
    boolean counted = left > 0;
    while (counted ? left > 0 : nanos < timing.durationNanos() || bursts.size() < LEAST_BURSTS) {
      Burst burst = burst(counted ? left : commandsFor(timing.durationNanos() / BURSTS));
      watcher.accept(burst);
      bursts.add(burst);
      nanos += burst.nanos();
      left -= burst.commands() / workload.allQueues();
    }
    double overall = 1e9 * timing.commands() * workload.allQueues() / nanos;
    double[] rates = bursts.stream().mapToDouble(Burst::perSecond).toArray();
    double perSecond = counted ? overall : Statistics.median(rates);
    return Measurement.of(
        perSecond,
        Yardstick.bytesPerSecond(),
        simulated ? Yardstick.roundTripNanos() : 0,
        bursts,
        load.takeLatencies());
  }

  private Burst burst(long wanted) {
    long commands = Math.min(wanted, load.longestBurst());
    Burst burst = load.burst(commands);
    // A burst that was held up must not make the next one too short to fill the queue many times.
    commandsPerNano = Math.max(commandsPerNano / 2, (double) commands / burst.nanos());
    return burst;
  }

  private long commandsFor(long nanos) {
    return Math.max(workload.depth(), (long) (commandsPerNano * nanos));
  }
}
