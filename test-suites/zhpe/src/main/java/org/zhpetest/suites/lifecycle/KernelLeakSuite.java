package org.zhpetest.suites.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.api.os.Errno.ENOMEM;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Release;

/** Leaks of what the kernel has too much of for a test to use it up. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class KernelLeakSuite {
  private static final int RING_ENTRIES = 1 << 16;
  private static final long CHURNED_BYTES = 128 << 20;
  private static final int ATTEMPTS = 3;
  private static final int OPENS = 64;
  private static final int AT_ONCE = 70;

  @ZhpeTest(
      id = "ring-memory-returns",
      rule = "Freeing a queue, or closing the device, gives its rings' memory back to the kernel.",
      sourced = "zhpe_core.c _zpages_free")
  void ringMemoryReturns(@Sweep QueueKind kind, @Sweep Release by, Rig rig) {
    rig.require(
        IntStream.range(0, ATTEMPTS).anyMatch(attempt -> freeMemoryShowsRings(rig, kind)),
        "contiguous kernel memory for rings of 4 MiB, which its figure for free memory counts");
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
          Memory registers = QueueKind.XDM.allocate(client, 0).mapRegisters(client)) {
        if (!seen.add(Register.XDM_PASID.read(registers))) {
          return;
        }
      }
    }
    throw new AssertionError(OPENS + " opens, each closed before the next, all had new PASIDs");
  }

  @ZhpeTest(
      id = "many-processes",
      rule = "Dozens of processes can have the device open at once, each with a UUID of its own.",
      sourced = "zhpe_pasid.c zhpe_pasid_alloc")
  void manyProcesses(Rig rig) {
    List<Uuid> uuids =
        Stream.generate(() -> new Client(rig.child().rig()).init().uuid()).limit(AT_ONCE).toList();

    assertThat(uuids).doesNotHaveDuplicates();
  }

  /** Rings from a pool that the figure leaves out could leak unseen. */
  private static boolean freeMemoryShowsRings(Rig rig, QueueKind kind) {
    try (Client client = new Client(rig)) {
      long before = rig.availableKernelMemory();
      return useLargeQueue(client, kind)
          .filter(queue -> before - rig.availableKernelMemory() >= bytesOf(queue) * 3 / 4)
          .isPresent();
    }
  }

  private static Optional<MemoryLoss> churn(Rig rig, QueueKind kind, Release by) {
    LongSupplier available = rig::availableKernelMemory;
    if (by == Release.CLOSE) {
      return MemoryLoss.measure(CHURNED_BYTES, () -> useAndClose(rig, kind), available);
    }
    try (Client client = new Client(rig)) {
      return MemoryLoss.measure(CHURNED_BYTES, () -> useAndFree(client, kind), available);
    }
  }

  private static OptionalLong useAndFree(Client client, QueueKind kind) {
    Optional<Allocated> queue = useLargeQueue(client, kind);
    queue.ifPresent(each -> client.ok(each.free()));
    return queue.stream().mapToLong(KernelLeakSuite::bytesOf).findAny();
  }

  private static OptionalLong useAndClose(Rig rig, QueueKind kind) {
    try (Client client = new Client(rig)) {
      return useLargeQueue(client, kind).stream().mapToLong(KernelLeakSuite::bytesOf).findAny();
    }
  }

  /**
   * Allocates a queue and touches each page of its rings, since a driver may take pages, or
   * references to them, only at the mmap or at a fault. Empty if there is no memory for it.
   */
  private static Optional<Allocated> useLargeQueue(Client client, QueueKind kind) {
    Reply<? extends Response> reply = client.call(kind.request(RING_ENTRIES, 0));
    if (reply.status().equals(ENOMEM)) {
      return Optional.empty();
    }
    Allocated queue = kind.describe(reply.orThrow());
    for (QueueKind.Area area : queue.rings()) {
      try (Memory ring = area.map(client)) {
        for (long at = 0; at < ring.length(); at += Memory.PAGE_BYTES) {
          ring.putLong(at, 0);
        }
      }
    }
    return Optional.of(queue);
  }

  private static long bytesOf(Allocated queue) {
    return queue.rings().stream().mapToLong(QueueKind.Area::size).sum();
  }
}
