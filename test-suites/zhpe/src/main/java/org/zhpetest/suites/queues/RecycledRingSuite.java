package org.zhpetest.suites.queues;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.QueueKind;

/** The pages of freed rings go back to the kernel, and come out of it again in any order. */
@Tag("queues")
@ZhpeSuite("queues")
final class RecycledRingSuite {
  private static final int DIRTIED = 8;
  private static final int INSPECTED = 48;

  @ZhpeTest(
      id = "rings-wiped",
      rule = "New rings hold nothing of freed ones.",
      sourced = "zhpe_core.c _dma_zpages_alloc")
  void wiped(@Sweep QueueKind kind, Rig rig, Client client) {
    List<QueueKind.Allocated> old =
        Stream.generate(() -> kind.allocate(client, 0)).limit(DIRTIED).toList();
    old.forEach(
        queue -> forEachRing(queue, client, ring -> rig.background(ring.length()).copyTo(ring, 0)));
    old.forEach(queue -> client.ok(queue.free()));

    for (int i = 0; i < INSPECTED; i++) {
      forEachRing(
          kind.allocate(client, 0),
          client,
          ring ->
              assertThat(Bytes.of(ring))
                  .as("a new ring")
                  .hasSameBytesAs(Bytes.of(new byte[(int) ring.length()])));
    }
  }

  private static void forEachRing(
      QueueKind.Allocated queue, Client client, Consumer<Memory> action) {
    // The registers come first.
    queue.areas().stream()
        .skip(1)
        .forEach(
            area -> {
              try (Memory ring = area.map(client)) {
                action.accept(ring);
              }
            });
  }
}
