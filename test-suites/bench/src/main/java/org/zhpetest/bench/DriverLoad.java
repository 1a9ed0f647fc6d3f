package org.zhpetest.bench;

import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.target.Machine;
import org.zhpetest.core.target.Target;
import org.zhpetest.harness.peer.PeerRoute;
import org.zhpetest.harness.vm.GuestNodes;

/** Commands on the queues of the zhpe driver. */
record DriverLoad(BenchPlan plan, Target target, Machine machine, @Nullable PeerRoute route)
    implements Load {
  @Override
  public Conditions conditions() {
    return Conditions.of(plan, target, machine);
  }

  @Override
  public void checkAccess() {
    try {
      machine.host().open().close();
    } catch (ErrnoException e) {
      throw new NoTargetException("cannot use " + target.description() + ": " + e.getMessage());
    }
  }

  @Override
  public void setUp(LoadGenerator generator, Workload workload) {
    boolean yields =
        (!target.hasRealKernel() || target instanceof GuestNodes) && plan.cpus().isEmpty();
    DeviceOwner self = new DeviceOwner(machine.host(), machine.lockableBytes());
    FarSide far;
    try {
      far = FarSide.reach(plan, target, machine, self, route, generator::own);
    } finally {
      // It closes before the far side, whose close would take the imports away under it.
      generator.own(self);
    }
    generator.addQueues(
        "UUID " + self.device().uuid(),
        yields,
        (seed, latencies) -> {
          XdmQueue ring = self.commandQueue(workload.ringEntries(), workload.slice());
          RepeatedCommand command =
              RepeatedCommand.of(workload, self, far, seed, generator.timeout());
          return new QueuePump(workload, ring, command, latencies);
        });
  }
}
