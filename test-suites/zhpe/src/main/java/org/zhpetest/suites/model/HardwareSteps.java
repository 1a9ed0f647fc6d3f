package org.zhpetest.suites.model;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.zhpetest.api.raw.Access;
import org.zhpetest.suites.internal.reference.Registered;

/** Keeps what may wedge a real bridge out of drawn steps. docs/lab.md has the evidence. */
final class HardwareSteps implements Supplier<Step> {
  private static final long CACHE_MODE = Access.REQ_CPU_WC | Access.REQ_CPU_WT | Access.REQ_CPU_UC;

  private final Player player;
  private final Supplier<Step> drawn;
  private final Deque<Step> due = new ArrayDeque<>();

  HardwareSteps(Player player, Supplier<Step> drawn) {
    this.player = player;
    this.drawn = drawn;
  }

  @Override
  public Step get() {
    if (due.isEmpty()) {
      Step step = harmless(drawn.get());
      if (step instanceof Step.End end) {
        due.addAll(freesOf(player, end.client()));
      }
      due.add(step);
    }
    return due.remove();
  }

  /**
   * A close with regions takes a snapshot, of which one in a million locks up. A soak would make
   * that many.
   */
  static List<Step> freesOf(Player player, UuidOwner client) {
    return player.ifOpen(client).stream()
        .flatMap(open -> player.regions.where(each -> isHeldBy(open, each)).stream())
        .<Step>map(id -> new Step.FreeRegion(client, id, Step.Flaw.NONE))
        .toList();
  }

  private static boolean isHeldBy(OpenClient client, Registered region) {
    return region.isLive() && region.file.equals(client.expected);
  }

  /** The nearest step with no abandoned command, no IOMMU fault and no window but write-back. */
  static Step harmless(Step step) {
    if (step instanceof Step.End end) {
      return new Step.End(end.client(), end.by(), 0);
    } else if (step instanceof Step.FreeQueue free) {
      return new Step.FreeQueue(free.client(), free.queue(), 0);
    } else if (step instanceof Step.ImportRegion of) {
      return new Step.ImportRegion(of.id(), of.client(), of.region(), of.access() & ~CACHE_MODE);
    } else if (step instanceof Step.Malformed bad
        && (bad.fault() == Step.Fault.PUT_SOURCE || bad.fault() == Step.Fault.GET_TARGET)) {
      return new Step.Malformed(bad.how(), bad.far(), Step.Fault.OPCODE);
    }
    return step;
  }
}
