package org.zhpetest.suites.queues;

import static org.zhpetest.api.os.Errno.EADDRINUSE;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.EPERM;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Hardware.QUEUES_PER_SLICE;
import static org.zhpetest.suites.internal.Hardware.SLICES;
import static org.zhpetest.suites.internal.Hardware.VECTORS_PER_SLICE;
import static org.zhpetest.suites.internal.QueueKind.demand;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;

/**
 * Which slice, queue and vector an allocation gets, until none is left. No other process may hold
 * queues meanwhile.
 */
@Tag("queues")
@ZhpeSuite("queues")
final class ChoiceSuite {
  private static final int ALL_SLICES = 0xf;

  @ZhpeTest(
      id = "slice-mask",
      rule =
          "Allocations go round those slices of the mask that exist, or round all if it is a hint"
              + " that names none.",
      sourced = "zhpe_queue.c alloc_xqueue")
  void mask(@Sweep QueueKind kind, @Sweep boolean binding, Rig rig, Client client) {
    for (int bits = binding ? 1 : 0; bits <= ALL_SLICES; bits++) {
      int mask = bits | (binding ? Request.SLICE_DEMAND : 0);
      List<Integer> named =
          rig.slices().stream().filter(slice -> (mask & 1 << slice) != 0).toList();
      if (binding && named.isEmpty()) {
        assertThat(client.call(kind.request(2, mask))).hasStatus(ENOENT);
      } else {
        assertGoesRound(client, kind, mask, named.isEmpty() ? rig.slices() : named);
      }
    }
  }

  @ZhpeTest(
      id = "slice-mask-spare-bits",
      rule =
          "Bits 4 to 6 of a slice mask mean nothing, and never give the driver's receive queue 0.",
      sourced = "zhpe_queue.c zhpe_req_RQALLOC")
  void maskSpareBits(@Sweep QueueKind kind, Rig rig, Client client) {
    assertGoesRound(client, kind, 0x70, rig.slices());
    for (int slice : rig.slices()) {
      Allocated queue = kind.allocate(client, 0x70 | demand(slice));

      assertThat(queue.slice()).as("slice").isEqualTo(slice);
      if (kind == QueueKind.RDM) {
        assertThat(queue.queue()).as("queue").isNotZero();
      }
    }
  }

  @ZhpeTest(
      id = "slice-demand-none",
      rule =
          "A binding mask without slices gives EINVAL for a command queue, and EPERM for a receive"
              + " queue.",
      sourced = "zhpe_queue.c alloc_rqueue")
  void maskDemandsNone(@Sweep QueueKind kind, Client client) {
    assertThat(client.call(kind.request(2, Request.SLICE_DEMAND)))
        .hasStatus(kind == QueueKind.XDM ? EINVAL : EPERM);
  }

  @ZhpeTest(
      id = "slice-turns-apart",
      rule = "Command and receive queues take their turns apart, and RQALLOC_SPECIFIC takes none.",
      sourced = "zhpe_queue.c rdm_choose_slice_queue")
  void turnsApart(Rig rig, Client client) {
    List<Integer> slices = rig.slices();
    rig.require(slices.size() > 1, "more than one slice");
    QueueKind.RDM.allocate(client, demand(slices.get(0)));
    QueueKind.XDM.allocate(client, demand(slices.get(1)));
    client.ok(new Request.RqAllocSpecific(2, context(slices.get(1), 200)));

    assertThat(QueueKind.RDM.allocate(client, 0).slice()).as("RDM slice").isEqualTo(slices.get(1));
    int third = slices.get(2 % slices.size());
    assertThat(QueueKind.XDM.allocate(client, 0).slice()).as("XDM slice").isEqualTo(third);
  }

  @ZhpeTest(
      id = "lowest-queue",
      rule = "A command queue gets the lowest free number of its slice.",
      sourced = "zhpe_queue.c xdm_choose_slice_queue")
  void lowestQueue(Rig rig, Client client) {
    int mask = demand(rig.slices().get(0));
    List<Allocated> queues =
        Stream.generate(() -> QueueKind.XDM.allocate(client, mask)).limit(5).toList();
    assertThat(queues.stream().map(Allocated::queue).toList()).isSorted().doesNotHaveDuplicates();

    client.ok(queues.get(1).free());
    client.ok(queues.get(3).free());

    for (int freed : List.of(1, 3)) {
      Allocated next = QueueKind.XDM.allocate(client, mask);
      assertThat(next.queue()).as("queue").isEqualTo(queues.get(freed).queue());
    }
  }

  @ZhpeTest(
      id = "vector-choice",
      rule =
          "A receive queue gets the first free number on the first vector with the fewest queues.",
      sourced = "zhpe_queue.c distribute_irq")
  void vectorChoice(Rig rig, Client client) {
    for (int slice : rig.slices()) {
      Response.RqInfo info = client.ok(new Request.RqAlloc(2, demand(slice))).info();
      assertNumbering(info);
      int vectors = QUEUES_PER_SLICE / info.clump();

      // Queue 0 is the driver's, and counts as the first.
      for (int nth = 1; nth <= 2 * vectors; nth++) {
        int due = nth % vectors * info.clump() + nth / vectors;
        assertThat(info.queue()).as("receive queue %d of slice %d", nth, slice).isEqualTo(due);
        info = client.ok(new Request.RqAlloc(2, demand(slice))).info();
        assertNumbering(info);
      }
    }
  }

  @ZhpeTest(
      id = "specific",
      rule = "RQALLOC_SPECIFIC gives the queue whose context id is asked for, with its vector.",
      sourced = "zhpe_queue.c alloc_rqspecific")
  void specific(@Sweep({1, 7, 8, 64, 255}) int queue, Rig rig, Client client) {
    for (int slice : rig.slices()) {
      Response.RqInfo info =
          client.ok(new Request.RqAllocSpecific(100, context(slice, queue))).info();

      assertThat(info.rspctxid()).as("rspctxid").isEqualTo(context(slice, queue));
      assertThat(info.cmplq().ent()).as("entries").isEqualTo(128);
      assertNumbering(info);
      rig.host().openPoll(info.irqVector()).close();
    }
  }

  @ZhpeTest(
      id = "specific-any",
      rule = "RQALLOC_SPECIFIC of context 0 chooses as RQALLOC does.",
      sourced = "zhpe_queue.c zhpe_req_RQALLOC")
  void specificAny(Rig rig, Client client) {
    List<Integer> slices = rig.slices();
    QueueKind.RDM.allocate(client, demand(slices.get(slices.size() - 1)));

    for (int slice : slices) {
      Response.RqInfo info = client.ok(new Request.RqAllocSpecific(2, 0)).info();
      assertThat(info.slice()).as("slice").isEqualTo(slice);
      assertNumbering(info);
    }
  }

  @ZhpeTest(
      id = "specific-invalid",
      rule =
          "RQALLOC_SPECIFIC gives EINVAL for queue 0 of a slice, and for a context beyond the"
              + " last.",
      sourced = "zhpe_queue.c zhpe_user_req_RQALLOC_SPECIFIC")
  void specificInvalid(Client client) {
    for (int context : List.of(1, 2, 3, 1024, 1028, 1 << 24 | 4, Integer.MIN_VALUE | 4, -1)) {
      assertThat(client.call(new Request.RqAllocSpecific(2, context))).hasStatus(EINVAL);
    }
  }

  @ZhpeTest(
      id = "specific-absent-slice",
      rule = "RQALLOC_SPECIFIC gives ENOENT for a slice that the bridge lacks.",
      sourced = "zhpe_queue.c alloc_rqspecific")
  void specificAbsentSlice(Rig rig, Client client) {
    rig.require(rig.slices().size() < SLICES, "a bridge that lacks a slice");

    for (int slice = 0; slice < SLICES; slice++) {
      assertThat(client.call(new Request.RqAllocSpecific(2, context(slice, 1))))
          .hasStatus(rig.slices().contains(slice) ? Errno.OK : ENOENT);
    }
  }

  @ZhpeTest(
      id = "specific-in-use",
      rule =
          "RQALLOC_SPECIFIC gives EADDRINUSE until the queue is freed, and RQALLOC passes over what"
              + " it took.",
      sourced = "zhpe_queue.c alloc_rqspecific")
  void specificInUse(Client client) {
    Response.RqInfo first = client.ok(new Request.RqAlloc(2, 0)).info();
    Request.RqAllocSpecific same = new Request.RqAllocSpecific(2, first.rspctxid());

    assertThat(client.call(same)).hasStatus(EADDRINUSE);
    client.ok(new Request.RqFree(first));
    assertThat(client.call(same)).succeeded();
    assertThat(client.call(same)).hasStatus(EADDRINUSE);
    Allocated next = QueueKind.RDM.allocate(client, demand(first.slice()));
    assertThat(next.queue()).as("queue").isNotEqualTo(first.queue());
  }

  @ZhpeTest(
      id = "exhaust",
      rule =
          "A hint fills its slice first, all queues but the driver's can be had before ENOENT, and"
              + " all come back.",
      sourced = "zhpe_queue.c alloc_xqueue")
  void exhaust(@Sweep QueueKind kind, @Sweep({0, 1, 2}) int hint, Client client) {
    List<Allocated> queues = kind.allocateAll(client, hint);

    assertThat(queues.size()).as("queues allocated").isEqualTo(available(client, kind));
    long different = queues.stream().map(Allocated::name).distinct().count();
    assertThat(different).as("different queues").isEqualTo(queues.size());
    List<Allocated> hinted =
        queues.stream().filter(queue -> (hint & 1 << queue.slice()) != 0).toList();
    boolean hintedFirst = queues.subList(0, hinted.size()).equals(hinted);
    Checks.check(hintedFirst, "Another slice was used while the hinted one had queues left");

    queues.forEach(queue -> client.ok(queue.free()));
    int again = kind.allocateAll(client, hint).size();
    assertThat(again).as("queues allocated again").isEqualTo(queues.size());
  }

  @ZhpeTest(
      id = "exhaust-demand",
      rule = "A binding mask gives ENOENT when its slice is full, until a queue there is freed.",
      sourced = "zhpe_queue.c alloc_rqueue")
  void exhaustDemand(@Sweep QueueKind kind, Rig rig, Client client) {
    int slice = rig.slices().get(rig.slices().size() - 1);
    List<Allocated> queues = kind.allocateAll(client, demand(slice));
    Stream<Integer> slices = queues.stream().map(Allocated::slice);
    assertThat(slices.distinct()).as("slices").containsExactly(slice);
    int count = queues.size();
    assertThat(count).as("queues allocated").isBetween(QUEUES_PER_SLICE - 1, QUEUES_PER_SLICE);
    Allocated freed = queues.get(rig.random().nextInt(queues.size()));

    client.ok(freed.free());

    List<Allocated> again = kind.allocateAll(client, demand(slice));
    assertThat(again).extracting(Allocated::name).containsExactly(freed.name());
  }

  @ZhpeTest(
      id = "exhaust-close",
      rule = "Close frees every queue that is left.",
      sourced = "zhpe_core.c zhpe_release")
  void exhaustClose(@Sweep QueueKind kind, Rig rig, Client client) {
    kind.allocateAll(client, 0);

    client.close();

    int again = kind.allocateAll(new Client(rig), 0).size();
    assertThat(again).as("queues allocated").isEqualTo(available(client, kind));
  }

  private static int context(int slice, int queue) {
    return queue * SLICES + slice;
  }

  /** Where the round starts depends on earlier allocations. */
  private static void assertGoesRound(
      Client client, QueueKind kind, int mask, List<Integer> slices) {
    int previous = kind.allocate(client, mask).slice();
    assertThat(previous).as("slice for mask %#x", mask).isIn(slices);
    for (int i = 0; i < slices.size(); i++) {
      int expected = slices.get((slices.indexOf(previous) + 1) % slices.size());
      int slice = kind.allocate(client, mask).slice();
      assertThat(slice).as("slice after %d for mask %#x", previous, mask).isEqualTo(expected);
      previous = expected;
    }
  }

  private static void assertNumbering(Response.RqInfo info) {
    assertThat(info.queue()).as("queue of %s", info).isNotZero();
    assertThat(info.clump()).as("clump of %s", info).isIn(8, 16, 32, 64, 128, 256);
    int context = context(info.slice(), info.queue());
    assertThat(info.rspctxid()).as("rspctxid of %s", info).isEqualTo(context);
    int vector = info.slice() * VECTORS_PER_SLICE + info.queue() / info.clump();
    assertThat(info.irqVector()).as("irq_vector of %s", info).isEqualTo(vector);
  }

  /** The driver keeps one command queue, and receive queue 0 of each slice. */
  private static int available(Client client, QueueKind kind) {
    Response.Attributes limits = client.init().attr();
    return kind == QueueKind.XDM
        ? limits.maxTxQueues() - 1
        : limits.maxRxQueues() - limits.numSlices();
  }
}
