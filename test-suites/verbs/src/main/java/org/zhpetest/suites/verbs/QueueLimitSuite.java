package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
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
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.QpCapacity;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.QueuePair;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;

/** The room that queue pairs are granted, and what they do beyond it. */
@VerbsTests
final class QueueLimitSuite {
  private static final long SLACK = SendQueueSuite.SLACK;

  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-create",
      rule =
          "A new queue pair is in RESET, has a number of its own, and at least the room that was"
              + " asked, also by a query.",
      sourced = "ibv_create_qp(3), ibv_query_qp(3)")
  void create(@Sweep QpType type, Adapter adapter) {
    CompletionQueue cq = adapter.cq(100);
    int segments = Math.min(3, adapter.device().maxSge());
    QpCapacity asked =
        new QpCapacity(
            100, 100, Math.max(1, segments - 1), segments, adapter.has(Feature.INLINE) ? 32 : 0);
    QueuePair qp = adapter.qp(type, cq, cq, null, asked);
    assertThat(qp.number()).isNotEqualTo(adapter.qp(type, cq, cq, null, asked).number());
    if (adapter.has(Feature.QP_STATES)) {
      assertThat(qp.state()).isEqualTo(QpState.RESET);
    }
    if (adapter.has(Feature.INFINIBAND_TRANSPORT)) {
      assertThat(qp.number()).isBetween(2, QueuePair.MULTICAST - 1);
    }
    for (QpCapacity granted : List.of(qp.capacity(), qp.queryCapacity())) {
      assertThat(granted.sends()).as("max_send_wr").isGreaterThanOrEqualTo(asked.sends());
      assertThat(granted.receives()).as("max_recv_wr").isGreaterThanOrEqualTo(asked.receives());
      assertThat(granted.sendSegments())
          .as("max_send_sge")
          .isGreaterThanOrEqualTo(asked.sendSegments());
      assertThat(granted.receiveSegments())
          .as("max_recv_sge")
          .isGreaterThanOrEqualTo(asked.receiveSegments());
      assertThat(granted.inlineBytes())
          .as("max_inline_data")
          .isGreaterThanOrEqualTo(asked.inlineBytes());
    }
  }

  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-too-large",
      rule = "A queue beyond max_qp_wr, or with lists beyond max_sge, is refused.",
      sourced = "ibv_query_device(3)")
  void tooLarge(@Sweep QpType type, Adapter adapter) {
    CompletionQueue cq = adapter.cq(1);
    // Some devices round their limits down, so one more than those may still fit.
    int many = 2 * adapter.device().maxQpRequests() + 1;
    int segments = 8 * adapter.device().maxSge() + 1;
    for (QpCapacity asked :
        List.of(
            new QpCapacity(1, 1, segments, 1, 0),
            new QpCapacity(1, 1, 1, segments, 0),
            new QpCapacity(many, 1, 1, 1, 0),
            new QpCapacity(1, many, 1, 1, 0))) {
      // The limit is in the title, so that a known failure of one does not excuse the other.
      String limit = asked.sends() == many || asked.receives() == many ? "max_qp_wr" : "max_sge";
      assertRefused(
          "more than " + limit + " in " + asked, () -> adapter.qp(type, cq, cq, null, asked));
    }
  }

  @Needs(Feature.QP_STATES)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-receives-full",
      rule =
          "A receive queue takes at least as many requests as it reports, and when it is full"
              + " refuses with ENOMEM.",
      sourced = "rdma-core test_qpex.py test_full_rq_bad_flow")
  void receivesFull(@Sweep QpType type, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);
    QueuePairSuite.advance(endpoint, QpState.INIT);
    QueuePair qp = endpoint.qp();
    long room = qp.capacity().receives();

    Segment spare = adapter.spare();
    LongStream.range(0, room).forEach(id -> qp.postReceive(id, spare));
    assertFailsWith(
        Errno.ENOMEM,
        () -> LongStream.range(room, SLACK * room).forEach(id -> qp.postReceive(id, spare)));
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "qp-sends-full",
      rule =
          "A list that overfills a send queue is refused with ENOMEM, and the requests that fit"
              + " stay posted.",
      sourced = Sources.POST_SEND)
  void sendsFull(Adapter adapter) {
    Connection connection = adapter.connection();
    QueuePair qp = connection.requester().qp();
    int room = qp.capacity().sends();
    SendRequest[] list = Exchanges.numbered(SLACK * room, id -> SendRequest.send());

    assertFailsWith(Errno.ENOMEM, () -> qp.postSend(list));

    int count = Math.min(room, Adapter.CAPACITY.receives());
    Segment spare = adapter.spare();
    LongStream.range(0, count).forEach(id -> connection.responder().qp().postReceive(id, spare));
    Exchanges.assertInOrder(connection.requester().sent(count), 0, count);
  }

  @Needs(Feature.UD)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-too-many-segments",
      rule = "A receive with more segments than the queue pair was granted is refused.",
      sourced = "rdma-core test_qpex.py test_rq_with_larger_sgl_bad_flow")
  void tooManySegments(Rig rig, Adapter adapter) {
    Endpoint endpoint = adapter.datagramEndpoint();
    Segment[] segments = new Segment[endpoint.qp().capacity().receiveSegments() + 1];
    Arrays.fill(segments, adapter.buffer(rig.background(64)).whole());

    assertRefused("the receive", () -> endpoint.postReceive(1, segments));
  }

  @Needs(Feature.RC)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-too-many-send-segments",
      rule =
          "A send with more segments than the queue pair was granted is refused, and it works on.",
      sourced = "ibv_create_qp(3)")
  void tooManySendSegments(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    Segment[] segments = new Segment[connection.requester().qp().capacity().sendSegments() + 1];
    Arrays.fill(segments, adapter.spare());
    assertRefused("the send", () -> connection.requester().post(SendRequest.send(segments)));
    Exchanges.assertWorks(rig, connection);
  }
}
