package org.zhpetest.suites.injection;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.injection.Works.errnoOf;
import static org.zhpetest.suites.internal.Checks.check;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Signals;
import org.zhpetest.harness.Signals.Effect;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.FarNode;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;

/** Signals that come while a call is in the driver. They need no debug kernel. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class SignalSuite {
  private static final int RESTARTS = 3;
  private static final Duration RESEND = Duration.ofMillis(100);
  private static final int DELAYS = 12;

  /** The calls that sleep until something happens. */
  enum Sleep {
    READ,
    POLL_OF_DEVICE,
    POLL_OF_POLL_DEVICE
  }

  @ZhpeTest(
      id = "signal-in-wait",
      rule =
          "A signal ends a blocking read or a poll: with EINTR if it is handled, but SA_RESTART"
              + " starts a read again. The files work afterwards, or are released with the"
              + " process.",
      sourced = "zhpe_core.c zhpe_read",
      needs = EXPENDABLE_KERNEL)
  void inWait(@Sweep Sleep call, @Sweep Effect signal, Rig rig) throws InterruptedException {
    Child child = rig.child();
    Signals signals = new Signals(rig, child);
    boolean restarts = call == Sleep.READ && signal == Effect.RESTARTING;
    rig.require(!restarts || signals.reachADriver(), "a kernel's driver, whose read can restart");
    Waiter waiter = new Waiter(child.rig());
    DeviceFile pollDevice = waiter.openPollDevice();
    DeviceFile polled = call == Sleep.POLL_OF_DEVICE ? waiter.client().file() : pollDevice;
    Runnable sleep =
        call == Sleep.READ
            ? waiter::takeResponse
            : () -> polled.poll(DeviceFile.POLLIN, rig.timeout().multipliedBy(2));
    OtherThread<Errno> sleeper = new OtherThread<>("the call", () -> errnoOf(sleep));

    for (int i = 0; i < (restarts ? RESTARTS : 1); i++) {
      signals.awaitSleep(sleeper::isDone);
      checkStillWaits(rig, sleeper);
      signals.send(signal);
    }
    if (signal == Effect.FATAL) {
      child.end(Child.End.KILL);
      return;
    } else if (restarts) {
      signals.awaitSleep(sleeper::isDone);
      checkStillWaits(rig, sleeper);
    }
    // One may have come just before the call slept, or started again.
    Deadline deadline = Deadline.after(rig.timeout());
    while (!sleeper.endsWithin(RESEND) && deadline.remainingNanos() > 0) {
      signals.send(restarts ? Effect.HANDLED : signal);
    }
    if (!sleeper.isDone()) {
      throw rig.timedOut("No signal ended the call", "in " + child);
    }

    assertThat(sleeper.result(rig)).as("the call's errno").isEqualTo(Errno.EINTR);
    waiter.queueResponse();
    waiter.takeResponse();
    waiter.checkPollDeviceFollowsCounters(pollDevice);
  }

  private static void checkStillWaits(Rig rig, OtherThread<Errno> call) {
    if (call.isDone()) {
      throw new AssertionError("Expected the call to go on waiting but got " + call.result(rig));
    }
  }

  /** The calls that wait for another node's answer. */
  enum Asking {
    UUID_IMPORT,
    UUID_FREE,
    CLOSE_OF_IMPORTER,
    CLOSE_OF_OWNER
  }

  @ZhpeTest(
      id = "signal-before-answer",
      rule =
          "A call that waits for another node's answer outlasts a signal, and then both nodes agree"
              + " on who imports what.",
      sourced = "zhpe_msg.c msg_wait_timeout",
      needs = EXPENDABLE_KERNEL)
  void beforeAnswer(@Sweep Asking call, @Sweep Effect signal, Rig rig) throws InterruptedException {
    FarNode far = FarNode.of(rig);
    Uuid other = far.newUuid();
    Request.UuidImport request = new Request.UuidImport(other, 0);
    // 12797ec uses freed memory when UUID_FREE drops the last import of a UUID.
    Client bystander = rig.own(new Client(rig));
    bystander.ok(request);
    Child child = rig.child();
    Signals signals = new Signals(rig, child);
    Client client = new Client(child.rig());
    Uuid own = client.init().uuid();
    if (call == Asking.CLOSE_OF_OWNER) {
      assertThat(far.importFrom(other, own).status()).isEqualTo(PeerMessage.OK);
    } else if (call != Asking.UUID_IMPORT) {
      client.ok(request);
    }
    Runnable action =
        switch (call) {
          case UUID_IMPORT -> () -> client.ok(request);
          case UUID_FREE -> () -> client.ok(new Request.UuidFree(other));
          default -> client::close;
        };

    far.hold();
    OtherThread<Errno> caller = new OtherThread<>("the call", () -> errnoOf(action));
    try {
      if (!Deadline.spinUntil(rig.timeout(), far::isKeepingTheDriverWaiting)) {
        throw rig.timedOut("No message came", "from " + child);
      }
      signals.send(signal);
      // Time for a driver that gives up at a signal to do so.
      boolean unused = caller.endsWithin(RESEND);
    } finally {
      far.release();
    }

    if (signal == Effect.FATAL) {
      child.end(Child.End.KILL);
    } else {
      assertThat(caller.result(rig)).as("the call's errno").isEqualTo(Errno.OK);
      if (call == Asking.UUID_IMPORT || call == Asking.UUID_FREE) {
        boolean imported = call == Asking.UUID_IMPORT;
        assertThat(List.of(Works.hasImported(client, other), far.records(own, other)))
            .as("whether this node and the other have the import")
            .containsOnly(imported);
        client.close();
      }
      new Client(child.rig()).close();
    }
    check(
        !far.records(own, other) && !far.records(other, own),
        "The other node was not told of the close");
    bystander.close();
    far.checkForgotten(other);
  }

  @ZhpeTest(
      id = "signal-in-open",
      rule =
          "An open that a signal interrupts gives EINTR or succeeds. It keeps no PASID, and the"
              + " next works.",
      sourced = "zhpe_core.c zhpe_bind_iommu",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void inOpen(@Sweep Effect signal, Rig rig) {
    Child child = rig.child();
    Signals signals = new Signals(rig, child);
    long pasid = pasidOf(child.rig());
    boolean isSteady = pasidOf(child.rig()) == pasid;
    long start = System.nanoTime();
    DeviceFile timed = child.rig().host().open();
    List<Duration> delays = delaysWithin(rig, start);
    timed.close();
    int interrupted = 0;
    for (Duration delay : delays) {
      if (signal == Effect.FATAL) {
        Child victim = rig.child();
        new Signals(rig, victim).sendDuringNext(DeviceCall.OPEN, delay, signal);
        interrupted += victim.endAfter(() -> victim.rig().host().open()) ? 1 : 0;
      } else {
        signals.sendDuringNext(DeviceCall.OPEN, delay, signal);
        Errno errno = errnoOf(() -> child.rig().host().open().close());
        check(errno.isOk() || errno.equals(Errno.EINTR), "Expected EINTR but got %s", errno);
        interrupted += errno.isOk() ? 0 : 1;
      }
    }
    rig.step(interrupted + " of " + delays.size() + " opens were ended by their signal");
    check(pasidOf(child.rig()) == pasid || !isSteady, "The usual PASID is no longer free");
    Works.checkDataMoves(child.rig(), new Client(child.rig()));
  }

  private static long pasidOf(Rig process) {
    try (Client client = new Client(process);
        Memory registers = QueueKind.XDM.allocate(client, 0).mapRegisters(client)) {
      return Register.XDM_PASID.read(registers);
    }
  }

  @ZhpeTest(
      id = "signal-in-close",
      rule = "A close that a signal interrupts still gives back all that the file held.",
      sourced = "zhpe_core.c zhpe_release",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void inClose(@Sweep Effect signal, Rig rig) {
    Set<List<Object>> usual = new HashSet<>();
    long start = 0;
    Child child = rig.child();
    for (int i = 0; i < 2; i++) {
      Client client = new Client(child.rig());
      usual.add(takeOneOfEach(child.rig(), client));
      start = System.nanoTime();
      client.close();
    }
    for (Duration delay : delaysWithin(rig, start)) {
      Child closer = signal == Effect.FATAL ? rig.child() : child;
      Client client = new Client(closer.rig());
      takeOneOfEach(closer.rig(), client);
      new Signals(rig, closer).sendDuringNext(DeviceCall.CLOSE, delay, signal);
      if (signal == Effect.FATAL) {
        closer.endAfter(client::close);
      } else {
        client.close();
      }
    }
    check(child.pinnedPages() == 0, "Pages are still pinned after close");
    List<Object> now = takeOneOfEach(child.rig(), new Client(child.rig()));
    check(
        usual.size() > 1 || usual.contains(now),
        "The usual queues and entries are no longer free\n  usually: %s\n  now:     %s",
        usual,
        now);
  }

  /** Returns which queues and ZMMU entries the client got. */
  private static List<Object> takeOneOfEach(Rig process, Client client) {
    int slice = QueueKind.demand(process.slices().get(0));
    Registration region =
        Registration.of(client, process.memory(PAGE_BYTES), Registration.EXPORTED);
    Response.RmrImport imported =
        client.ok(region.importFrom(new RawLoopback(process, client).uuid()));
    return List.of(
        QueueKind.XDM.allocate(client, slice).name(),
        QueueKind.RDM.allocate(client, slice).name(),
        region.rspZaddr() >>> region.pgPs(),
        imported.reqAddr() >>> imported.pgPs());
  }

  /**
   * Times spread over a call that began at {@code start} and has just returned. Each is about three
   * quarters of the one before, since much of that time may have gone on the way to the process.
   */
  private static List<Duration> delaysWithin(Rig rig, long start) {
    long nanos = System.nanoTime() - start;
    return IntStream.range(0, DELAYS)
        .mapToObj(
            i -> Duration.ofNanos((long) (nanos * Math.pow(0.75, i + rig.random().nextDouble()))))
        .toList();
  }
}
