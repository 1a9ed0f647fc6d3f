package org.zhpetest.suites.lifecycle;

import static org.zhpetest.api.os.Errno.ENOMEM;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
    List<Long> lostMib = new ArrayList<>();
    // Other processes may take as much during one attempt, but hardly during each.
    while (lostMib.size() < ATTEMPTS) {
      long lost = by == By.FREE ? lostByFreeing(rig, kind) : lostByClosing(rig, kind);
      if (lost < CHURNED_BYTES / 4) {
        return;
      }
      lostMib.add(lost >> 20);
    }
    throw new AssertionError(
        String.format(
            "Each time that %d MiB of rings came and went, the kernel had less memory: by %s MiB",
            CHURNED_BYTES >> 20, lostMib));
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

  private static long lostByFreeing(Rig rig, QueueKind kind) {
    try (Client client = new Client(rig)) {
      long before = rig.availableKernelMemory();
      for (long churned = 0; churned < CHURNED_BYTES; ) {
        QueueKind.Allocated queue = largeQueue(rig, client, kind);
        churned += bytesOf(queue);
        client.ok(queue.free());
      }
      return before - rig.availableKernelMemory();
    }
  }

  private static long lostByClosing(Rig rig, QueueKind kind) {
    long before = rig.availableKernelMemory();
    for (long churned = 0; churned < CHURNED_BYTES; ) {
      try (Client client = new Client(rig)) {
        churned += bytesOf(largeQueue(rig, client, kind));
      }
    }
    return before - rig.availableKernelMemory();
  }

  private static QueueKind.Allocated largeQueue(Rig rig, Client client, QueueKind kind) {
    Reply<? extends Response> reply = client.call(kind.request(RING_ENTRIES, 0));
    rig.require(!reply.status().equals(ENOMEM), "contiguous kernel memory for rings of 4 MiB");
    return kind.describe(reply.orThrow());
  }

  private static long bytesOf(QueueKind.Allocated queue) {
    return queue.areas().stream().mapToLong(QueueKind.Area::size).sum();
  }
}
