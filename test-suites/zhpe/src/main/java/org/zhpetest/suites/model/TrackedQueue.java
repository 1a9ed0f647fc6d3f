package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;
import static org.zhpetest.suites.model.Unplayable.require;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Need;
import org.zhpetest.suites.internal.Checks;

/** A command queue, and what each command in it must complete with. */
final class TrackedQueue {
  static final Consumer<Completion> SUCCEEDS =
      done -> Checks.check(done.status() == Status.SUCCESS, "Expected success");
  static final Consumer<Completion> FAILS =
      done -> Checks.check(done.status() != Status.SUCCESS, "Expected an error");

  private static final int MOST_BUSY = 63;

  private record Sent(
      int index, Command command, boolean inRing, boolean fenced, Consumer<Completion> check) {}

  final OpenClient client;
  final XdmQueue xdm;
  private final Player player;

  /** By index, oldest first. */
  private final Map<Integer, Sent> outstanding = new LinkedHashMap<>();

  private boolean live = true;
  private boolean tailIsBehind;

  TrackedQueue(OpenClient client, XdmQueue xdm, Player player) {
    this.client = client;
    this.xdm = xdm;
    this.player = player;
  }

  boolean isLive() {
    return live;
  }

  /** Submits a step's commands, of which each is checked as it completes. */
  void submit(Step.How how, Command command, Consumer<Completion> check) {
    for (int i = 0; i < how.times(); i++) {
      submit(command, how.via(), how.fence(), check);
    }
    endStep(how);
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
    outstanding.put(index, new Sent(index, command, inRing, fenced, check));
    tailIsBehind |= inRing;
  }

  void endStep(Step.How how) {
    if (how.via() == Step.Via.RING) {
      moveTail();
    }
  }

  private void moveTail() {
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
    submit(new Command().sync(), Step.Via.RING, true, SUCCEEDS);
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
    require(busy >= 0 && busy <= MOST_BUSY, "0 to 63 busy commands");
  }

  /** Starts commands that nobody will wait for. */
  void abandon(int busy) {
    for (int i = 0; i < busy; i++) {
      submit(new Command().nop(), Step.Via.RING, false, SUCCEEDS);
    }
    moveTail();
    live = false;
  }

  private void takeCompletion() {
    moveTail();
    Completion completion = new Completion();
    if (!xdm.poll(completion, player.timeout)) {
      Command oldest = outstanding.values().iterator().next().command;
      throw player.rig.timedOut("No completion", "for " + oldest + "\n" + xdm.dump());
    }
    Sent sent = requireNonNull(outstanding.get(completion.index()));
    try {
      if (sent.inRing && sent.fenced) {
        Sent oldest = outstanding.values().stream().filter(Sent::inRing).findFirst().orElseThrow();
        Checks.check(oldest.index == sent.index, "A fenced command overtook %s", oldest.command);
      }
      sent.check.accept(completion);
    } catch (AssertionError e) {
      String place =
          "%n  command:    %s%n  completion: %s%n  in %s of client %s"
              .formatted(sent.command, completion, xdm, client.name);
      throw new AssertionError(e.getMessage() + place, e);
    }
    outstanding.remove(completion.index());
    if (completion.status() == Status.SUCCESS) {
      return;
    }
    player.rig.expectRefusedDma();
    if (!player.rig.has(Need.QUEUES_SURVIVE_ERRORS)) {
      if (!xdm.stop(player.timeout)) {
        throw player.rig.timedOut(xdm + " was still active", "after it was stopped");
      }
      xdm.start();
    }
  }
}
