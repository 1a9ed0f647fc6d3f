package org.zhpetest.bench;

import java.time.Duration;
import java.util.Optional;
import org.opentest4j.TestAbortedException;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.target.HostTarget;
import org.zhpetest.core.target.Machine;
import org.zhpetest.core.target.Target;
import org.zhpetest.harness.Capabilities;
import org.zhpetest.harness.TestScope;
import org.zhpetest.harness.guard.KernelGuard;
import org.zhpetest.harness.guard.KernelState;
import org.zhpetest.harness.trace.Trace;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.PlacedAdapter;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.QpCapacity;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.QueuePair;

/** Work requests between RC queue pairs of one port of an adapter. */
final class AdapterLoad implements Load {
  /** A burst of SENDs has no more than this, unless the depth is greater. */
  private static final int RECEIVES = 4096;

  private static final int RECEIVES_OF_ALL_QUEUES = 1 << 18;
  private static final int PSNS = 1 << 24;

  /** The run watches the kernel itself, so a rig's machine must not take lines from its log. */
  private final Target unwatched = new HostTarget(false);

  private final Capabilities capabilities = Capabilities.withoutDriver(unwatched);
  private final BenchPlan plan;

  AdapterLoad(BenchPlan plan) {
    this.plan = plan;
  }

  @Override
  public Conditions conditions() {
    TestScope scope = newScope(plan.timing().timeout());
    try {
      return Conditions.of(plan, PlacedAdapter.open(scope.newRig()));
    } catch (ErrnoException | IllegalStateException e) {
      throw new NoTargetException("cannot use the adapter: " + e.getMessage());
    } finally {
      scope.release();
    }
  }

  @Override
  public void setUp(LoadGenerator generator, Workload workload) {
    TestScope scope = newScope(generator.timeout());
    generator.own(scope::releaseOrThrow);
    try {
      Adapter adapter = PlacedAdapter.open(scope.newRig());
      checkLimits(adapter, workload);
      generator.addQueues(
          adapter.context().name() + "/" + adapter.portNumber(),
          PlacedAdapter.isSoftware(adapter) && plan.cpus().isEmpty(),
          (seed, latencies) -> {
            Connection connection = connect(adapter, workload);
            RepeatedRequest repeated = RepeatedRequest.of(workload, connection, seed);
            return new RequestPump(workload, connection.requester(), repeated, latencies);
          });
    } catch (TestAbortedException e) {
      throw new UnmetNeed(String.valueOf(e.getMessage()).replaceFirst("^needs ", ""));
    }
  }

  TestScope newScope(Duration timeout) {
    Machine machine = unwatched.start(plan.seed());
    return new TestScope(
        new TestScope.Setup(unwatched, capabilities, timeout, Optional.empty(), false),
        Optional.empty(),
        machine,
        new KernelGuard(machine, new KernelState(0)),
        plan.seed(),
        new Trace());
  }

  private static void checkLimits(Adapter adapter, Workload workload) {
    adapter.require(Feature.RC);
    if (RcOperation.named(workload.op()).isAtomic()) {
      adapter.require(Feature.ATOMICS);
    }
    long longest = adapter.port().maxMessageBytes();
    if (Long.compareUnsigned(workload.bytes(), longest) > 0) {
      throw new UnmetNeed("messages longer than this port's " + longest + " bytes");
    } else if (workload.depth() > longestQueue(adapter)) {
      throw new UnmetNeed("queues longer than this adapter's " + longestQueue(adapter));
    }
    DeviceOwner.requireMemory(2 * workload.bytes() * workload.allQueues());
  }

  private static int longestQueue(Adapter adapter) {
    return Math.min(adapter.device().maxQpRequests(), adapter.device().maxCqEntries());
  }

  static Connection connect(Adapter adapter, Workload workload) {
    int share = Math.min(RECEIVES, RECEIVES_OF_ALL_QUEUES / workload.allQueues());
    int burst = Math.max(workload.depth(), Math.min(share, longestQueue(adapter) / 2));
    int receives = RcOperation.named(workload.op()) == RcOperation.SEND ? burst : 1;
    return endpoint(adapter, workload.depth(), 1).connect(endpoint(adapter, 1, receives));
  }

  private static Endpoint endpoint(Adapter adapter, int sends, int receives) {
    try {
      CompletionQueue sendCq = adapter.cq(sends);
      CompletionQueue receiveCq = adapter.cq(receives);
      QpCapacity capacity = new QpCapacity(sends, receives, 1, 1, 0);
      QueuePair qp = adapter.qp(QpType.RC, sendCq, receiveCq, null, capacity);
      return new Endpoint(adapter, qp, sendCq, receiveCq, adapter.rig().random().nextInt(PSNS));
    } catch (ErrnoException e) {
      // By ibv_query_device(3), a device need not grant all that it gives as its limits.
      boolean tooLong = e.errno().equals(Errno.EINVAL) && sends > longestQueue(adapter) / 8;
      if (tooLong || e.errno().equals(Errno.ENOMEM)) {
        throw new UnmetNeed("more or longer queues than the adapter grants: " + e.getMessage());
      }
      throw e;
    }
  }
}
