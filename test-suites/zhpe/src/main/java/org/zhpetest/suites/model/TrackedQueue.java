package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;

/** A command queue, and what each command in it must complete with. */
final class TrackedQueue {
  private static final int MOST_BUSY = 63;

  private record Sent(
      Command command, boolean inRing, boolean fenced, Consumer<Completion> check) {}

  final OpenClient actor;
  final XdmQueue xdm;
  private final TargetTraits setting;

  /** By index, oldest first. */
  private final Map<Integer, Sent> outstanding = new LinkedHashMap<>();

  private boolean live = true;
  private boolean tailIsBehind;

  TrackedQueue(OpenClient actor, XdmQueue xdm, TargetTraits setting) {
    this.actor = actor;
    this.xdm = xdm;
    this.setting = setting;
  }

  boolean isLive() {
    return live;
  }

  static Consumer<Completion> succeeds() {
    return completion -> Checks.check(completion.status() == Status.SUCCESS, "Expected success");
  }

  static Consumer<Completion> fails() {
    return completion -> Checks.check(completion.status() != Status.SUCCESS, "Expected an error");
  }

  void submit(Command command, Step.Via via, boolean fenced, Consumer<Completion> check) {
    while (xdm.outstanding() == xdm.capacity()
        || (via == Step.Via.BUFFER && !xdm.hasFreeBuffer())) {
      takeCompletion();
    }
    if (fenced) {
      command.fenced();
    }
    boolean inRing = via != Step.Via.BUFFER;
    int index = inRing ? xdm.post(command) : xdm.submitToBuffer(command);
    outstanding.put(index, new Sent(command, inRing, fenced, check));
    tailIsBehind |= inRing;
  }

  void moveTail() {
    if (tailIsBehind) {
      xdm.ring();
      tailIsBehind = false;
    }
  }

  /** Starts a SYNC that covers every command so far. No fence covers those in buffers. */
  void sync() {
    while (outstanding.values().stream().anyMatch(sent -> !sent.inRing)) {
      takeCompletion();
    }
    submit(new Command().sync(), Step.Via.RING, true, succeeds());
    moveTail();
  }

  void drain() {
    while (!outstanding.isEmpty()) {
      takeCompletion();
    }
    // With nothing outstanding, any further completion makes poll throw.
    xdm.poll(new Completion());
  }

  static void checkBusy(int busy) {
    Unplayable.unless(busy >= 0 && busy <= MOST_BUSY, "0 to 63 busy commands");
  }

  /** Starts commands that nobody will wait for. */
  void abandon(int busy) {
    for (int i = 0; i < busy; i++) {
      submit(new Command().nop(), Step.Via.RING, false, succeeds());
    }
    moveTail();
    live = false;
  }

  private void takeCompletion() {
    moveTail();
    Completion completion = new Completion();
    if (!xdm.poll(completion, setting.patience())) {
      throw setting
          .rig()
          .timedOut(
              "No completion",
              "for " + outstanding.values().iterator().next().command + "\n" + xdm.dump());
    }
    Sent sent = requireNonNull(outstanding.get(completion.index()));
    try {
      if (sent.inRing && sent.fenced) {
        checkIsOldestInRing(completion.index());
      }
      sent.check.accept(completion);
    } catch (AssertionError e) {
      throw new AssertionError(
          String.format(
              "%s%n  command:    %s%n  completion: %s%n  in %s of client %s",
              e.getMessage(), sent.command, completion, xdm, actor.client),
          e);
    }
    outstanding.remove(completion.index());
    if (completion.status() != Status.SUCCESS) {
      setting.rig().expectRefusedDma();
    }
    if (completion.status() != Status.SUCCESS && setting.haltsOnError()) {
      if (!xdm.stop(setting.patience())) {
        throw setting.rig().timedOut(xdm + " was still active", "after it was stopped");
      }
      xdm.start();
    }
  }

  private void checkIsOldestInRing(int index) {
    Map.Entry<Integer, Sent> oldest =
        outstanding.entrySet().stream()
            .filter(each -> each.getValue().inRing)
            .findFirst()
            .orElseThrow();
    Checks.check(
        oldest.getKey() == index, "A fenced command overtook %s", oldest.getValue().command);
  }
}
