package org.zhpetest.suites.queues;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.QueueKind;

/** The count of a slice's queues, which every way of taking and giving back one must keep right. */
@Tag("queues")
@ZhpeSuite("queues")
final class CountSuite {
  private static final int BY_NUMBER = 20;

  @ZhpeTest(
      id = "exhaust-after-specific",
      rule =
          "A slice has 255 receive queues, however many were asked for by number, refused, freed or"
              + " left to a close.",
      sourced = "zhpe_queue.c alloc_rqspecific")
  void afterSpecific(Rig rig, Child child, Client client) {
    int slice = rig.slices().get(rig.random().nextInt(rig.slices().size()));
    IntFunction<Request.RqAllocSpecific> number =
        queue -> new Request.RqAllocSpecific(2, queue * Hardware.SLICES + slice);
    Client other = new Client(child.rig());
    Set<Integer> held = new HashSet<>();
    for (int queue = 1; queue <= BY_NUMBER; queue++) {
      // These fill the first vectors, which RQALLOC must then pass over.
      held.add(client.ok(number.apply(queue)).info().queue());
      assertThat(other.call(number.apply(queue))).hasStatus(Errno.EADDRINUSE);
    }
    for (int queue = Hardware.QUEUES_PER_SLICE - 3; queue < Hardware.QUEUES_PER_SLICE; queue++) {
      Request.RqFree free = new Request.RqFree(client.ok(number.apply(queue)).info());
      client.ok(free);
      other.ok(number.apply(queue));
      assertThat(client.call(free)).hasStatus(Errno.EINVAL);
    }
    assertThat(client.call(new Request.RqAlloc(1, QueueKind.demand(slice))))
        .hasStatus(Errno.EINVAL);
    child.end(Child.End.EXIT);

    List<QueueKind.Allocated> rest = QueueKind.RDM.allocateAll(client, QueueKind.demand(slice));

    for (QueueKind.Allocated queue : rest) {
      check(
          queue.slice() == slice && queue.queue() != 0 && held.add(queue.queue()),
          "RQALLOC gave %s, which was not to be had",
          queue.name());
    }
    assertThat(held.size())
        .as("receive queues of the slice")
        .isEqualTo(Hardware.QUEUES_PER_SLICE - 1);
  }
}
