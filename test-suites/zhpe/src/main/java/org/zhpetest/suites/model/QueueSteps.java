package org.zhpetest.suites.model;

import static org.zhpetest.suites.internal.Checks.check;
import static org.zhpetest.suites.model.Unplayable.require;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.reference.QueueRules;

/** Plays the requests for queues. */
record QueueSteps(Player player, QueueRules rules) {
  /** Of each kind, among all clients: too few to fill a slice. */
  private static final int MOST_QUEUES = 12;

  /** Larger rings may not be there to have, and asking can set off a kernel's WARNING. */
  private static final int LARGEST_RING = 4096;

  private static final long KNOWN_SLICE_BITS = Request.SLICE_DEMAND | 0xf;

  void newQueue(Step.NewQueue step) {
    player.queues.checkUnused(step.id());
    List<TrackedQueue> others = player.queues.filter(TrackedQueue::isLive).toList();
    Request.XqAlloc request =
        new Request.XqAlloc(step.entries(), step.completions(), 0, 0, (int) step.slices());
    Errno status = rules.allocate(request);
    checkModest(others.size(), step.slices(), status, Math.max(step.entries(), step.completions()));
    OpenClient client = player.open(step.client());
    if (!client.expected.afterInit(status).isOk()) {
      client.call(request, client.expected.afterInit(status));
      return;
    }

    TrackedQueue queue = new TrackedQueue(client, new XdmQueue(client.driver, request), player);
    player.queues.put(step.id(), queue);
    Response.XqInfo info = queue.xdm.info();
    int entries = QueueRules.ringFor(step.entries());
    checkRing(entries, info.cmdq());
    checkRing(QueueRules.ringFor(Math.max(entries, step.completions())), info.cmplq());
    checkSlice(request.sliceMask(), info.slice());
    boolean isNew = others.stream().noneMatch(other -> other.xdm.context() == queue.xdm.context());
    check(isNew, "%s was given out twice", queue.xdm);
  }

  void newInbox(Step.NewInbox step) {
    player.inboxes.checkUnused(step.id());
    require(step.context() >= 0, "a context, or 0 for any");
    Request.RqAlloc any = new Request.RqAlloc(step.entries(), (int) step.slices());
    Request.RqAllocSpecific specific = new Request.RqAllocSpecific(step.entries(), step.context());
    Request<Response.RqAlloc> request = step.context() == 0 ? any : specific;
    boolean taken = inboxAt(step.context()).isPresent();
    Errno status = step.context() == 0 ? rules.allocate(any) : rules.allocate(specific, taken);
    checkModest(
        player.inboxes.where(TrackedInbox::isLive).size(), step.slices(), status, step.entries());
    OpenClient client = player.open(step.client());
    if (!client.expected.afterInit(status).isOk()) {
      client.call(request, client.expected.afterInit(status));
      return;
    }

    RdmQueue rdm = new RdmQueue(client.driver, request);
    Response.RqInfo info = rdm.info();
    check(inboxAt(rdm.context()).isEmpty(), "%s was given out twice", rdm);
    player.inboxes.put(step.id(), new TrackedInbox(client, rdm, player));
    checkRing(QueueRules.ringFor(step.entries()), info.cmplq());
    if (step.context() == 0) {
      checkSlice(any.sliceMask(), info.slice());
    }
    boolean fits =
        info.queue() > 0
            && info.clump() > 0
            && info.rspctxid() == info.queue() * Hardware.SLICES + info.slice()
            && (step.context() == 0 || step.context() == info.rspctxid())
            && info.irqVector()
                == info.slice() * Hardware.VECTORS_PER_SLICE + info.queue() / info.clump();
    check(fits, "The context or the vector does not fit the queue: %s", info);
  }

  Optional<TrackedInbox> inboxAt(int context) {
    return player.inboxes.filter(each -> each.isLive() && each.rdm.context() == context).findAny();
  }

  void freeQueue(Step.FreeQueue step) {
    TrackedQueue named = player.queues.get(step.queue());
    TrackedQueue.checkBusy(step.busy());
    OpenClient client = player.open(step.client());
    Response.XqInfo info = named.xdm.info();
    Optional<TrackedQueue> owned =
        queuesOf(client).filter(queue -> queue.xdm.context() == named.xdm.context()).findAny();
    if (owned.isEmpty() || client.expected.uuid() == null) {
      client.call(new Request.XqFree(info), client.expected.afterInit(Errno.EINVAL));
      return;
    }
    require(owned.get().equals(named), "a queue that has not been given out again");
    player.inFlight.settle();
    named.abandon(step.busy());
    named.xdm.closeAtOnce();
    client.checkUnmappable(info.qcm().off(), info.qcm().size());
    client.checkUnmappable(info.cmdq().off(), info.cmdq().size());
    client.checkUnmappable(info.cmplq().off(), info.cmplq().size());
  }

  void freeInbox(Step.FreeInbox step) {
    TrackedInbox named = player.inboxes.get(step.inbox());
    OpenClient client = player.open(step.client());
    Response.RqInfo info = named.rdm.info();
    Optional<TrackedInbox> owned =
        inboxAt(info.rspctxid()).filter(inbox -> inbox.client.equals(client));
    if (owned.isEmpty() || client.expected.uuid() == null) {
      client.call(new Request.RqFree(info), client.expected.afterInit(Errno.EINVAL));
      return;
    }
    require(owned.get().equals(named), "an inbox that has not been given out again");
    player.inFlight.settle();
    named.abandon();
    named.rdm.close();
    client.checkUnmappable(info.qcm().off(), info.qcm().size());
    client.checkUnmappable(info.cmplq().off(), info.cmplq().size());
  }

  /** Leaves a client's queues for the driver to free. */
  void abandon(OpenClient client, int busy) {
    queuesOf(client).forEach(queue -> queue.abandon(busy));
    player.inboxes.filter(inbox -> inbox.client.equals(client)).forEach(TrackedInbox::abandon);
  }

  private Stream<TrackedQueue> queuesOf(OpenClient client) {
    return player.queues.filter(queue -> queue.isLive() && queue.client.equals(client));
  }

  private static void checkModest(int queues, long slices, Errno status, int entries) {
    require(queues < MOST_QUEUES, "fewer queues");
    require((slices & ~KNOWN_SLICE_BITS) == 0, "known bits in the slice mask");
    require(!status.isOk() || entries <= LARGEST_RING, "a smaller ring");
  }

  private static void checkRing(int entries, Response.Ring ring) {
    boolean right = ring.ent() == entries && ring.size() == entries * Hardware.ENTRY_BYTES;
    check(right, "Expected a ring of %d entries but got %s", entries, ring);
  }

  private void checkSlice(int mask, int slice) {
    List<Integer> may = rules.slicesFor(mask);
    check(may.contains(slice), "Expected a queue of the slices %s but got one of %d", may, slice);
  }
}
