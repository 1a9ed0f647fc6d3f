package org.zhpetest.suites.queues;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Hardware.QUEUES_PER_SLICE;
import static org.zhpetest.suites.internal.QueueKind.demand;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;

/** Allocating every queue. No other process may hold queues meanwhile. */
@Tag("queues")
@ZhpeSuite("queues")
final class ExhaustionSuite {
  @ZhpeTest(
      id = "exhaust",
      rule =
          "A hint fills its slice first, all queues but the driver's can be had before ENOENT, and"
              + " all come back.",
      sourced = "zhpe_queue.c alloc_xqueue")
  void exhaust(@Sweep QueueKind kind, @Sweep({0, 1, 2}) int hint, Client client) {
    List<Allocated> queues = kind.allocateAll(client, hint);

    assertThat(queues.size()).as("queues allocated").isEqualTo(available(client, kind));
    assertThat(queues.stream().map(Allocated::name).distinct().count())
        .as("different queues")
        .isEqualTo(queues.size());
    List<Allocated> hinted =
        queues.stream().filter(queue -> (hint & 1 << queue.slice()) != 0).toList();
    assertThat(queues.subList(0, hinted.size()).equals(hinted))
        .withFailMessage("Another slice was used while the hinted one had queues left")
        .isTrue();

    queues.forEach(queue -> client.ok(queue.free()));
    assertThat(kind.allocateAll(client, hint).size())
        .as("queues allocated again")
        .isEqualTo(queues.size());
  }

  @ZhpeTest(
      id = "exhaust-demand",
      rule = "A binding mask gives ENOENT when its slice is full, until a queue there is freed.",
      sourced = "zhpe_queue.c alloc_rqueue")
  void exhaustDemand(@Sweep QueueKind kind, Rig rig, Client client) {
    int slice = rig.slices().get(rig.slices().size() - 1);
    List<Allocated> queues = kind.allocateAll(client, demand(slice));
    assertThat(queues.stream().map(Allocated::slice).distinct())
        .as("slices")
        .containsExactly(slice);
    assertThat(queues.size())
        .as("queues allocated")
        .isBetween(QUEUES_PER_SLICE - 1, QUEUES_PER_SLICE);
    Allocated freed = queues.get(rig.random().nextInt(queues.size()));

    client.ok(freed.free());

    assertThat(kind.allocateAll(client, demand(slice)))
        .extracting(Allocated::name)
        .containsExactly(freed.name());
  }

  @ZhpeTest(
      id = "exhaust-close",
      rule = "Close frees every queue that is left.",
      sourced = "zhpe_core.c zhpe_release")
  void exhaustClose(@Sweep QueueKind kind, Rig rig, Client client) {
    kind.allocateAll(client, 0);

    client.close();

    assertThat(kind.allocateAll(new Client(rig), 0).size())
        .as("queues allocated")
        .isEqualTo(available(client, kind));
  }

  /** The driver keeps one command queue, and receive queue 0 of each slice. */
  private static int available(Client client, QueueKind kind) {
    Response.Attributes limits = client.init().attr();
    return kind == QueueKind.XDM
        ? limits.maxTxQueues() - 1
        : limits.maxRxQueues() - limits.numSlices();
  }
}
