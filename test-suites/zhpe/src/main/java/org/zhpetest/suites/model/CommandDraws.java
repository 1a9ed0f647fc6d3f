package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;
import static org.zhpetest.suites.model.ClientProcess.MEMORY_BYTES;
import static org.zhpetest.suites.model.ClientProcess.PAGE;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.harness.Need;
import org.zhpetest.suites.common.AtomicWord;
import org.zhpetest.suites.internal.reference.Imported;

/** Draws commands, loads and stores, or else the request that one of them needs first. */
final class CommandDraws {

  /** So that a step takes little time, however often it repeats. */
  private static final int MOST_BYTES = 1 << 18;

  private final Player player;
  private final Dice dice;
  private final RequestDraws requests;

  /** The last command, which the next often meets: that is where order and caches show. */
  private int lastQueue;

  private Step.Far lastFar = new Step.Far(0, 0, 0);
  private Operation lastAtomic = Operation.ADD;

  CommandDraws(Player player, Dice dice, RequestDraws requests) {
    this.player = player;
    this.dice = dice;
    this.requests = requests;
  }

  Step command() {
    return onAQueue(this::command);
  }

  Step message() {
    if (player.inboxes.where(TrackedInbox::isLive).isEmpty()) {
      return new Step.NewInbox(dice.newId(), requests.client(), 64, 0, 0);
    }
    int inbox = dice.pick(player.inboxes.where(each -> each.isLive() || dice.oneIn(10)));
    boolean stopped = player.inboxes.get(inbox).isStopped();
    return switch (dice.below(12)) {
      case 0, 1, 2, 3 -> new Step.Receive(inbox, dice.oneOf(1, dice.size(64), 9999, 9999));
      case 4 -> new Step.Poll(inbox, dice.oneIn(2));
      case 5 -> dice.oneIn(3) || stopped ? new Step.Toggle(inbox) : new Step.Settle();
      default -> onAQueue(queue -> new Step.Send(how(queue, 1), inbox, dice.data()));
    };
  }

  Step cpu() {
    if (!player.rig.has(Need.LOAD_STORE) || dice.oneIn(4)) {
      int length = dice.size(MEMORY_BYTES);
      return new Step.Fill(
          requests.client(), dice.offset(MEMORY_BYTES - length), length, dice.data());
    }
    List<Integer> windows = player.imports.where(each -> each.isLive() && each.has(Access.REQ_CPU));
    if (windows.isEmpty()) {
      return requests.towardsImport(requests.client(), requests.windowAccess());
    }
    lastFar = far(dice.pick(windows), PAGE);
    return dice.oneIn(2) ? new Step.Load(lastFar) : new Step.Store(lastFar, dice.data());
  }

  private Step onAQueue(IntFunction<Step> draw) {
    List<Integer> live = player.queues.where(TrackedQueue::isLive);
    if (live.size() < 4 && dice.oneIn(1 + 12 * live.size())) {
      return new Step.NewQueue(dice.newId(), requests.client(), 64, 64, 0);
    }
    lastQueue = live.contains(lastQueue) && !dice.oneIn(3) ? lastQueue : dice.pick(live);
    return draw.apply(lastQueue);
  }

  private Step command(int queue) {
    OpenClient client = player.queues.get(queue).client;
    Predicate<Imported> own = each -> each.file.equals(client.expected) && each.region != null;
    Predicate<Imported> live = each -> each.isLive() && requireNonNull(each.region).isLive();
    List<Integer> usable = player.imports.where(own.and(live));
    if (usable.size() < 3 && dice.oneIn(1 + 10 * usable.size())) {
      return requests.towardsImport(client.name, Access.REMOTE);
    }
    List<Integer> any = player.imports.where(own);
    boolean again = any.contains(lastFar.remote()) && dice.oneIn(2);
    int remote = again ? lastFar.remote() : dice.pick(dice.oneIn(5) ? any : usable);
    return switch (dice.below(24)) {
      case 0 -> new Step.Nop(how(queue, 1));
      case 1 -> new Step.Settle();
      case 2 -> new Step.Malformed(how(queue, 1), far(remote, 64), dice.pick(Step.Fault.class));
      case 3, 4, 5 -> new Step.PutImmediate(how(queue, 1), meet(remote, 32), dice.data());
      case 6, 7, 8 -> new Step.GetImmediate(how(queue, 1), meet(remote, 32));
      case 9, 10, 11, 12, 13, 14, 15 -> transfer(queue, client, remote);
      default -> atomic(queue, remote);
    };
  }

  private Step transfer(int queue, OpenClient client, int remote) {
    boolean put = dice.oneIn(2);
    long access = put ? Access.PUT : Access.GET;
    List<Integer> locals = player.regions.where(each -> each.serves(client.expected, access));
    if (locals.isEmpty()) {
      return requests.exported(client.name);
    }
    int local = dice.pick(locals);
    int room = player.regions.get(local).length();
    Step.Far far = meet(remote, room);
    int offset = dice.offset(room - far.length());
    Step.How how = how(queue, far.length());
    return put ? new Step.Put(how, far, local, offset) : new Step.Get(how, far, local, offset);
  }

  private Step atomic(int queue, int remote) {
    int bytes = dice.oneOf(4, 8);
    boolean lastWasAWord = lastFar.length() == 4 || lastFar.length() == 8;
    if (lastFar.remote() != remote || !lastWasAWord || dice.oneIn(2)) {
      int start = requireNonNull(player.imports.get(remote).region).range(0, 0).offset();
      lastFar = new Step.Far(remote, ((start + meet(remote, bytes).at()) & -bytes) - start, bytes);
    }
    lastAtomic = dice.oneIn(4) ? lastAtomic : dice.pick(AtomicWord.OPERATIONS);
    long miss = lastAtomic == Operation.CAS && dice.oneIn(2) ? 1L << dice.below(Long.SIZE) : 0;
    return new Step.Atomic(
        how(queue, 1), lastFar, lastAtomic, dice.operand(), miss, !dice.oneIn(4));
  }

  private Step.Far meet(int remote, int longest) {
    boolean again = lastFar.remote() == remote && dice.oneIn(3);
    int length = Math.min(longest, lastFar.length());
    lastFar = again ? new Step.Far(remote, lastFar.at(), length) : far(remote, longest);
    return lastFar;
  }

  private Step.Far far(int remote, int longest) {
    int size = (int) player.imports.get(remote).request.len();
    int length = dice.size(Math.min(size, longest));
    int last = size - length;
    int at = dice.oneIn(12) ? dice.oneOf(-length, -1, last + 1, size) : dice.offset(last);
    return new Step.Far(remote, at, length);
  }

  private Step.How how(int queue, int bytes) {
    int most = Math.min(CommandSteps.MOST_TIMES, Math.max(1, MOST_BYTES / bytes));
    int times = dice.oneIn(8) ? dice.size(most) : 1;
    return new Step.How(queue, dice.pick(Step.Via.class), dice.oneIn(3), times);
  }
}
