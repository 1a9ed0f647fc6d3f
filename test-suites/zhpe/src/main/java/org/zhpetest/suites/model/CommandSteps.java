package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;
import static org.zhpetest.suites.model.TrackedQueue.FAILS;
import static org.zhpetest.suites.model.TrackedQueue.SUCCEEDS;
import static org.zhpetest.suites.model.Unplayable.require;

import java.util.function.Consumer;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Need;
import org.zhpetest.suites.common.AtomicUpdate;
import org.zhpetest.suites.internal.BadCommand;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.TransferOp;
import org.zhpetest.suites.internal.reference.Imported;
import org.zhpetest.suites.internal.reference.Imported.Reach;
import org.zhpetest.suites.internal.reference.ReferenceMemory.Range;
import org.zhpetest.suites.internal.reference.Registered;
import org.zhpetest.suites.model.InFlight.Touch;
import org.zhpetest.suites.model.Step.Far;

/** Plays commands. Each changes the reference's memory at once, and is checked as it completes. */
record CommandSteps(Player player) {
  static final int MOST_TIMES = 300;

  /** Linux never maps the lowest pages. */
  private static final long UNMAPPED = 0x100;

  /** A command's queue and remote side, and what will come of it. */
  private record Target(
      TrackedQueue queue, Step.How how, Reach reach, long address, Registered region, Far far) {
    boolean isGranted() {
      return reach == Reach.GRANTED;
    }

    /** The bytes that lie within the region. */
    Range range() {
      int from = Math.max(0, far.at());
      return region.range(from, Math.min(region.length(), far.at() + far.length()) - from);
    }
  }

  void nop(Step.Nop step) {
    TrackedQueue queue = queue(step.how());
    player.inFlight.admit(queue, step.how());
    queue.submit(step.how(), new Command().nop(), SUCCEEDS);
  }

  void put(Step.Put step) {
    transfer(TransferOp.PUT, target(step.how(), step.far(), true), step.region(), step.offset());
  }

  void get(Step.Get step) {
    transfer(TransferOp.GET, target(step.how(), step.far(), false), step.region(), step.offset());
  }

  private void transfer(TransferOp op, Target target, int region, int offset) {
    boolean put = op == TransferOp.PUT;
    int length = target.far.length();
    Registered local = player.regions.get(region);
    boolean allows = local.serves(target.queue.client.expected, put ? Access.PUT : Access.GET);
    boolean inside = offset >= 0 && offset + length <= local.length();
    require(allows && inside, "a local region that allows the transfer");
    long address = player.rig.has(Need.IOMMU) ? local.request.vaddr() : local.answer.physaddr();
    Command command = op.command(address + offset, target.address, length);
    Range near = local.range(offset, length);
    Touch from = new Touch(put ? near : target.range(), false, !put);
    Touch to = new Touch(put ? target.range() : near, true, put);
    if (!target.isGranted()) {
      submitFailing(target, command, to.range());
      return;
    }
    require(!from.racesWith(to), "a source apart from its target");
    player.inFlight.admit(target.queue, target.how, from, to);
    to.range().write(from.range().read());
    target.queue.submit(target.how, command, SUCCEEDS);
  }

  void putImmediate(Step.PutImmediate step) {
    require(step.far().length() <= Command.MAX_IMMEDIATE_BYTES, "an immediate of up to 32 bytes");
    Target target = target(step.how(), step.far(), true);
    byte[] data = Checks.noise(step.data(), step.far().length());
    Command command = new Command().putImmediate(target.address, data);
    if (!target.isGranted()) {
      submitFailing(target, command, target.range());
      return;
    }
    player.inFlight.admit(target.queue, step.how(), new Touch(target.range(), true, true));
    target.range().write(data);
    target.queue.submit(step.how(), command, SUCCEEDS);
  }

  void getImmediate(Step.GetImmediate step) {
    require(step.far().length() <= Command.MAX_IMMEDIATE_BYTES, "an immediate of up to 32 bytes");
    Target target = target(step.how(), step.far(), false);
    Command command = new Command().getImmediate(target.address, step.far().length());
    if (!target.isGranted()) {
      submitFailing(target, command, target.region.range(0, 0));
      return;
    }
    player.inFlight.admit(target.queue, step.how(), new Touch(target.range(), false, true));
    byte[] expected = target.range().read();
    Consumer<Completion> checkData =
        done -> Checks.checkBytes(expected, done.data(expected.length), "the completion");
    target.queue.submit(step.how(), command, SUCCEEDS.andThen(checkData));
  }

  void atomic(Step.Atomic step) {
    int bytes = step.far().length();
    require(step.op().isAtomic() && (bytes == 4 || bytes == 8), "an atomic of 4 or 8 bytes");
    Width width = bytes == 4 ? Width.BITS_32 : Width.BITS_64;
    Target target = target(step.how(), step.far(), true);
    require((target.region.request.vaddr() + step.far().at()) % bytes == 0, "an aligned word");
    boolean cas = step.op() == Operation.CAS;
    long compared =
        cas && target.isGranted() ? Contention.valueOf(target.range()) ^ step.miss() : 0;
    AtomicUpdate update = new AtomicUpdate(step.op(), width, step.operand(), compared);
    Command plain = update.at(target.address);
    Command command = step.fetch() ? plain.fetching() : plain;
    if (!target.isGranted()) {
      submitFailing(target, command, target.range());
      return;
    }
    Contention race = player.inFlight.admitAtomic(target.queue, step.how(), target.range(), update);
    for (int i = 0; i < step.how().times(); i++) {
      race.add(update);
    }
    Consumer<Completion> noting =
        SUCCEEDS.andThen(done -> race.returned(update, done.value(width)));
    target.queue.submit(step.how(), command, step.fetch() ? noting : SUCCEEDS);
  }

  void malformed(Step.Malformed step) {
    Target target = target(step.how(), step.far(), step.fault() != Step.Fault.GET_TARGET);
    require(target.isGranted(), "a target that could be reached");
    boolean local = step.fault() == Step.Fault.PUT_SOURCE || step.fault() == Step.Fault.GET_TARGET;
    require(!local || player.rig.has(Need.IOMMU), "an IOMMU, to refuse an address");
    Command command =
        switch (step.fault()) {
          case OPCODE -> BadCommand.UNKNOWN_OPCODE.at(target.address);
          case IMMEDIATE_LENGTH -> BadCommand.IMMEDIATE_OF_33_BYTES.at(target.address);
          case ATOMIC_SIZE -> BadCommand.ATOMIC_OF_NO_KNOWN_SIZE.at(target.address);
          case PUT_SOURCE -> new Command().put(UNMAPPED, target.address, step.far().length());
          case GET_TARGET -> new Command().get(target.address, UNMAPPED, step.far().length());
        };
    player.inFlight.admit(target.queue, step.how());
    target.queue.submit(step.how(), command, FAILS);
  }

  void send(Step.Send step) {
    Step.How how = step.how();
    TrackedQueue queue = queue(how);
    TrackedInbox inbox = player.inboxes.get(step.inbox());
    boolean reused = !inbox.isLive() && player.queueSteps.inboxAt(inbox.rdm.context()).isPresent();
    require(!reused, "an inbox that has not been given out again");
    // Which messages a full ring refuses is chance, but not how many.
    boolean alone = !inbox.hasRoomFor(how.times());
    if (alone) {
      player.inFlight.settle();
    }
    player.inFlight.admit(queue, how);
    inbox.expect(how.times());
    for (int i = 0; i < how.times(); i++) {
      byte[] payload = Checks.noise(step.data() + i, Command.PAYLOAD_BYTES);
      Command send = new Command().enqueue(inbox.client.gcid(), inbox.rdm.context(), payload);
      queue.submit(send, how.via(), how.fence(), inbox.onItsWay(queue, how, payload));
    }
    queue.endStep(how);
    if (alone) {
      player.inFlight.settle();
    }
  }

  void ping(Step.Ping step) {
    Step.How how = step.how();
    queue(how);
    TrackedInbox inbox = player.idleInbox(step.inbox());
    Step.How once = new Step.How(how.queue(), how.via(), how.fence(), 1);
    for (int i = 0; i < how.times(); i++) {
      send(new Step.Send(once, step.inbox(), step.data() + i));
      player.inFlight.settle();
      inbox.receive(Integer.MAX_VALUE);
    }
  }

  /** Submits a command that must fail. If it is cut short, {@code spoilt} may hold anything. */
  private void submitFailing(Target target, Command command, Range spoilt) {
    boolean cutShort = target.reach == Reach.CUT_SHORT;
    if (cutShort) {
      player.inFlight.settle();
      spoilt.forget();
    }
    player.inFlight.admit(target.queue, target.how);
    target.queue.submit(target.how, command, FAILS);
    if (cutShort || target.reach == Reach.STALE) {
      player.inFlight.settle();
    }
  }

  private TrackedQueue queue(Step.How how) {
    TrackedQueue queue = player.queues.get(how.queue());
    require(queue.isLive(), "a queue that has not been freed");
    require(how.times() >= 1 && how.times() <= MOST_TIMES, "times from 1 to 300");
    return queue;
  }

  private Target target(Step.How how, Far far, boolean writes) {
    TrackedQueue queue = queue(how);
    Imported imported = player.imports.get(far.remote());
    require(imported.file.equals(queue.client.expected), "the queue's client's import");
    require(far.length() > 0, "a length");
    Reach reach = imported.reach(far.at(), far.length(), writes, player.rig.has(Need.RKEYS));
    require(reach != Reach.UNKNOWN, "an access whose outcome is known");
    long address = imported.answer.reqAddr() + far.at();
    return new Target(queue, how, reach, address, requireNonNull(imported.region), far);
  }
}
