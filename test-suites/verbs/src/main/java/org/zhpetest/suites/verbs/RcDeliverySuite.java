package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.zhpetest.harness.Bytes;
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
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.QpAttribute;
import org.zhpetest.rdma.verbs.QpAttributes;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;
import org.zhpetest.suites.common.GuardedCopy;

/** Immediate and inline data, order and retries on RC. */
@VerbsTests
@Needs(Feature.RC)
@AlsoThrough(Api.EX)
final class RcDeliverySuite {
  static final List<Move> OUTBOUND = List.of(Move.WRITE, Move.SEND);

  private static final List<Integer> IMMEDIATES = List.of(0, 1, 0x01020304, Integer.MIN_VALUE, -1);

  @Needs(Feature.IMMEDIATE)
  @ZhpeTest(
      id = "rc-immediate",
      rule =
          "Immediate data arrives unchanged in a receive completion, after the bytes. A WRITE"
              + " leaves the receive's own buffer alone.",
      sourced = Sources.TRANSPORT)
  void immediate(
      @Sweep(from = "OUTBOUND") Move op, @Sweep({0, 1, 4097}) long bytes, Adapter adapter) {
    checkImmediates(adapter.connection(), op, bytes);
  }

  static void checkImmediates(Connection connection, Move op, long bytes) {
    Adapter adapter = connection.requester().adapter();
    Rig rig = adapter.rig();
    RegisteredBuffer unused = adapter.buffer(rig.background(64));
    for (int value : IMMEDIATES) {
      GuardedCopy copy = GuardedCopy.of(rig, bytes, 0, 0);
      RegisteredBuffer source = adapter.buffer(copy.payload());
      RegisteredBuffer target = adapter.buffer(copy.background());
      Segment[] data =
          bytes == 0 ? new Segment[0] : new Segment[] {source.segment(copy.from(), bytes)};
      boolean write = op == Move.WRITE;
      Segment room = write ? unused.whole() : target.segment(copy.to(), bytes + 1);
      connection.responder().postReceive(value, room);
      connection.requester().post(op.request(target.remote(copy.to()), data).immediate(value));

      assertThat(connection.responder().received())
          .is(write ? CompletionOpcode.RECV_RDMA_WITH_IMM : CompletionOpcode.RECV)
          .hasId(value)
          .hasImmediate(value)
          .hasLength(bytes);
      copy.assertDone(source, target);
      assertThat(connection.requester().sent())
          .is(write ? CompletionOpcode.RDMA_WRITE : CompletionOpcode.SEND);
    }
    assertThat(unused).isUnchanged();
  }

  @Needs(Feature.INLINE)
  @ZhpeTest(
      id = "rc-inline",
      rule =
          "Inline data of every length arrives without being registered, also across a cache line.",
      sourced = Sources.POST_SEND)
  void inline(
      @Sweep(from = "OUTBOUND") Move op, @Sweep({0, 61}) long offset, Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    RegisteredBuffer target = adapter.buffer(rig.background(256));
    for (int bytes = 1; bytes <= adapter.capacity().inlineBytes(); bytes++) {
      Bytes data = rig.payload(bytes);
      target.initial().copyTo(target.memory(), 0);

      op.runInline(connection, List.of(data.toArray()), target, 64 + offset);
      assertThat(target).changedOnlyTo(64 + offset, data);
    }
  }

  @Needs(Feature.INLINE)
  @ZhpeTest(
      id = "rc-inline-too-long",
      rule = "More inline data than the queue pair was granted is refused, and it works on.",
      sourced = "ibv_create_qp(3)")
  void inlineTooLong(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    byte[] data = new byte[connection.requester().qp().capacity().inlineBytes() + 1];

    SendRequest send = SendRequest.send().inline(data);
    assertRefused(data.length + " inline bytes", () -> connection.requester().post(send));

    Exchanges.assertWorks(rig, connection);
  }

  @ZhpeTest(
      id = "rc-order",
      rule = "A list of sends fills the receives, and completes, in order.",
      sourced = Sources.POST_SEND)
  void order(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    int count = Adapter.CAPACITY.sends();
    long size = 1500;
    RegisteredBuffer source = adapter.buffer(rig.payload(count * size));
    RegisteredBuffer target = adapter.buffer(rig.background((count + 2) * size));
    for (long id = 0; id < count; id++) {
      connection.responder().postReceive(id, target.segment((id + 1) * size, size));
    }
    SendRequest[] sends =
        Exchanges.numbered(count, id -> SendRequest.send(source.segment(id * size, size)));

    connection.requester().post(sends);

    Exchanges.assertInOrder(connection.requester().sent(count), 0, count);
    Exchanges.assertInOrder(connection.responder().received(count), 0, count);
    assertThat(target).changedOnlyTo(size, source.initial());
  }

  @ZhpeTest(
      id = "rc-unsignalled",
      rule = "An unsignalled request leaves no completion, and is done when a later one completes.",
      sourced = Sources.POST_SEND)
  void unsignalled(Rig rig, Adapter adapter) {
    Endpoint requester = adapter.connection().requester();
    RegisteredBuffer source = adapter.buffer(rig.payload(8000));
    RegisteredBuffer target = adapter.buffer(rig.background(10_000));
    RegisteredBuffer readBack = adapter.buffer(rig.background(8000));

    for (long at = 0; at < 8000; at += 1000) {
      requester.post(
          SendRequest.write(target.remote(1000 + at), source.segment(at, 1000)).unsignalled());
    }
    requester.run(SendRequest.read(target.remote(1000), readBack.whole()));

    requester.assertIdle();
    assertThat(target).changedOnlyTo(1000, source.initial());
    assertThat(readBack).hasSameBytesAs(source.initial());
  }

  @ZhpeTest(
      id = "rc-fence",
      rule = "A fenced WRITE starts only when the READ before it has filled its source.",
      sourced = Sources.POST_SEND)
  void fence(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    Endpoint requester = connection.requester();
    long size = 65536;
    RegisteredBuffer source = adapter.buffer(rig.payload(size));
    RegisteredBuffer middle = adapter.buffer(rig.background(size));
    RegisteredBuffer target = adapter.buffer(rig.background(size));

    requester.post(
        SendRequest.read(source.remote(0), middle.whole()).id(0),
        SendRequest.write(target.remote(0), middle.whole()).id(1).fenced());

    Exchanges.assertInOrder(requester.sent(2), 0, 2);
    connection.awaitPlacement();
    assertThat(target).hasSameBytesAs(source.initial());
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "rc-many-reads",
      rule = "READs beyond the number that may be outstanding wait for their turn.",
      sourced = Sources.MODIFY_QP)
  void manyReads(@Sweep({1, 4}) int outstanding, Rig rig, Adapter adapter) {
    Map<QpAttribute, Integer> limits =
        Map.of(
            QpAttribute.MAX_QP_RD_ATOMIC, outstanding, QpAttribute.MAX_DEST_RD_ATOMIC, outstanding);
    Endpoint requester = adapter.connection(limits).requester();
    RegisteredBuffer source = adapter.buffer(rig.payload(16 * 2000));
    RegisteredBuffer target = adapter.buffer(rig.background(18 * 2000));

    LongFunction<SendRequest> read =
        id -> SendRequest.read(source.remote(id * 2000), target.segment((id + 1) * 2000, 2000));
    requester.post(Exchanges.numbered(16, read));

    Exchanges.assertInOrder(requester.sent(16), 0, 16);
    assertThat(target).changedOnlyTo(2000, source.initial());
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "rc-late-receive",
      rule = "A SEND waits for its receive, and then arrives once.",
      sourced = Sources.TRANSPORT)
  void lateReceive(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    GuardedCopy copy = GuardedCopy.of(rig, 3000, 0, 0);
    RegisteredBuffer source = adapter.buffer(copy.payload());
    RegisteredBuffer target = adapter.buffer(copy.background());

    connection.requester().post(SendRequest.send(source.segment(copy.from(), 3000)));
    List<WorkCompletion> early = connection.requester().sendCq().await(1, Exchanges.SETTLE);
    assertThat(early).as("completions before the receive").isEmpty();
    connection.responder().postReceive(1, target.segment(copy.to(), 3000));

    assertThat(connection.requester().sent()).is(CompletionOpcode.SEND);
    assertThat(connection.responder().received()).is(CompletionOpcode.RECV).hasLength(3000);
    copy.assertDone(source, target);
    Exchanges.assertWorks(rig, connection);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "rc-no-receive",
      rule = "A SEND that finds no receive within its retries ends with RNR_RETRY_EXC_ERR.",
      sourced = Sources.TRANSPORT)
  void noReceive(@Sweep({0, 3}) int retries, Adapter adapter) {
    Connection connection = adapter.connection(Map.of(QpAttribute.RNR_RETRY, retries));

    assertThat(connection.requester().attempt(SendRequest.send()))
        .hasStatus(CompletionStatus.RNR_RETRY_EXC_ERR);

    connection.requester().assertReaches(QpState.ERR);
    assertThat(connection.responder().qp().state()).isEqualTo(QpState.RTS);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "rc-peer-gone",
      rule = "A request to a queue pair that no longer answers ends with RETRY_EXC_ERR.",
      sourced = "Linux rdmavt/qp.c loopback_qp_drop")
  void peerGone(@Sweep boolean destroyed, Rig rig, Adapter adapter) {
    Connection connection =
        adapter.connection(Map.of(QpAttribute.TIMEOUT, 12, QpAttribute.RETRY_CNT, 2));
    RegisteredBuffer target = adapter.buffer(rig.background(64));
    if (destroyed) {
      connection.responder().qp().close();
    } else {
      connection.responder().qp().modify(QpAttributes.to(QpState.ERR));
    }

    SendRequest write = SendRequest.write(target.remote(0), adapter.buffer(rig.payload(8)).whole());
    WorkCompletion completion = connection.requester().attempt(write);

    assertThat(completion).hasStatus(CompletionStatus.RETRY_EXC_ERR);
    assertThat(target).isUnchanged();
  }
}
