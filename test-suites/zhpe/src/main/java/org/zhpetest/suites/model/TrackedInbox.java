package org.zhpetest.suites.model;

import static org.zhpetest.suites.model.Checks.check;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Message;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.Status;

/** A receive queue, the messages that it must hold, and its interrupts. */
final class TrackedInbox {
  /**
   * A message that has been sent.
   *
   * @param wave how many times the flight had settled before; only that and a fence give an order
   */
  private record Letter(
      TrackedQueue from, boolean inRing, boolean fenced, int wave, ByteBuffer payload) {
    boolean mustFollow(Letter earlier) {
      return wave > earlier.wave
          || (fenced && inRing && earlier.inRing && from.equals(earlier.from));
    }
  }

  final OpenClient actor;
  final RdmQueue rdm;
  private final TargetTraits setting;

  /** Unread or on their way, in the order of submission. */
  private final List<Letter> letters = new ArrayList<>();

  private int wave;
  private int dueToBeRefused;
  private boolean expecting;
  private boolean live = true;
  private boolean stopped;

  TrackedInbox(OpenClient actor, RdmQueue rdm, TargetTraits setting) {
    this.actor = actor;
    this.rdm = rdm;
    this.setting = setting;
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
    return live && !stopped && letters.size() + messages <= rdm.capacity();
  }

  /** Comes before the messages are submitted. */
  void expect(int messages, InFlight flight) {
    if (!live || stopped) {
      return;
    }
    dueToBeRefused = Math.max(0, letters.size() + messages - rdm.capacity());
    if (!expecting) {
      expecting = true;
      boolean interrupts = letters.isEmpty();
      int before = triggered();
      flight.onceSettled(() -> settled(interrupts, before));
    }
  }

  /** Returns the check of the message's completion. */
  Consumer<Completion> onItsWay(TrackedQueue from, Step.How how, byte[] payload) {
    if (!live || stopped) {
      return TrackedQueue.fails()
          .andThen(
              done ->
                  check(
                      live || done.status() != Status.RDM_QUEUE_FULL,
                      "A message to a freed queue was refused as if that were merely full"));
    }
    Letter letter =
        new Letter(from, how.via() != Step.Via.BUFFER, how.fence(), wave, ByteBuffer.wrap(payload));
    letters.add(letter);
    return done -> {
      if (done.status() == Status.RDM_QUEUE_FULL && dueToBeRefused > 0) {
        dueToBeRefused--;
        letters.remove(letters.lastIndexOf(letter));
      } else {
        TrackedQueue.succeeds().accept(done);
      }
    };
  }

  private void settled(boolean interrupts, int triggeredBefore) {
    expecting = false;
    wave++;
    check(dueToBeRefused == 0, "%s took %d messages more than it holds", rdm, dueToBeRefused);
    if (interrupts) {
      setting.await(
          () -> triggered() != triggeredBefore,
          "No interrupt",
          "for a message to the empty " + rdm);
    }
  }

  void receive(int most) {
    Message message = new Message();
    for (int taken = 0; taken < most && !letters.isEmpty(); taken++) {
      if (!rdm.poll(message, setting.patience())) {
        throw setting
            .rig()
            .timedOut("No message", "of " + letters.size() + " unread\n" + rdm.dump());
      }
      letters.remove(placeOf(message));
    }
    if (letters.isEmpty()) {
      check(!rdm.poll(message), "%s holds a message that nobody sent: %s", rdm, message);
    }
    // This read also makes sure that the bridge has seen the head move.
    check(
        rdm.isEmpty() == letters.isEmpty(),
        "The tail does not show %d unread messages: %s",
        letters.size(),
        rdm);
  }

  private int placeOf(Message message) {
    ByteBuffer payload = ByteBuffer.wrap(message.payload());
    for (int place = 0; place < letters.size(); place++) {
      Letter letter = letters.get(place);
      if (letter.payload.equals(payload)
          && message.senderGcid() == letter.from.actor.gcid()
          && message.senderContext() == letter.from.xdm.context()) {
        check(
            letters.subList(0, place).stream().noneMatch(letter::mustFollow),
            "In %s, a message overtook one that it had to follow: %s",
            rdm,
            message);
        return place;
      }
    }
    throw new AssertionError(rdm + " holds a message that was not sent, or not so: " + message);
  }

  void toggle() {
    if (stopped) {
      rdm.start();
    } else if (!rdm.stop(setting.patience())) {
      throw setting.rig().timedOut(rdm + " was still active", "after it was stopped");
    }
    stopped = !stopped;
  }

  /** A neighbour or the driver may interrupt at any time, so the counter is read on both sides. */
  void poll(boolean otherThread) {
    int vector = rdm.info().irqVector();
    Memory handled = actor.counters().handled();
    try (DeviceFile device =
        actor.onThread(otherThread, () -> actor.arena.rig.host().openPoll(vector))) {
      for (int look = 0; look < 2; look++) {
        int acknowledged = handled.getIntVolatile(counterOffset());
        int before = triggered();
        boolean readable = device.poll(DeviceFile.POLLIN, Duration.ZERO) != 0;
        int after = triggered();
        check(
            readable ? after != acknowledged : before == acknowledged,
            "Poll device %d is %s with triggered=%d and handled=%d",
            vector,
            readable ? "readable" : "not readable",
            after,
            acknowledged);
        handled.putIntVolatile(counterOffset(), after);
      }
    }
  }

  private int triggered() {
    return actor.counters().triggered().getIntVolatile(counterOffset());
  }

  private long counterOffset() {
    return (long) rdm.info().irqVector() * Integer.BYTES;
  }
}
