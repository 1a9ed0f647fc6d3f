package org.zhpetest.suites.injection;

import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Message;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.InterruptCounters;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.RawQueue;

/** Failed steps of the requests for queues. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class FailingQueueSuite {
  private static final int LARGE_RING = 1 << 12;

  @ZhpeTest(
      id = "xqalloc",
      rule = "An XQALLOC that lacks memory keeps no queue and no offset, and can be sent again.",
      sourced = "zhpe_queue.c zhpe_req_XQALLOC",
      needs = EXPENDABLE_KERNEL)
  void commandQueue(@Sweep boolean large, Rig rig) {
    Pool pool = new Pool(rig, QueueKind.XDM);
    Request.XqAlloc request = new Request.XqAlloc(large ? LARGE_RING : 2, pool.mask);
    pool.sweep(
        !large,
        call -> {
          try (XdmQueue queue = pool.allocate(call, () -> new XdmQueue(pool.raw(), request))) {
            gave(call, QueueKind.XDM.describe(new Response.XqAlloc(queue.info())));
            RawQueue.succeed(rig, queue, new Command().nop());
          }
        });
  }

  /** The ways to ask for a receive queue. */
  enum Asked {
    SMALL,
    LARGE,
    SPECIFIC
  }

  @ZhpeTest(
      id = "rqalloc",
      rule = "An RQALLOC that lacks memory keeps no queue and no offset, and can be sent again.",
      sourced = "zhpe_queue.c zhpe_req_RQALLOC",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void receiveQueue(@Sweep Asked shape, Rig rig) {
    Pool pool = new Pool(rig, QueueKind.RDM);
    XdmQueue sender = rig.own(new XdmQueue(pool.bystander.raw(), new Request.XqAlloc(2, 0)));
    Request<Response.RqAlloc> request =
        switch (shape) {
          case SMALL -> new Request.RqAlloc(2, pool.mask);
          case LARGE -> new Request.RqAlloc(LARGE_RING, pool.mask);
          case SPECIFIC -> new Request.RqAllocSpecific(2, pool.freeContext());
        };
    InterruptCounters counters = InterruptCounters.map(pool.client.file(), pool.client.init());
    pool.sweep(
        shape == Asked.SMALL,
        call -> {
          try (RdmQueue queue = pool.allocate(call, () -> new RdmQueue(pool.raw(), request));
              DeviceFile interrupts = pool.child.rig().host().openPoll(queue.info().irqVector())) {
            gave(call, QueueKind.RDM.describe(new Response.RqAlloc(queue.info())));
            int vector = queue.info().irqVector();
            counters.setHandled(vector, counters.triggered(vector));
            Command message =
                new Command().enqueue(pool.client.gcid(), queue.context(), new byte[1]);
            RawQueue.succeed(rig, sender, message);
            if (interrupts.poll(DeviceFile.POLLIN, rig.timeout()) == 0
                || !queue.poll(new Message(), rig.timeout())) {
              throw rig.timedOut("No message and interrupt came", "for " + queue);
            }
          }
        });
  }

  @ZhpeTest(
      id = "queue-free",
      rule = "An XQFREE or RQFREE that lacks memory leaves the queue, and can be sent again.",
      sourced = "zhpe_queue.c zhpe_req_XQFREE",
      needs = EXPENDABLE_KERNEL)
  void free(@Sweep QueueKind kind, Rig rig) {
    Pool pool = new Pool(rig, kind);
    pool.sweep(
        false,
        call -> {
          Allocated queue = kind.allocate(pool.client, pool.mask);
          gave(call, queue);
          call.request(pool.child, pool.client, queue.free());
        });
  }

  private static void gave(FailingCall call, Allocated queue) {
    call.gave("queue", queue.name());
    call.gave("mmap offset", queue.areas().stream().map(QueueKind.Area::offset).toList());
  }

  /** The queues of one kind on the first slice, the process under test, and another. */
  private static final class Pool {
    final Rig rig;
    final StepSweep steps;
    final QueueKind kind;
    final int mask;
    final Child child;
    final Client client;
    final Client bystander;

    Pool(Rig rig, QueueKind kind) {
      this.rig = rig;
      steps = new StepSweep(rig);
      this.kind = kind;
      mask = QueueKind.demand(rig.slices().get(0));
      child = rig.child();
      client = new Client(child.rig());
      bystander = new Client(rig);
    }

    RawDriver raw() {
      return client.raw();
    }

    /** Only using the slice up shows that its count of queues has gone wrong. */
    void sweep(boolean countingQueues, Consumer<FailingCall> trial) {
      int before = countingQueues ? countFree() : 0;
      steps.run(Steps.ALL, trial);
      int after = countingQueues ? countFree() : 0;
      check(
          after == before, "After the failures, a slice has %d free queues, not %d", after, before);
    }

    private int countFree() {
      Child counter = rig.child();
      int count = kind.allocateAll(new Client(counter.rig()), mask).size();
      counter.end(Child.End.EXIT);
      return count;
    }

    int freeContext() {
      Response.RqInfo queue = client.ok(new Request.RqAlloc(2, mask)).info();
      client.ok(new Request.RqFree(queue));
      return queue.rspctxid();
    }

    <T> T allocate(FailingCall call, Supplier<T> request) {
      return call.make(child, DeviceCall.WRITE, request, this::checkOwnsNone);
    }

    /** The next queue is, as a rule, the one that the failed request had taken. */
    private void checkOwnsNone() {
      Allocated next = kind.allocate(bystander, mask);
      Errno status = client.call(next.free()).status();
      check(
          status.equals(Errno.EINVAL),
          "The process still owns the queue, which another has now: its free gave %s",
          status);
      bystander.ok(next.free());
    }
  }
}
