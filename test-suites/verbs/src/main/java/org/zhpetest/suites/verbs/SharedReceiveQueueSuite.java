package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.zhpetest.api.os.Errno;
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
import org.zhpetest.rdma.verbs.AsyncEvent;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.EventType;
import org.zhpetest.rdma.verbs.QpAttributes;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.SharedReceiveQueue;

/** Shared receive queues. */
@VerbsTests
@Needs(Feature.SHARED_RECEIVES)
final class SharedReceiveQueueSuite {
  private static final String CREATE = "ibv_create_srq(3)";
  private static final String MODIFY = "ibv_modify_srq(3)";

  private static Connection drawingOn(Adapter adapter, SharedReceiveQueue srq) {
    CompletionQueue cq = adapter.cq(256);
    return adapter.endpoint(QpType.RC).connect(adapter.endpoint(QpType.RC, cq, srq));
  }

  private static void post(Adapter adapter, SharedReceiveQueue srq, long first, int count) {
    Segment room = adapter.spare();
    LongStream.range(first, first + count).forEach(id -> srq.postReceive(id, room));
  }

  private static void consume(Connection connection, long first, int count) {
    for (long id = first; id < first + count; id++) {
      connection.requester().run(SendRequest.send());
      assertThat(connection.responder().received()).is(CompletionOpcode.RECV).hasId(id);
    }
  }

  @ZhpeTest(
      id = "srq-create",
      rule =
          "A new shared queue is not armed, takes as many receives as it was granted, and refuses"
              + " more when it is full.",
      sourced = CREATE)
  void create(@Sweep({1, 100}) int requests, Adapter adapter) {
    SharedReceiveQueue srq = adapter.pd().createSrq(requests, 1);
    SharedReceiveQueue.Attributes found = srq.query();
    assertThat(srq.capacity()).isGreaterThanOrEqualTo(requests);
    assertThat(found.requests()).isGreaterThanOrEqualTo(requests);
    assertThat(found.segments()).isPositive();
    assertThat(found.limit()).isZero();
    post(adapter, srq, 0, srq.capacity());
    int many = SendQueueSuite.SLACK * (found.requests() + 1);
    assertRefused(many + " more receives", () -> post(adapter, srq, 0, many));
  }

  @ZhpeTest(
      id = "srq-too-large",
      rule = "A shared queue beyond max_srq_wr is refused.",
      sourced = CREATE)
  void tooLarge(Adapter adapter) {
    assertRefused(
        "more than max_srq_wr",
        () -> adapter.pd().createSrq(adapter.device().maxSrqRequests() + 1, 1));
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "srq-resize",
      rule = "A resized shared queue has the room that was asked, and keeps its receives in order.",
      sourced = MODIFY)
  void resize(@Sweep({0, 3}) int held, Rig rig, Adapter adapter) {
    rig.require(adapter.device().resizesSrq(), "a device that resizes shared receive queues");
    SharedReceiveQueue srq = adapter.pd().createSrq(4, 1);
    Connection connection = drawingOn(adapter, srq);
    post(adapter, srq, 0, held);

    srq.resize(100);

    assertThat(srq.query().requests()).isGreaterThanOrEqualTo(100);
    post(adapter, srq, held, 100 - held);
    consume(connection, 0, 10);
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "srq-limit",
      rule = "An armed shared queue raises one event when fewer receives than its limit are left.",
      sourced = MODIFY)
  void limit(Rig rig, Adapter adapter) {
    SharedReceiveQueue srq = adapter.pd().createSrq(16, 1);
    Connection connection = drawingOn(adapter, srq);
    post(adapter, srq, 0, 10);
    srq.arm(5);
    assertThat(srq.query().limit()).isEqualTo(5);

    consume(connection, 0, 4);
    assertThat(Exchanges.events(adapter)).doesNotContain(EventType.SRQ_LIMIT_REACHED);
    consume(connection, 4, 2);
    Exchanges.awaitEvent(
        rig, adapter, new AsyncEvent(EventType.SRQ_LIMIT_REACHED, Optional.of(srq)));

    consume(connection, 6, 4);
    assertThat(Exchanges.events(adapter)).doesNotContain(EventType.SRQ_LIMIT_REACHED);
  }

  @ZhpeTest(
      id = "srq-limit-refused",
      rule = "A limit above the queue's size is refused, and changes nothing.",
      sourced = MODIFY)
  void refusedLimit(Adapter adapter) {
    SharedReceiveQueue srq = adapter.pd().createSrq(16, 1);
    SharedReceiveQueue.Attributes before = srq.query();

    assertFailsWith(Errno.EINVAL, () -> srq.arm(before.requests() + 2));

    assertThat(srq.query()).isEqualTo(before);
  }

  @Needs(Feature.RC)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "srq-shared",
      rule =
          "Queue pairs take a shared queue's receives in order, and each completion names its"
              + " taker.",
      sourced = "ibv_post_srq_recv(3)")
  void shared(Rig rig, Adapter adapter) {
    SharedReceiveQueue srq = adapter.pd().createSrq(16, 1);
    List<Connection> connections = Stream.generate(() -> drawingOn(adapter, srq)).limit(3).toList();
    RegisteredBuffer source = adapter.buffer(rig.payload(9 * 100));
    RegisteredBuffer target = adapter.buffer(rig.background(11 * 100));
    for (long id = 0; id < 9; id++) {
      srq.postReceive(id, target.segment(100 + id * 100, 100));
    }

    for (long id = 0; id < 9; id++) {
      Connection connection = connections.get(rig.random().nextInt(3));
      connection.requester().run(SendRequest.send(source.segment(id * 100, 100)));
      Endpoint taker = connection.responder();
      assertThat(taker.received()).is(CompletionOpcode.RECV).hasId(id).isFor(taker.qp());
    }

    assertThat(target).changedOnlyTo(100, source.initial());
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "srq-survives",
      rule = "A queue pair that fails leaves the shared receives to the others.",
      sourced = "Linux rdmavt/qp.c rvt_error_qp")
  void survives(Adapter adapter) {
    SharedReceiveQueue srq = adapter.pd().createSrq(16, 1);
    Endpoint failing = drawingOn(adapter, srq).responder();
    Connection other = drawingOn(adapter, srq);
    post(adapter, srq, 0, 4);

    failing.qp().modify(QpAttributes.to(QpState.ERR));

    consume(other, 0, 4);
    failing.assertIdle();
  }
}
