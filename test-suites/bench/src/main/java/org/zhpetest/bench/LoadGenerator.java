package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.HdrHistogram.Histogram;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The device, queues, memory and threads of one workload. */
final class LoadGenerator implements AutoCloseable {
  /** The timeout grows by a second for each so many bytes in flight. */
  private static final long BYTES_PER_SECOND = 16 << 20;

  private final Workload workload;
  private final long seed;
  private final Duration timeout;
  private final Runnable heartbeat;
  private final BurstGate signals = new BurstGate();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final List<Pump> pumps = new ArrayList<>();
  private final List<Submitter> submitters = new ArrayList<>();
  private final List<Histogram> latencies = new ArrayList<>();
  private String owner = "";

  /** The commands of all queues that ran between two verifications, and what they took. */
  record Burst(long commands, long nanos, long allocatedBytes) {
    double perSecond() {
      return commands * 1e9 / nanos;
    }

    @Override
    public String toString() {
      return commands + " commands in " + nanos + " ns, " + allocatedBytes + " bytes allocated";
    }
  }

  /** {@code heartbeat} is called while there is progress, or a wait that has its own deadline. */
  LoadGenerator(BenchPlan plan, Workload workload, Runnable heartbeat) {
    this.workload = workload;
    this.heartbeat = heartbeat;
    seed = plan.seed();
    long inFlight = workload.bytes() * workload.depth() * workload.allQueues();
    timeout = plan.timing().timeout().plusSeconds(inFlight / BYTES_PER_SECOND);
    resources.push(signals);
  }

  Duration timeout() {
    return timeout;
  }

  /** Closes {@code resource} with this, newest first. */
  void own(AutoCloseable resource) {
    resources.push(resource);
  }

  /**
   * Makes the threads and their queues.
   *
   * @param owner whose queues they are, for {@link #describe}
   * @param yields whether a long wait gives the core away
   * @param newPump from a seed for its data, and the histogram of its thread
   */
  void addQueues(String owner, boolean yields, BiFunction<Long, Histogram, Pump> newPump) {
    this.owner = owner;
    for (int thread = 0; thread < workload.threads(); thread++) {
      Histogram histogram = Measurement.newHistogram();
      latencies.add(histogram);
      for (int queue = 0; queue < workload.queues(); queue++) {
        pumps.add(newPump.apply(seed + pumps.size(), histogram));
        heartbeat.run();
      }
      List<Pump> own = pumps.subList(thread * workload.queues(), pumps.size());
      submitters.add(new Submitter(own, timeout, yields));
      own(submitters.get(thread));
    }
  }

  /** Gives each thread the next of the CPUs, if there are any. */
  void pin(List<Integer> cpus) {
    for (int thread = 0; thread < submitters.size() && !cpus.isEmpty(); thread++) {
      await(submitters.get(thread).pin(cpus.get(thread)));
    }
  }

  long longestBurst() {
    return pumps.get(0).longestBurst();
  }

  /** Prepares, times and verifies so many commands on each queue. */
  Burst burst(long commands) {
    return signals.pass(() -> runBurst(commands));
  }

  private Burst runBurst(long commands) {
    for (Pump pump : pumps) {
      pump.prepare(commands);
      heartbeat.run();
    }
    AtomicInteger gate = new AtomicInteger(submitters.size());
    List<Future<Submitter.Span>> running =
        submitters.stream().map(each -> each.run(commands, gate)).toList();
    List<Submitter.Span> spans = new ArrayList<>();
    Throwable failure = null;
    // All threads end before any failure is reported, which dumps their queues.
    for (Future<Submitter.Span> each : running) {
      try {
        spans.add(await(each));
      } catch (AssertionError | RuntimeException e) {
        // An unexpected exception may be the cause of another thread's failed check.
        failure = failure instanceof RuntimeException ? failure : e;
      }
    }
    if (failure != null) {
      return ExceptionUtils.rethrow(failure);
    }
    for (Pump pump : pumps) {
      pump.verify(commands, timeout);
      heartbeat.run();
    }
    long start = spans.stream().mapToLong(Submitter.Span::start).min().orElseThrow();
    long end = spans.stream().mapToLong(Submitter.Span::end).max().orElseThrow();
    long allocated = spans.stream().mapToLong(Submitter.Span::allocatedBytes).sum();
    return new Burst(commands * pumps.size(), Math.max(1, end - start), allocated);
  }

  /** The latencies since the last call. */
  Histogram takeLatencies() {
    Histogram all = Measurement.newHistogram();
    latencies.forEach(all::add);
    latencies.forEach(Histogram::reset);
    return all;
  }

  /** The process, and each queue with its command. */
  String describe() {
    String queues = pumps.stream().map(pump -> "\n  " + pump).collect(joining());
    return "pid " + ProcessHandle.current().pid() + ", " + owner + queues;
  }

  /** The state of the first queue that still waits for a completion, if any. */
  Optional<String> dump() {
    return pumps.stream()
        .flatMap(pump -> pump.dump().map(state -> pump + "\n" + state).stream())
        .findFirst();
  }

  /** The work ends by itself when it makes no progress. */
  private <T> T await(Future<T> work) {
    while (true) {
      try {
        return work.get(1, TimeUnit.SECONDS);
      } catch (TimeoutException stillRunning) {
        heartbeat.run();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("interrupted while measuring", e);
      } catch (ExecutionException e) {
        return ExceptionUtils.rethrow(e.getCause());
      }
    }
  }

  /** Closes everything, whatever fails. */
  @Override
  public void close() throws Exception {
    if (!resources.isEmpty()) {
      try (AutoCloseable last = resources.removeLast()) {
        close();
      }
    }
  }
}
