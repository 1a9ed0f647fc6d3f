package org.zhpetest.suites.model;

import static org.zhpetest.suites.internal.Checks.check;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Message;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.Status;
import org.zhpetest.suites.internal.InterruptCounters;

/** A receive queue, the messages that it must hold, and its interrupts. */
final class TrackedInbox {
  /**
   * A message that has been sent.
   *
   * @param wave how many times the commands in flight had settled before; only that and a fence
   *     give an order
   */
  private record Sent(
      TrackedQueue from, boolean inRing, boolean fenced, int wave, ByteBuffer payload) {
    boolean mustFollow(Sent earlier) {
      return wave > earlier.wave
          || (fenced && inRing && earlier.inRing && from.equals(earlier.from));
    }
  }

  final OpenClient client;
  final RdmQueue rdm;
  private final Player player;

  /** Unread or on their way, in the order of submission. */
  private final List<Sent> unread = new ArrayList<>();

  private int wave;
  private int dueToBeRefused;
  private boolean expecting;
  private boolean live = true;
  private boolean stopped;

  TrackedInbox(OpenClient client, RdmQueue rdm, Player player) {
    this.client = client;
    this.rdm = rdm;
    this.player = player;
  }

  boolean isLive() {
    return live;
  }

  boolean isStopped() {
    return stopped;
  }

  void abandon() {
    live = false;
  }

  boolean hasRoomFor(int messages) {
    return live && !stopped && unread.size() + messages <= rdm.capacity();
  }

  /** Comes before the messages are submitted. */
  void expect(int messages) {
    if (!live || stopped) {
      return;
    }
    dueToBeRefused = Math.max(0, unread.size() + messages - rdm.capacity());
    if (!expecting) {
      expecting = true;
      boolean interrupts = unread.isEmpty();
      int before = triggered();
      player.inFlight.onceSettled(() -> settled(interrupts, before));
    }
  }

  /** Returns the check of the message's completion. */
  Consumer<Completion> onItsWay(TrackedQueue from, Step.How how, byte[] payload) {
    if (!live || stopped) {
      String asIfFull = "A message to a freed queue was refused as if that were merely full";
      return TrackedQueue.FAILS.andThen(
          done -> check(live || done.status() != Status.RDM_QUEUE_FULL, asIfFull));
    }
    Sent sent = new Sent(from, how.inRing(), how.fence(), wave, ByteBuffer.wrap(payload));
    unread.add(sent);
    return done -> {
      if (done.status() == Status.RDM_QUEUE_FULL && dueToBeRefused > 0) {
        dueToBeRefused--;
        unread.remove(unread.lastIndexOf(sent));
      } else {
        TrackedQueue.SUCCEEDS.accept(done);
      }
    };
  }

  private void settled(boolean interrupts, int triggeredBefore) {
    expecting = false;
    wave++;
    check(dueToBeRefused == 0, "%s took %d messages more than it holds", rdm, dueToBeRefused);
    if (interrupts && !Deadline.spinUntil(player.timeout, () -> triggered() != triggeredBefore)) {
      throw player.rig.timedOut("No interrupt", "for a message to the empty " + rdm);
    }
  }

  void receive(int most) {
    Message message = new Message();
    for (int taken = 0; taken < most && !unread.isEmpty(); taken++) {
      if (!rdm.poll(message, player.timeout)) {
        throw player.rig.timedOut("No message", "of " + unread.size() + " unread\n" + rdm.dump());
      }
      unread.remove(placeOf(message));
    }
    if (unread.isEmpty()) {
      check(!rdm.poll(message), "%s holds a message that nobody sent: %s", rdm, message);
    }
    // This read also makes sure that the bridge has seen the head move.
    boolean agrees = rdm.isEmpty() == unread.isEmpty();
    check(agrees, "The tail does not show %d unread messages: %s", unread.size(), rdm);
  }

  private int placeOf(Message message) {
    ByteBuffer payload = ByteBuffer.wrap(message.payload());
    for (int place = 0; place < unread.size(); place++) {
      Sent sent = unread.get(place);
      if (sent.payload.equals(payload)
          && message.senderGcid() == sent.from.client.gcid()
          && message.senderContext() == sent.from.xdm.context()) {
        boolean inOrder = unread.subList(0, place).stream().noneMatch(sent::mustFollow);
        check(inOrder, "In %s, a message overtook one that it had to follow: %s", rdm, message);
        return place;
      }
    }
    throw new AssertionError(rdm + " holds a message that was not sent, or not so: " + message);
  }

  void toggle() {
    if (stopped) {
      rdm.start();
    } else if (!rdm.stop(player.timeout)) {
      throw player.rig.timedOut(rdm + " was still active", "after it was stopped");
    }
    stopped = !stopped;
  }

  /** A neighbour or the driver may interrupt at any time, so the counter is read on both sides. */
  void poll(boolean otherThread) {
    int vector = rdm.info().irqVector();
    InterruptCounters counters = client.counters();
    try (DeviceFile device =
        client.onThread(otherThread, () -> client.process.rig.host().openPoll(vector))) {
      for (int look = 0; look < 2; look++) {
        int acknowledged = counters.handled(vector);
        int before = triggered();
        boolean readable = device.poll(DeviceFile.POLLIN, Duration.ZERO) != 0;
        int after = triggered();
        if (readable ? after == acknowledged : before != acknowledged) {
          throw new AssertionError(
              "Poll device %s is %s with triggered=%s and handled=%s"
                  .formatted(vector, readable ? "readable" : "not readable", after, acknowledged));
        }
        counters.setHandled(vector, after);
      }
    }
  }

  private int triggered() {
    return client.counters().triggered(rdm.info().irqVector());
  }
}
