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
import org.HdrHistogram.Histogram;
import org.zhpetest.core.target.Machine;
import org.zhpetest.core.target.Target;
import org.zhpetest.harness.vm.GuestNodes;

/** The device, queues, memory and threads of one workload. */
final class LoadGenerator implements AutoCloseable {
  /** Each second of extra patience covers this many bytes in flight. */
  private static final long BYTES_PER_SECOND = 16 << 20;

  private final Runnable beat;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final List<QueuePump> lanes = new ArrayList<>();
  private final List<Submitter> submitters = new ArrayList<>();
  private final List<Histogram> latencies = new ArrayList<>();
  private Duration timeout = Duration.ZERO;
  private String uuid = "";

  /** The commands of all queues that ran between two verifications, and what they took. */
  record Burst(long commands, long nanos, long allocatedBytes) {
    double perSecond() {
      return commands * 1e9 / nanos;
    }
  }

  /** {@code beat} is called while there is progress, or a wait that has its own deadline. */
  LoadGenerator(Runnable beat) {
    this.beat = beat;
  }

  /** Not the constructor, so that what it got before a failure is closed. */
  void setUp(BenchPlan plan, Target target, Machine machine, Workload workload) {
    timeout =
        plan.timing()
            .timeout()
            .plusSeconds(
                workload.bytes() * workload.depth() * workload.allQueues() / BYTES_PER_SECOND);
    boolean yields =
        (!target.hasRealKernel() || target instanceof GuestNodes) && plan.cpus().isEmpty();
    DeviceOwner self = new DeviceOwner(machine.host(), machine.lockableBytes());
    uuid = self.device().uuid().toString();
    try {
      FarSide far = FarSide.reach(plan, target, machine, self, resources::push);
      for (int thread = 0; thread < workload.threads(); thread++) {
        Histogram histogram = Measurement.newHistogram();
        latencies.add(histogram);
        for (int queue = 0; queue < workload.queues(); queue++) {
          lanes.add(
              new QueuePump(
                  workload,
                  self.commandQueue(workload.ringEntries(), workload.slice()),
                  RepeatedCommand.of(workload, self, far, plan.seed() + lanes.size(), timeout),
                  histogram));
          beat.run();
        }
        submitters.add(
            new Submitter(
                lanes.subList(thread * workload.queues(), lanes.size()), timeout, yields));
      }
    } finally {
      // It closes before the far side, whose close would take the imports away under it.
      resources.push(self);
      submitters.forEach(resources::push);
    }
  }

  /** Gives each thread the next of the CPUs, if there are any. */
  void pin(Affinity affinity, List<Integer> cpus) {
    for (int thread = 0; thread < submitters.size() && !cpus.isEmpty(); thread++) {
      await(submitters.get(thread).pin(affinity, cpus.get(thread)));
    }
  }

  long longestBurst() {
    return lanes.get(0).longestBurst();
  }

  /** Prepares, times and verifies so many commands on each queue. */
  Burst burst(long commands) {
    for (QueuePump lane : lanes) {
      lane.prepare(commands);
      beat.run();
    }
    AtomicInteger gate = new AtomicInteger(submitters.size());
    List<Future<Submitter.Span>> running =
        submitters.stream().map(each -> each.run(commands, gate)).toList();
    List<Submitter.Span> spans = new ArrayList<>();
    RuntimeException trouble = null;
    AssertionError finding = null;
    // All threads end before any failure is reported, which dumps their queues.
    for (Future<Submitter.Span> each : running) {
      try {
        spans.add(await(each));
      } catch (AssertionError e) {
        finding = e;
      } catch (RuntimeException e) {
        trouble = e;
      }
    }
    if (trouble != null) {
      throw trouble;
    } else if (finding != null) {
      throw finding;
    }
    for (QueuePump lane : lanes) {
      lane.verify(commands, timeout);
      beat.run();
    }
    long start = spans.stream().mapToLong(Submitter.Span::start).min().orElseThrow();
    long end = spans.stream().mapToLong(Submitter.Span::end).max().orElseThrow();
    return new Burst(
        commands * lanes.size(),
        Math.max(1, end - start),
        spans.stream().mapToLong(Submitter.Span::allocatedBytes).sum());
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
    return "pid "
        + ProcessHandle.current().pid()
        + ", UUID "
        + uuid
        + lanes.stream().map(lane -> "\n  " + lane).collect(joining());
  }

  /** The registers and rings of the first queue that still waits for a completion, if any. */
  Optional<String> dump() {
    return lanes.stream()
        .filter(lane -> lane.queue.outstanding() > 0)
        .findFirst()
        .map(lane -> lane + "\n" + lane.queue.dump());
  }

  /** The work ends by itself when it makes no progress. */
  private <T> T await(Future<T> work) {
    while (true) {
      try {
        return work.get(1, TimeUnit.SECONDS);
      } catch (TimeoutException stillRunning) {
        beat.run();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("interrupted while measuring", e);
      } catch (ExecutionException e) {
        if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw e.getCause() instanceof RuntimeException failure
            ? failure
            : new IllegalStateException(e);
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
