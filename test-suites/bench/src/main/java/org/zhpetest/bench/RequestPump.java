package org.zhpetest.bench;

import java.time.Duration;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.verbs.PreparedRequest;
import org.zhpetest.rdma.verbs.SendRequest;

/**
 * The pump of an RC queue pair. Every request is signalled, and they complete in the order of their
 * posting. One at a time is timed: at depth 1 that is every one.
 */
final class RequestPump implements Pump {
  private static final long NONE = -1;

  private final RepeatedRequest repeated;
  private final PreparedRequest request;
  private final Histogram latencies;
  private final int depth;
  private final int window;
  private long total;
  private long posted;
  private long completed;
  private long timed = NONE;
  private long timedSince;

  RequestPump(Workload workload, Endpoint sender, RepeatedRequest repeated, Histogram latencies) {
    this.repeated = repeated;
    this.latencies = latencies;
    depth = workload.depth();
    window = Math.max(1, workload.window());
    SendRequest each = workload.fence() ? repeated.request().fenced() : repeated.request();
    request = PreparedRequest.of(sender.qp(), sender.sendCq(), each, window);
  }

  @Override
  public long longestBurst() {
    return repeated.longestBurst();
  }

  @Override
  public void prepare(long commands) {
    repeated.reset().accept(commands);
    total = commands;
    posted = 0;
    completed = 0;
  }

  @Override
  public int pump() {
    int taken = completed < posted ? take() : 0;
    for (int count = nextList(); count > 0; count = nextList()) {
      if (timed == NONE) {
        timed = posted + count - 1;
        timedSince = System.nanoTime();
      }
      request.post(count);
      posted += count;
    }
    return taken;
  }

  /** How many may be posted with the next call. */
  private int nextList() {
    long count = Math.min(window, total - posted);
    return posted - completed + count <= depth ? (int) count : 0;
  }

  /** After a failed request the queue pair does no more work, so that ends the burst. */
  private int take() {
    int taken = request.poll();
    if (timed != NONE && timed < completed + taken) {
      latencies.recordValue(Math.min(System.nanoTime() - timedSince, LONGEST_LATENCY_NANOS));
      timed = NONE;
    }
    for (int i = 0; i < taken; i++, completed++) {
      if (completed == posted) {
        throw surplus(i);
      } else if (!request.succeeded(i)) {
        throw new AssertionError(
            "Request %s of %s failed: %s".formatted(completed + 1, total, request.completion(i)));
      }
    }
    return taken;
  }

  @Override
  public void verify(long commands, Duration timeout) {
    if (request.poll() > 0) {
      throw surplus(0);
    }
    repeated.verify().accept(commands);
  }

  private AssertionError surplus(int index) {
    return new AssertionError(
        "More completions came than the %s requests that were posted: %s"
            .formatted(posted, request.completion(index)));
  }

  @Override
  public Optional<String> dump() {
    return completed == posted
        ? Optional.empty()
        : Optional.of(posted + " posted, " + completed + " completed");
  }

  @Override
  public String toString() {
    return request.toString();
  }
}
