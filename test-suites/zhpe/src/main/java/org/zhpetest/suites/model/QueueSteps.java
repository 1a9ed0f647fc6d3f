package org.zhpetest.suites.model;

import static org.zhpetest.suites.model.Checks.check;

import java.util.List;
import java.util.Optional;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.reference.QueueRules;

/** Plays the requests for queues. */
final class QueueSteps {
  /** Of each kind, among all clients: too few to fill a slice. */
  private static final int MOST_QUEUES = 12;

  /** Larger rings may not be there to have, and asking can set off a kernel's WARNING. */
  private static final int LARGEST_RING = 4096;

  private static final long KNOWN_SLICE_BITS = Request.SLICE_DEMAND | 0xf;

  private final Player stage;

  QueueSteps(Player stage) {
    this.stage = stage;
  }

  private QueueRules rules() {
    return new QueueRules(stage.setting.rig().slices());
  }

  void newQueue(Step.NewQueue step) {
    stage.lanes.checkUnused(step.id());
    List<TrackedQueue> others = stage.lanes.all().stream().filter(TrackedQueue::isLive).toList();
    Request.XqAlloc request =
        new Request.XqAlloc(step.entries(), step.completions(), 0, 0, (int) step.slices());
    Errno status = rules().allocate(request);
    checkModest(others.size(), step.slices(), status, Math.max(step.entries(), step.completions()));
    OpenClient actor = stage.actor(step.client());
    if (!actor.expected.afterInit(status).isOk()) {
      actor.call(request, actor.expected.afterInit(status));
      return;
    }

    TrackedQueue lane = new TrackedQueue(actor, new XdmQueue(actor.driver, request), stage.setting);
    stage.lanes.put(step.id(), lane);
    Response.XqInfo info = lane.xdm.info();
    int entries = QueueRules.ringFor(step.entries());
    checkRing(entries, info.cmdq());
    checkRing(QueueRules.ringFor(Math.max(entries, step.completions())), info.cmplq());
    checkSlice(rules().slicesFor(request.sliceMask()), info.slice());
    check(
        others.stream().noneMatch(other -> other.xdm.context() == lane.xdm.context()),
        "%s was given out twice",
        lane.xdm);
  }

  void newInbox(Step.NewInbox step) {
    stage.inboxes.checkUnused(step.id());
    Unplayable.unless(step.context() >= 0, "a context, or 0 for any");
    Request.RqAlloc any = new Request.RqAlloc(step.entries(), (int) step.slices());
    Request.RqAllocSpecific specific = new Request.RqAllocSpecific(step.entries(), step.context());
    Request<Response.RqAlloc> request = step.context() == 0 ? any : specific;
    Errno status =
        step.context() == 0
            ? rules().allocate(any)
            : rules().allocate(specific, inboxAt(step.context()).isPresent());
    checkModest(
        stage.inboxes.where(TrackedInbox::isLive).size(), step.slices(), status, step.entries());
    OpenClient actor = stage.actor(step.client());
    if (!actor.expected.afterInit(status).isOk()) {
      actor.call(request, actor.expected.afterInit(status));
      return;
    }

    RdmQueue rdm = new RdmQueue(actor.driver, request);
    Response.RqInfo info = rdm.info();
    check(inboxAt(rdm.context()).isEmpty(), "%s was given out twice", rdm);
    stage.inboxes.put(step.id(), new TrackedInbox(actor, rdm, stage.setting));
    checkRing(QueueRules.ringFor(step.entries()), info.cmplq());
    if (step.context() == 0) {
      checkSlice(rules().slicesFor(any.sliceMask()), info.slice());
    }
    check(
        info.queue() > 0
            && info.clump() > 0
            && info.rspctxid() == info.queue() * Hardware.SLICES + info.slice()
            && (step.context() == 0 || step.context() == info.rspctxid())
            && info.irqVector()
                == info.slice() * Hardware.VECTORS_PER_SLICE + info.queue() / info.clump(),
        "The context or the vector does not fit the queue: %s",
        info);
  }

  Optional<TrackedInbox> inboxAt(int context) {
    return stage.inboxes.all().stream()
        .filter(inbox -> inbox.isLive() && inbox.rdm.context() == context)
        .findAny();
  }

  void freeQueue(Step.FreeQueue step) {
    TrackedQueue named = stage.lanes.get(step.queue());
    TrackedQueue.checkBusy(step.busy());
    OpenClient actor = stage.actor(step.client());
    Response.XqInfo info = named.xdm.info();
    Optional<TrackedQueue> owned =
        stage.lanes.all().stream()
            .filter(lane -> lane.isLive() && lane.actor.equals(actor))
            .filter(lane -> lane.xdm.context() == named.xdm.context())
            .findAny();
    if (owned.isEmpty() || actor.expected.uuid() == null) {
      actor.call(new Request.XqFree(info), actor.expected.afterInit(Errno.EINVAL));
      return;
    }
    Unplayable.unless(owned.get().equals(named), "a queue that has not been given out again");
    stage.flight.settle();
    named.abandon(step.busy());
    named.xdm.close();
    actor.checkUnmappable(info.qcm().off(), info.qcm().size());
    actor.checkUnmappable(info.cmdq().off(), info.cmdq().size());
    actor.checkUnmappable(info.cmplq().off(), info.cmplq().size());
  }

  void freeInbox(Step.FreeInbox step) {
    TrackedInbox named = stage.inboxes.get(step.inbox());
    OpenClient actor = stage.actor(step.client());
    Response.RqInfo info = named.rdm.info();
    Optional<TrackedInbox> owned =
        inboxAt(info.rspctxid()).filter(inbox -> inbox.actor.equals(actor));
    if (owned.isEmpty() || actor.expected.uuid() == null) {
      actor.call(new Request.RqFree(info), actor.expected.afterInit(Errno.EINVAL));
      return;
    }
    Unplayable.unless(owned.get().equals(named), "an inbox that has not been given out again");
    stage.flight.settle();
    named.abandon();
    named.rdm.close();
    actor.checkUnmappable(info.qcm().off(), info.qcm().size());
    actor.checkUnmappable(info.cmplq().off(), info.cmplq().size());
  }

  /** Leaves a client's queues for the driver to free. */
  void abandon(OpenClient actor, int busy) {
    stage.lanes.all().stream()
        .filter(lane -> lane.isLive() && lane.actor.equals(actor))
        .forEach(lane -> lane.abandon(busy));
    stage.inboxes.all().stream()
        .filter(inbox -> inbox.actor.equals(actor))
        .forEach(TrackedInbox::abandon);
  }

  private static void checkModest(int queues, long slices, Errno status, int entries) {
    Unplayable.unless(queues < MOST_QUEUES, "fewer queues");
    Unplayable.unless((slices & ~KNOWN_SLICE_BITS) == 0, "known bits in the slice mask");
    Unplayable.unless(!status.isOk() || entries <= LARGEST_RING, "a smaller ring");
  }

  private static void checkRing(int entries, Response.Ring ring) {
    check(
        ring.ent() == entries && ring.size() == entries * Hardware.ENTRY_BYTES,
        "Expected a ring of %d entries but got %s",
        entries,
        ring);
  }

  private static void checkSlice(List<Integer> allowed, int slice) {
    check(
        allowed.contains(slice),
        "Expected a queue of the slices %s but got one of %d",
        allowed,
        slice);
  }
}
