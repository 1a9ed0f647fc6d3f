package org.zhpetest.suites.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.suites.common.AtomicUpdate;
import org.zhpetest.suites.internal.reference.ReferenceMemory;

/**
 * The commands that have not been waited for. They may take effect in any order, so a command that
 * could race with one of them waits until all have settled.
 */
final class InFlight {
  /**
   * Bytes that a command reads or writes.
   *
   * @param remote whether through an import; only those accesses does a fence put in order
   */
  record Touch(ReferenceMemory.Range range, boolean writes, boolean remote) {
    boolean racesWith(Touch other) {
      return (writes || other.writes) && range.overlaps(other.range);
    }
  }

  private record Held(
      Touch touch, TrackedQueue queue, boolean inRing, @Nullable Contention contention) {}

  private final Player player;
  private final Set<TrackedQueue> queues = new LinkedHashSet<>();
  private final List<Held> held = new ArrayList<>();
  private final List<Runnable> checksOnceSettled = new ArrayList<>();

  InFlight(Player player) {
    this.player = player;
  }

  /** Makes way for a command. Afterwards the reference's memory holds what it will find. */
  void admit(TrackedQueue queue, Step.How how, Touch... touches) {
    if (Arrays.stream(touches).anyMatch(touch -> !rivals(queue, how, touch).isEmpty())) {
      settle();
    }
    for (Touch touch : touches) {
      held.add(new Held(touch, queue, how.inRing(), null));
    }
    queues.add(queue);
  }

  /** As {@link #admit}, but an atomic may race with others whose order does not matter. */
  Contention admitAtomic(
      TrackedQueue queue, Step.How how, ReferenceMemory.Range word, AtomicUpdate update) {
    Touch touch = new Touch(word, true, true);
    List<Held> rivals = rivals(queue, how, touch);
    Contention contention = rivals.isEmpty() ? null : rivals.get(0).contention;
    boolean alike = racing(touch).map(Held::contention).distinct().count() == 1;
    if (contention == null || !contention.accepts(word, update) || !alike) {
      if (!rivals.isEmpty()) {
        settle();
      }
      contention = new Contention(word, update);
      onceSettled(contention::check);
    }
    held.add(new Held(touch, queue, how.inRing(), contention));
    queues.add(queue);
    return contention;
  }

  private List<Held> rivals(TrackedQueue queue, Step.How how, Touch touch) {
    boolean fenced = how.fence() && how.inRing() && touch.remote;
    return racing(touch)
        .filter(each -> !(fenced && each.inRing && each.touch.remote && each.queue.equals(queue)))
        .toList();
  }

  private Stream<Held> racing(Touch touch) {
    return held.stream().filter(other -> other.touch.racesWith(touch));
  }

  void onceSettled(Runnable check) {
    checksOnceSettled.add(check);
  }

  /** Waits for every command, and checks all that they have done. */
  void settle() {
    if (queues.isEmpty()) {
      return;
    }
    queues.forEach(TrackedQueue::sync);
    queues.forEach(TrackedQueue::drain);
    player.checkMemory();
    checksOnceSettled.forEach(Runnable::run);
    queues.clear();
    held.clear();
    checksOnceSettled.clear();
  }
}
