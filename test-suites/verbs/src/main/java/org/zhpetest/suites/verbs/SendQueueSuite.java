package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.QpCapacity;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.QueuePair;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendOpcode;
import org.zhpetest.rdma.verbs.SendRequest;

/** The ring of a send queue, and the batches of the builders. */
@VerbsTests
@Needs(Feature.RC)
final class SendQueueSuite {
  private static final long SLOT = 16;

  /** A device may round a queue up without saying so, but not by this factor. */
  static final int SLACK = 16;

  /** What makes a batch fail. */
  enum Flaw implements Needs.Value {
    TOO_MANY_SEGMENTS,
    INLINE_TOO_LONG,
    TOO_MANY_REQUESTS;

    @Override
    public Set<Feature> needs() {
      return this == INLINE_TOO_LONG ? Set.of(Feature.INLINE) : Set.of();
    }
  }

  /** WRITEs of which each has its own slot of the target, between guards of one slot. */
  private record Slots(Connection connection, RegisteredBuffer source, RegisteredBuffer target) {
    static Slots of(Adapter adapter, IntUnaryOperator countForCapacity) {
      Connection connection = adapter.connection();
      long bytes =
          SLOT * countForCapacity.applyAsInt(connection.requester().qp().capacity().sends());
      Rig rig = adapter.rig();
      return new Slots(
          connection,
          adapter.buffer(rig.payload(bytes)),
          adapter.buffer(rig.background(bytes + 2 * SLOT)));
    }

    Endpoint requester() {
      return connection.requester();
    }

    long count() {
      return source.length() / SLOT;
    }

    SendRequest write(long slot) {
      return SendRequest.write(place(slot), source.segment(slot * SLOT, SLOT)).id(slot);
    }

    SendRequest inline(long slot) {
      return SendRequest.write(place(slot))
          .inline(source.initial().range(slot * SLOT, SLOT).toArray())
          .id(slot);
    }

    RemoteAddress place(long slot) {
      return target.remote((slot + 1) * SLOT);
    }

    SendRequest[] writes(long first, long end) {
      return LongStream.range(first, end).mapToObj(this::write).toArray(SendRequest[]::new);
    }

    /** Posts them as one list, and waits for all. */
    void run(long first, SendRequest... requests) {
      requester().post(requests);
      Exchanges.assertInOrder(requester().sent(requests.length), first, requests.length);
    }

    /** So many slots from the first on were written, and nothing else happened. */
    void assertWritten(long slots) {
      connection.awaitPlacement();
      requester().assertIdle();
      assertThat(target).changedOnlyTo(SLOT, source.initial().range(0, slots * SLOT));
    }
  }

  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "rc-ring-wrap",
      rule =
          "A send queue goes round, also in the middle of a list, and a request keeps nothing of"
              + " the one that had its place.",
      sourced = Sources.POST_SEND)
  void wraps(@Sweep({1, 5}) int batch, Adapter adapter) {
    Slots slots = Slots.of(adapter, room -> (2 * room / batch + 3) * batch);
    boolean hasInline = adapter.has(Feature.INLINE);
    for (long first = 0; first < slots.count(); first += batch) {
      // Rings are powers of two, so every third request meets another kind on the next round.
      slots.run(
          first,
          LongStream.range(first, first + batch)
              .mapToObj(slot -> hasInline && slot % 3 == 0 ? slots.inline(slot) : slots.write(slot))
              .toArray(SendRequest[]::new));
    }
    slots.assertWritten(slots.count());
  }

  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "rc-ring-full",
      rule =
          "A send queue takes as many requests at once as it reports, wherever in its ring it"
              + " stands.",
      sourced = "ibv_create_qp(3)")
  void full(@Sweep({0, 1, 5}) int used, Adapter adapter) {
    Slots slots = Slots.of(adapter, room -> used + room);
    LongStream.range(0, used).forEach(slot -> slots.run(slot, slots.write(slot)));
    SendRequest[] list = slots.writes(used, slots.count());
    // The send queue may be longer than the completion queue.
    Stream.of(list).limit(list.length - 1L).forEach(SendRequest::unsignalled);
    slots.requester().post(list);
    assertThat(slots.requester().sent()).is(CompletionOpcode.RDMA_WRITE).hasId(slots.count() - 1);
    slots.assertWritten(slots.count());
  }

  @Needs({Feature.EXTENDED_POSTING, Feature.EXTENDED_POLLING})
  @ZhpeTest(
      id = "wr-abort",
      rule = "An aborted batch is not carried out, and takes no room in the queue.",
      sourced = Sources.BUILDERS)
  void aborted(@Sweep({0, 3}) int before, Adapter any) {
    Slots slots = Slots.of(any.through(Api.EX), room -> before + 1 + 8);
    QueuePair qp = slots.requester().qp();
    LongStream.range(0, before).forEach(slot -> slots.run(slot, slots.write(slot)));
    for (int built = 0; built <= qp.capacity().sends(); built += 8) {
      any.rig().step("build 8 WRITEs, and abort");
      qp.buildAndAbort(slots.writes(before + 1L, slots.count()));
    }
    slots.run(before, slots.write(before));
    slots.assertWritten(before + 1L);
  }

  @Needs({Feature.EXTENDED_POSTING, Feature.EXTENDED_POLLING})
  @ZhpeTest(
      id = "wr-failed-batch",
      rule =
          "If one request of a batch is invalid, ibv_wr_complete fails, none is carried out, and"
              + " the queue pair works on.",
      sourced = Sources.BUILDERS)
  void failed(@Sweep Flaw flaw, Adapter any) {
    Slots slots = Slots.of(any.through(Api.EX), room -> 4);
    QueuePair qp = slots.requester().qp();
    QpCapacity room = qp.capacity();
    List<SendRequest> batch = new ArrayList<>(List.of(slots.write(1)));
    switch (flaw) {
      case TOO_MANY_SEGMENTS -> {
        Segment[] list = new Segment[room.sendSegments() + 1];
        Arrays.fill(list, slots.source.segment(0, 1));
        batch.add(SendRequest.write(slots.place(2), list));
      }
      case INLINE_TOO_LONG ->
          batch.add(SendRequest.send().inline(new byte[room.inlineBytes() + 1]));
      case TOO_MANY_REQUESTS ->
          batch.addAll(Collections.nCopies(SLACK * room.sends(), slots.write(2).unsignalled()));
    }
    batch.add(slots.write(3));

    any.rig().step("build " + batch.size() + " requests with " + flaw);
    assertRefused("the batch", () -> qp.build(batch.toArray(SendRequest[]::new)));

    slots.run(0, slots.write(0));
    slots.assertWritten(1);
  }

  @Needs({Feature.EXTENDED_POSTING, Feature.EXTENDED_POLLING})
  @ZhpeTest(
      id = "wr-interleaved",
      rule =
          "Batches of the builders and lists of ibv_post_send may take turns on one queue pair, and"
              + " keep their order.",
      sourced = Sources.BUILDERS)
  void interleaved(Adapter any) {
    Slots slots = Slots.of(any.through(Api.EX), room -> 20);
    QueuePair qp = slots.requester().qp();
    for (long first = 0; first < slots.count(); first += 5) {
      any.rig().step("build 2 WRITEs, and post 3");
      qp.build(slots.writes(first, first + 2));
      qp.postSend(slots.writes(first + 2, first + 5));
    }
    Exchanges.assertInOrder(slots.requester().sent(20), 0, 20);
    slots.assertWritten(20);
  }

  @Needs(Feature.EXTENDED_POSTING)
  @ZhpeTest(
      id = "wr-unsupported",
      rule = "A queue pair is refused if it asks for a builder that its type cannot have.",
      sourced = Sources.BUILDERS)
  void unsupported(@Sweep QpType type, Adapter adapter) {
    SendOpcode foreign = type == QpType.RC ? SendOpcode.TSO : SendOpcode.RDMA_READ;
    CompletionQueue cq = adapter.cq(1);
    assertRefused(
        foreign + " on " + type,
        () ->
            adapter
                .pd()
                .createQp(
                    type, cq, cq, null, adapter.capacity(), Set.of(SendOpcode.SEND, foreign)));
  }

  @Needs({Feature.INLINE, Feature.EXTENDED_POSTING, Feature.EXTENDED_POLLING})
  @ZhpeTest(
      id = "wr-inline-setter",
      rule = "An inline setter alone makes the data inline, without IBV_SEND_INLINE in wr_flags.",
      sourced = Sources.BUILDERS)
  void inlineWithoutFlag(Adapter any) {
    Slots slots = Slots.of(any.through(Api.EX), room -> 1);
    slots.run(0, slots.inline(0).withoutInlineFlag());
    slots.assertWritten(1);
  }
}
