package org.zhpetest.suites.races;

import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Status;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.InterruptCounters;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Release;
import org.zhpetest.suites.races.Contest.By;

/** The receive queues of one interrupt vector, against its interrupt and its poll device. */
@Tag("races")
@ZhpeSuite("races")
final class InterruptRaceSuite {
  /** It and the next few share a vector, which is not that of the driver's own queue. */
  private static final int FIRST_QUEUE = 200;

  /** A queue that is freed just after its message has come may or may not interrupt. */
  private static final Duration TIME_TO_FIRE = Duration.ofSeconds(1);

  /** What happens on the vector while a message interrupts. */
  enum Change {
    FREE_RECEIVER,
    FREE_NEIGHBOUR,
    NEW_NEIGHBOUR
  }

  static Request.RqAllocSpecific queueAt(int place, Contest contest) {
    return new Request.RqAllocSpecific(2, (FIRST_QUEUE + place) * Hw.SLICES + contest.slice);
  }

  private static RacingCall frees(Racer racer, Response.RqInfo queue) {
    return Act.frees(racer, "RQFREE", new Request.RqFree(queue));
  }

  @ZhpeTest(
      id = "interrupt",
      rule = "The queues of a vector can come and go while it interrupts.",
      sourced = "zhpe_intr.c zhpe_intr_handler",
      needs = {LOOPBACK, Need.QUEUES_SURVIVE_ERRORS, EXPENDABLE_KERNEL})
  void interrupt(@Sweep Change against, Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        () -> {
          // This one keeps a handler on the vector, which wakes the poll.
          Response.RqInfo lasting = racer.ok(queueAt(0, contest)).info();
          Response.RqInfo receiver = racer.ok(queueAt(1, contest)).info();
          RacingCall other =
              switch (against) {
                case FREE_RECEIVER -> racer.sends("RQFREE", new Request.RqFree(receiver));
                case FREE_NEIGHBOUR -> frees(racer, racer.ok(queueAt(2, contest)).info());
                case NEW_NEIGHBOUR -> Act.allocate(racer, QueueKind.RDM, queueAt(2, contest));
              };
          for (Response.RqInfo queue : List.of(receiver, lasting)) {
            other.tidy("RQFREE", () -> racer.status(new Request.RqFree(queue)));
          }
          return new Race(interrupts(racer, receiver), other);
        });
  }

  /** Sends a message to a queue that is not mapped, and waits for its interrupt. */
  private static RacingCall interrupts(Racer racer, Response.RqInfo queue) {
    Client client = racer.client();
    try (Memory registers = client.file().mmap(queue.qcm().off(), queue.qcm().size())) {
      registers.putLongVolatile(Register.RDM_STOP.offset(), 0);
      Register.RDM_STOP.assertHolds(registers, 0);
    }
    InterruptCounters counters = InterruptCounters.map(client.file(), client.init());
    try (Memory triggered = counters.triggeredPage();
        Memory handled = counters.handledPage()) {
      counters.setHandled(queue.irqVector(), counters.triggered(queue.irqVector()));
    }
    DeviceFile poll = racer.rig.host().openPoll(queue.irqVector());
    Command message = new Command().enqueue(client.gcid(), queue.rspctxid(), new byte[0]);
    // The first command allocates the queue.
    racer.run(new Command().nop());
    Supplier<String> send =
        () -> {
          if (racer.run(message).status() != Status.SUCCESS) {
            return "is refused";
          }
          poll.poll(DeviceFile.POLLIN, TIME_TO_FIRE);
          return "is taken";
        };
    return new RacingCall("a message", send).tidy("close", () -> RacingCall.statusOf(poll::close));
  }

  @ZhpeTest(
      id = "vector-shared",
      rule = "Two processes can add and remove queues on one vector at once.",
      sourced = "zhpe_intr.c zhpe_register_rdm_interrupt",
      needs = EXPENDABLE_KERNEL)
  void vectorShared(Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    Racer rival = contest.rival(By.PROCESS);
    contest.run(
        () -> {
          Response.RqInfo old = rival.ok(queueAt(0, contest)).info();
          int vector = old.irqVector();
          return new Race(
              frees(rival, old),
              Act.allocate(racer, QueueKind.RDM, queueAt(1, contest))
                  .check(
                      "open of the poll device",
                      () -> RacingCall.statusOf(() -> rig.host().openPoll(vector).close())));
        });
  }

  @ZhpeTest(
      id = "open-poll-free",
      rule = "A poll device whose last queue is freed meanwhile opens, or gives ENXIO.",
      sourced = "zhpe_intr.c zhpe_poll_open",
      needs = EXPENDABLE_KERNEL)
  void openPollAgainstFree(Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        () -> {
          Response.RqInfo queue = racer.ok(queueAt(0, contest)).info();
          return new Race(Act.opensPoll(racer, queue.irqVector()), frees(racer, queue));
        });
  }

  @ZhpeTest(
      id = "poll",
      rule = "A poll device can be polled while its queue is freed, or the device closed.",
      sourced = "zhpe_intr.c zhpe_poll_poll",
      needs = EXPENDABLE_KERNEL)
  void poll(@Sweep Release against, Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        () -> {
          Response.RqInfo queue = racer.ok(queueAt(0, contest)).info();
          DeviceFile poll = rig.host().openPoll(queue.irqVector());
          // Whether it is readable depends on the vector's past.
          return new Race(
              RacingCall.of("poll", () -> poll.poll(DeviceFile.POLLIN, Duration.ZERO))
                  .tidy("close", () -> RacingCall.statusOf(poll::close)),
              against == Release.FREE ? frees(racer, queue) : racer.closes());
        });
  }
}
