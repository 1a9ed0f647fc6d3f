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
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.core.target.Machine;
import org.zhpetest.core.target.Target;
import org.zhpetest.harness.peer.PeerRoute;
import org.zhpetest.harness.vm.GuestNodes;

/** The device, queues, memory and threads of one workload. */
final class LoadGenerator implements AutoCloseable {
  /** The timeout grows by a second for each so many bytes in flight. */
  private static final long BYTES_PER_SECOND = 16 << 20;

  private final Runnable heartbeat;
  private final BurstGate signals = new BurstGate();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final List<QueuePump> pumps = new ArrayList<>();
  private final List<Submitter> submitters = new ArrayList<>();
  private final List<Histogram> latencies = new ArrayList<>();
  private Duration timeout = Duration.ZERO;
  private String uuid = "";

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
  LoadGenerator(Runnable heartbeat) {
    this.heartbeat = heartbeat;
    resources.push(signals);
  }

  /** Not the constructor, so that what it got before a failure is closed. */
  void setUp(
      BenchPlan plan,
      Target target,
      Machine machine,
      @Nullable PeerRoute route,
      Workload workload) {
    long inFlight = workload.bytes() * workload.depth() * workload.allQueues();
    timeout = plan.timing().timeout().plusSeconds(inFlight / BYTES_PER_SECOND);
    boolean yields =
        (!target.hasRealKernel() || target instanceof GuestNodes) && plan.cpus().isEmpty();
    DeviceOwner self = new DeviceOwner(machine.host(), machine.lockableBytes());
    uuid = self.device().uuid().toString();
    try {
      FarSide far = FarSide.reach(plan, target, machine, self, route, resources::push);
      for (int thread = 0; thread < workload.threads(); thread++) {
        Histogram histogram = Measurement.newHistogram();
        latencies.add(histogram);
        for (int queue = 0; queue < workload.queues(); queue++) {
          XdmQueue ring = self.commandQueue(workload.ringEntries(), workload.slice());
          RepeatedCommand command =
              RepeatedCommand.of(workload, self, far, plan.seed() + pumps.size(), timeout);
          pumps.add(new QueuePump(workload, ring, command, histogram));
          heartbeat.run();
        }
        List<QueuePump> own = pumps.subList(thread * workload.queues(), pumps.size());
        submitters.add(new Submitter(own, timeout, yields));
      }
    } finally {
      // It closes before the far side, whose close would take the imports away under it.
      resources.push(self);
      submitters.forEach(resources::push);
    }
  }

  /** Gives each thread the next of the CPUs, if there are any. */
  void pin(List<Integer> cpus) {
    for (int thread = 0; thread < submitters.size() && !cpus.isEmpty(); thread++) {
      await(submitters.get(thread).pin(cpus.get(thread)));
    }
  }

  long longestBurst() {
    return pumps.get(0).repeated.longestBurst();
  }

  /** Prepares, times and verifies so many commands on each queue. */
  Burst burst(long commands) {
    return signals.pass(() -> runBurst(commands));
  }

  private Burst runBurst(long commands) {
    for (QueuePump pump : pumps) {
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
    for (QueuePump pump : pumps) {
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
    return "pid " + ProcessHandle.current().pid() + ", UUID " + uuid + queues;
  }

  /** The registers and rings of the first queue that still waits for a completion, if any. */
  Optional<String> dump() {
    return pumps.stream()
        .filter(pump -> pump.queue.outstanding() > 0)
        .findFirst()
        .map(pump -> pump + "\n" + pump.queue.dump());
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
