package org.zhpetest.suites.lifecycle;

import static org.zhpetest.api.os.Errno.ENOMEM;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Register;

/** Leaks of what the kernel has too much of for a test to use it up. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class KernelLeakSuite {
  private static final int RING_ENTRIES = 1 << 16;
  private static final long CHURNED_BYTES = 128 << 20;
  private static final int ATTEMPTS = 3;
  private static final int OPENS = 64;

  /** How a queue is given up. */
  enum By {
    FREE,
    CLOSE
  }

  @ZhpeTest(
      id = "ring-memory-returns",
      rule = "Freeing a queue, or closing the device, gives its rings' memory back to the kernel.",
      sourced = "zhpe_core.c _zpages_free")
  void ringMemoryReturns(@Sweep QueueKind kind, @Sweep By by, Rig rig) {
    List<MemoryLoss> losses = new ArrayList<>();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Optional<MemoryLoss> loss = churn(rig, kind, by);
      if (loss.filter(MemoryLoss::isNone).isPresent()) {
        return;
      }
      // A leak may be why a later attempt gets no memory.
      loss.ifPresent(losses::add);
    }
    rig.require(!losses.isEmpty(), "contiguous kernel memory for rings of 4 MiB");
    rig.require(
        losses.stream().allMatch(MemoryLoss::isLeak),
        "free memory that other programs leave steady, but measured " + losses);
    throw new AssertionError(
        "Each time that rings came and went, the kernel was left with less memory: by "
            + losses.stream().map(loss -> Math.round(100 * loss.overall()) + "%").toList()
            + " of their size");
  }

  @ZhpeTest(
      id = "pasid-returns",
      rule = "Close gives a process's PASID back, for a later open to take.",
      sourced = "zhpe_pasid.c zhpe_pasid_alloc")
  void pasidReturns(Rig rig) {
    Set<Long> seen = new HashSet<>();
    while (seen.size() < OPENS) {
      try (Client client = new Client(rig);
          Memory registers = QueueKind.XDM.allocate(client, 0).areas().get(0).map(client)) {
        if (!seen.add(Register.XDM_PASID.read(registers))) {
          return;
        }
      }
    }
    throw new AssertionError(OPENS + " opens, each closed before the next, all had new PASIDs");
  }

  private static Optional<MemoryLoss> churn(Rig rig, QueueKind kind, By by) {
    if (by == By.CLOSE) {
      return MemoryLoss.measure(
          CHURNED_BYTES, () -> allocateAndClose(rig, kind), rig::availableKernelMemory);
    }
    try (Client client = new Client(rig)) {
      return MemoryLoss.measure(
          CHURNED_BYTES, () -> allocateAndFree(client, kind), rig::availableKernelMemory);
    }
  }

  private static OptionalLong allocateAndFree(Client client, QueueKind kind) {
    Optional<QueueKind.Allocated> queue = largeQueue(client, kind);
    queue.ifPresent(each -> client.ok(each.free()));
    return bytesOf(queue);
  }

  private static OptionalLong allocateAndClose(Rig rig, QueueKind kind) {
    try (Client client = new Client(rig)) {
      return bytesOf(largeQueue(client, kind));
    }
  }

  private static Optional<QueueKind.Allocated> largeQueue(Client client, QueueKind kind) {
    Reply<? extends Response> reply = client.call(kind.request(RING_ENTRIES, 0));
    return reply.status().equals(ENOMEM)
        ? Optional.empty()
        : Optional.of(kind.describe(reply.orThrow()));
  }

  private static OptionalLong bytesOf(Optional<QueueKind.Allocated> queue) {
    return queue.stream()
        .mapToLong(each -> each.areas().stream().mapToLong(QueueKind.Area::size).sum())
        .findAny();
  }
}
