package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;

/** Requests whose data is in several pieces. */
@VerbsTests
@Needs(Feature.RC)
@AlsoThrough(Api.EX)
final class SegmentSuite {
  static final List<Move> OUTBOUND = RcDeliverySuite.OUTBOUND;
  private static final long GUARD = 61;

  /** The lengths of a list's pieces. A device with shorter lists gets the first of them. */
  enum Lengths {
    EQUAL,
    GROWING,
    SHRINKING;

    List<Integer> of(int count, int unit) {
      return IntStream.range(0, count)
          .mapToObj(i -> unit * (this == EQUAL ? 2 : this == GROWING ? i + 1 : count - i))
          .toList();
    }
  }

  /** Buffers that together hold one message, each between {@code guard} other bytes. */
  private record Pieces(List<RegisteredBuffer> buffers, long guard) {
    static Pieces holding(Adapter adapter, Bytes data, List<Integer> lengths) {
      return new Pieces(split(data, lengths).stream().map(adapter::buffer).toList(), 0);
    }

    static Pieces empty(Adapter adapter, List<Integer> lengths) {
      Rig rig = adapter.rig();
      return new Pieces(
          lengths.stream()
              .map(length -> adapter.buffer(rig.background(length + 2 * GUARD)))
              .toList(),
          GUARD);
    }

    Segment[] segments() {
      return buffers.stream()
          .map(buffer -> buffer.segment(guard, buffer.length() - 2 * guard))
          .toArray(Segment[]::new);
    }

    RemoteAddress remote() {
      return buffers.get(0).remote(guard);
    }

    void assertHold(Bytes data) {
      long at = 0;
      for (RegisteredBuffer buffer : buffers) {
        long length = buffer.length() - 2 * guard;
        assertThat(buffer).changedOnlyTo(guard, data.range(at, length));
        at += length;
      }
    }
  }

  private static List<Bytes> split(Bytes data, List<Integer> lengths) {
    List<Bytes> pieces = new ArrayList<>();
    long at = 0;
    for (int length : lengths) {
      pieces.add(data.range(at, length));
      at += length;
    }
    return pieces;
  }

  private static int sum(List<Integer> lengths) {
    return lengths.stream().mapToInt(length -> length).sum();
  }

  /** The most segments in a request of this kind. */
  private static int mostSegments(Adapter adapter, Move op) {
    int most = adapter.capacity().sendSegments();
    return op == Move.READ
        ? Math.min(most, adapter.context().queryExtended().maxReadSegments())
        : most;
  }

  /** The remote side of a WRITE or a READ is in one piece, whatever its list says. */
  private static void check(Connection connection, Move op, List<Integer> from, List<Integer> to) {
    Adapter adapter = connection.requester().adapter();
    int total = sum(from);
    Bytes data = adapter.rig().payload(total);
    Pieces sources = Pieces.holding(adapter, data, op == Move.READ ? List.of(total) : from);
    Pieces targets = Pieces.empty(adapter, op == Move.WRITE ? List.of(total) : to);
    switch (op) {
      case SEND -> {
        connection.responder().postReceive(1, targets.segments());
        connection.requester().run(SendRequest.send(sources.segments()));
        assertThat(connection.responder().received()).isReceive(1, total);
      }
      case WRITE -> {
        connection.requester().run(SendRequest.write(targets.remote(), sources.segments()));
        connection.awaitPlacement();
      }
      case READ ->
          connection.requester().run(SendRequest.read(sources.remote(), targets.segments()));
    }
    targets.assertHold(data);
  }

  @ZhpeTest(
      id = "rc-segments",
      rule = "Data is gathered from, and scattered to, several regions in the order of the list.",
      sourced = Sources.POST_SEND)
  void segments(@Sweep Move op, Rig rig, Adapter adapter) {
    rig.require(mostSegments(adapter, op) >= 4, "an adapter with lists of 4 segments");
    check(adapter.connection(), op, List.of(1, 4097, 1870, 32), List.of(1023, 2, 4968, 7));
  }

  @ZhpeTest(
      id = "rc-segment-lists",
      rule = "A list of any length up to the limit moves the sum of its segments.",
      sourced = Sources.POST_SEND)
  void lists(@Sweep Move op, @Sweep Lengths lengths, Rig rig, Adapter adapter) {
    int most = mostSegments(adapter, op);
    rig.require(most > 1, "an adapter with lists of several segments");
    Connection connection = adapter.connection();
    for (int count = 2; count <= most; count++) {
      check(connection, op, lengths.of(count, 333), lengths.of(count, 333));
    }
  }

  @Needs(Feature.INLINE)
  @ZhpeTest(
      id = "rc-inline-list",
      rule = "Inline data in several pieces arrives as one message, in the order of the list.",
      sourced = Sources.BUILDERS)
  void inlineLists(
      @Sweep(from = "OUTBOUND") Move op, @Sweep Lengths lengths, Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    for (int count = 2; count <= adapter.capacity().sendSegments(); count++) {
      List<Integer> sizes = lengths.of(count, 3);
      Bytes data = rig.payload(sum(sizes));
      Pieces target = Pieces.empty(adapter, List.of(sum(sizes)));
      List<byte[]> pieces = split(data, sizes).stream().map(Bytes::toArray).toList();
      op.runInline(connection, pieces, target.buffers.get(0), GUARD);
      target.assertHold(data);
    }
  }
}
