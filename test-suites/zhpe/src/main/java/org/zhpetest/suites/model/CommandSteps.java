package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.suites.common.AtomicUpdate;
import org.zhpetest.suites.internal.reference.Imported;
import org.zhpetest.suites.internal.reference.ReferenceMemory;
import org.zhpetest.suites.internal.reference.Registered;

/** Plays commands. Each changes the reference's memory at once, and is checked as it completes. */
final class CommandSteps {
  static final int MOST_TIMES = 300;

  /** Linux never maps the lowest pages. */
  private static final long UNMAPPED = 0x100;

  private final Player stage;

  /** A command's remote side, and what will come of it. */
  private record Target(
      TrackedQueue lane, Imported.Reach reach, long address, Registered region, Step.Far far) {
    boolean isGranted() {
      return reach == Imported.Reach.GRANTED;
    }

    /** The bytes that lie within the region. */
    ReferenceMemory.Range range() {
      int from = Math.max(0, far.at());
      return region.range(from, Math.min(region.length(), far.at() + far.length()) - from);
    }
  }

  CommandSteps(Player stage) {
    this.stage = stage;
  }

  void nop(Step.Nop step) {
    TrackedQueue lane = lane(step.how());
    stage.flight.admit(lane, step.how());
    submit(lane, step.how(), new Command().nop(), TrackedQueue.succeeds());
  }

  void put(Step.Put step) {
    Target target = target(step.how(), step.far(), true);
    Registered local = local(target, step.region(), step.offset(), Access.PUT);
    ReferenceMemory.Range source = local.range(step.offset(), step.far().length());
    Command command =
        new Command().put(address(local) + step.offset(), target.address, source.length());
    if (!target.isGranted()) {
      doom(target, step.how(), command, target::range);
      return;
    }
    copy(
        target,
        step.how(),
        command,
        new InFlight.Touch(source, false, false),
        new InFlight.Touch(target.range(), true, true));
  }

  void get(Step.Get step) {
    Target target = target(step.how(), step.far(), false);
    Registered local = local(target, step.region(), step.offset(), Access.GET);
    ReferenceMemory.Range into = local.range(step.offset(), step.far().length());
    Command command =
        new Command().get(target.address, address(local) + step.offset(), into.length());
    if (!target.isGranted()) {
      doom(target, step.how(), command, () -> into);
      return;
    }
    copy(
        target,
        step.how(),
        command,
        new InFlight.Touch(target.range(), false, true),
        new InFlight.Touch(into, true, false));
  }

  private void copy(
      Target target, Step.How how, Command command, InFlight.Touch from, InFlight.Touch to) {
    Unplayable.unless(!from.racesWith(to), "a source apart from its target");
    stage.flight.admit(target.lane, how, from, to);
    to.range().write(from.range().read());
    submit(target.lane, how, command, TrackedQueue.succeeds());
  }

  void putImmediate(Step.PutImmediate step) {
    Target target = immediateTarget(step.how(), step.far(), true);
    byte[] data = Checks.noise(step.data(), step.far().length());
    Command command = new Command().putImmediate(target.address, data);
    if (!target.isGranted()) {
      doom(target, step.how(), command, target::range);
      return;
    }
    stage.flight.admit(target.lane, step.how(), new InFlight.Touch(target.range(), true, true));
    target.range().write(data);
    submit(target.lane, step.how(), command, TrackedQueue.succeeds());
  }

  void getImmediate(Step.GetImmediate step) {
    Target target = immediateTarget(step.how(), step.far(), false);
    Command command = new Command().getImmediate(target.address, step.far().length());
    if (!target.isGranted()) {
      doom(target, step.how(), command, () -> target.region.range(0, 0));
      return;
    }
    stage.flight.admit(target.lane, step.how(), new InFlight.Touch(target.range(), false, true));
    byte[] expected = target.range().read();
    submit(
        target.lane,
        step.how(),
        command,
        TrackedQueue.succeeds()
            .andThen(
                done -> Checks.checkBytes(expected, done.data(expected.length), "the completion")));
  }

  void atomic(Step.Atomic step) {
    int bytes = step.far().length();
    Unplayable.unless(
        step.op().isAtomic() && (bytes == 4 || bytes == 8), "an atomic of 4 or 8 bytes");
    Width width = bytes == 4 ? Width.BITS_32 : Width.BITS_64;
    Target target = target(step.how(), step.far(), true);
    Unplayable.unless(
        (target.region.request().vaddr() + step.far().at()) % bytes == 0, "an aligned word");
    boolean cas = step.op() == Operation.CAS;
    long compared =
        cas && target.isGranted() ? Contention.valueOf(target.range()) ^ step.miss() : 0;
    AtomicUpdate update = new AtomicUpdate(step.op(), width, step.operand(), compared);
    Command command =
        cas
            ? new Command().compareAndSwap(width, target.address, compared, step.operand())
            : new Command().atomic(step.op(), width, target.address, step.operand());
    if (step.fetch()) {
      command.fetching();
    }
    if (!target.isGranted()) {
      doom(target, step.how(), command, target::range);
      return;
    }
    Contention contention =
        stage.flight.admitAtomic(target.lane, step.how(), target.range(), update);
    for (int i = 0; i < step.how().times(); i++) {
      contention.add(update);
    }
    submit(
        target.lane,
        step.how(),
        command,
        step.fetch()
            ? TrackedQueue.succeeds()
                .andThen(done -> contention.returned(update, done.value(width)))
            : TrackedQueue.succeeds());
  }

  void malformed(Step.Malformed step) {
    Target target = target(step.how(), step.far(), step.fault() != Step.Fault.GET_TARGET);
    Unplayable.unless(target.isGranted(), "a target that could be reached");
    boolean local = step.fault() == Step.Fault.PUT_SOURCE || step.fault() == Step.Fault.GET_TARGET;
    Unplayable.unless(!local || stage.setting.iommu(), "an IOMMU, to refuse an address");
    long address = target.address;
    Command command =
        switch (step.fault()) {
          case OPCODE -> new Command().getImmediate(address, 8).word(0, 0x7f | 8L << 32);
          case IMMEDIATE_LENGTH ->
              new Command()
                  .getImmediate(address, 8)
                  .word(0, Operation.PUT_IMM.opcode() | 33L << 32);
          case ATOMIC_SIZE ->
              new Command().getImmediate(address, 8).word(0, Operation.SWAP.opcode() | 0x0eL << 32);
          case PUT_SOURCE -> new Command().put(UNMAPPED, address, step.far().length());
          case GET_TARGET -> new Command().get(address, UNMAPPED, step.far().length());
        };
    stage.flight.admit(target.lane, step.how());
    submit(target.lane, step.how(), command, TrackedQueue.fails());
  }

  void send(Step.Send step) {
    Step.How how = step.how();
    TrackedQueue lane = lane(how);
    TrackedInbox inbox = stage.inboxes.get(step.inbox());
    Unplayable.unless(
        inbox.isLive() || stage.queues.inboxAt(inbox.rdm.context()).isEmpty(),
        "an inbox that has not been given out again");
    // Which messages a full ring refuses is chance, but not how many.
    boolean alone = !inbox.hasRoomFor(how.times());
    if (alone) {
      stage.flight.settle();
    }
    stage.flight.admit(lane, how);
    inbox.expect(how.times(), stage.flight);
    for (int i = 0; i < how.times(); i++) {
      byte[] payload = Checks.noise(step.data() + i, Command.PAYLOAD_BYTES);
      lane.submit(
          new Command().enqueue(inbox.actor.gcid(), inbox.rdm.context(), payload),
          how.via(),
          how.fence(),
          inbox.onItsWay(lane, how, payload));
    }
    announce(lane, how);
    if (alone) {
      stage.flight.settle();
    }
  }

  void ping(Step.Ping step) {
    Step.How how = step.how();
    lane(how);
    TrackedInbox inbox = stage.idleInbox(step.inbox());
    Step.How once = new Step.How(how.queue(), how.via(), how.fence(), 1);
    for (int i = 0; i < how.times(); i++) {
      send(new Step.Send(once, step.inbox(), step.data() + i));
      stage.flight.settle();
      inbox.receive(Integer.MAX_VALUE);
    }
  }

  /** Submits a command that must fail. If it is cut short, {@code spoilt} may hold anything. */
  private void doom(
      Target target, Step.How how, Command command, Supplier<ReferenceMemory.Range> spoilt) {
    boolean cutShort = target.reach == Imported.Reach.CUT_SHORT;
    if (cutShort) {
      stage.flight.settle();
      spoilt.get().forget();
    }
    stage.flight.admit(target.lane, how);
    submit(target.lane, how, command, TrackedQueue.fails());
    if (cutShort || target.reach == Imported.Reach.STALE) {
      stage.flight.settle();
    }
  }

  private static void submit(
      TrackedQueue lane, Step.How how, Command command, Consumer<Completion> check) {
    for (int i = 0; i < how.times(); i++) {
      lane.submit(command, how.via(), how.fence(), check);
    }
    announce(lane, how);
  }

  private static void announce(TrackedQueue lane, Step.How how) {
    if (how.via() == Step.Via.RING) {
      lane.moveTail();
    }
  }

  private TrackedQueue lane(Step.How how) {
    TrackedQueue lane = stage.lanes.get(how.queue());
    Unplayable.unless(lane.isLive(), "a queue that has not been freed");
    Unplayable.unless(how.times() >= 1 && how.times() <= MOST_TIMES, "times from 1 to 300");
    return lane;
  }

  private Target immediateTarget(Step.How how, Step.Far far, boolean writes) {
    Unplayable.unless(
        far.length() <= Command.MAX_IMMEDIATE_BYTES, "an immediate of up to 32 bytes");
    return target(how, far, writes);
  }

  private Target target(Step.How how, Step.Far far, boolean writes) {
    TrackedQueue lane = lane(how);
    Imported imported = stage.imports.get(far.remote());
    Unplayable.unless(imported.file().equals(lane.actor.expected), "the queue's client's import");
    Unplayable.unless(far.length() > 0, "a length");
    Imported.Reach reach = imported.reach(far.at(), far.length(), writes, stage.setting.rkeys());
    Unplayable.unless(reach != Imported.Reach.UNKNOWN, "an access whose outcome is known");
    return new Target(
        lane,
        reach,
        imported.answer().reqAddr() + far.at(),
        requireNonNull(imported.region()),
        far);
  }

  private Registered local(Target target, int id, int offset, long access) {
    Registered region = stage.regions.get(id);
    Unplayable.unless(
        region.isLive()
            && region.file().equals(target.lane.actor.expected)
            && region.has(access)
            && offset >= 0
            && offset + target.far.length() <= region.length(),
        "a local region that allows the transfer");
    return region;
  }

  private long address(Registered local) {
    return stage.setting.iommu() ? local.request().vaddr() : local.answer().physaddr();
  }
}
