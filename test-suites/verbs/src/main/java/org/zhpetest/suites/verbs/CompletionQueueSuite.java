package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.zhpetest.api.os.Errno;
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
import org.zhpetest.rdma.verbs.AsyncEvent;
import org.zhpetest.rdma.verbs.CompletionField;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.CqSpec;
import org.zhpetest.rdma.verbs.EventType;
import org.zhpetest.rdma.verbs.LinkLayer;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.RouteHeader;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;

/** Making, resizing and polling completion queues. */
@VerbsTests
@AlsoThrough(Api.CQ_EX)
final class CompletionQueueSuite {
  private static final String RESIZE = "ibv_resize_cq(3)";

  /** Its sends complete on {@code cq}. */
  private static Connection sendingTo(Adapter adapter, CompletionQueue cq) {
    Endpoint requester = adapter.endpoint(QpType.RC, cq, adapter.cq(1));
    return requester.connect(adapter.endpoint(QpType.RC));
  }

  /** Leaves {@code count} completions on {@code cq}, with the ids from 0 on. */
  private static Connection fill(Adapter adapter, CompletionQueue cq, int count) {
    Connection connection = Exchanges.receivingOn(adapter, cq);
    Exchanges.postMessages(connection, 0, count);
    connection.requester().sent(count);
    // A read is answered only after the messages before it have been delivered.
    RegisteredBuffer any = adapter.buffer(Bytes.of("ab"));
    connection.requester().run(SendRequest.read(any.remote(0), any.segment(1, 1)));
    return connection;
  }

  private static void resize(Rig rig, CompletionQueue cq, int entries) {
    Exchanges.unlessLacking(
        rig,
        "a device that resizes completion queues",
        () -> {
          cq.resize(entries);
          return cq;
        });
  }

  @ZhpeTest(
      id = "cq-create",
      rule = "A new completion queue is empty, and at least as large as was asked.",
      sourced = "ibv_create_cq(3)")
  void create(@Sweep({1, 100, 128, 4096}) int entries, Adapter adapter) {
    CompletionQueue cq = adapter.cq(entries);

    assertThat(cq.capacity()).isGreaterThanOrEqualTo(entries);
    assertThat(cq.poll(16)).isEmpty();
  }

  @ZhpeTest(
      id = "cq-too-large",
      rule = "A completion queue beyond max_cqe is refused.",
      sourced = "rdma-core test_cq.py test_create_cq_bad_flow")
  void tooLarge(Adapter adapter) {
    assertFailsWith(Errno.EINVAL, () -> adapter.cq(adapter.device().maxCqEntries() + 1));
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "cq-resize",
      rule =
          "A resized queue has the room that was asked, keeps its completions in order, and takes"
              + " more.",
      sourced = RESIZE)
  void resized(
      @Sweep({20, 200, 4096}) int entries, @Sweep({0, 10}) int held, Rig rig, Adapter adapter) {
    CompletionQueue cq = adapter.cq(100);
    Connection connection = fill(adapter, cq, held);

    resize(rig, cq, entries);

    assertThat(cq.capacity()).isGreaterThanOrEqualTo(entries);
    Exchanges.postMessages(connection, held, 10);
    Exchanges.assertInOrder(connection.responder().received(held + 10), 0, held + 10);
    assertThat(cq.poll(1)).isEmpty();
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "cq-resize-refused",
      rule =
          "A resize beyond max_cqe is refused. One below what the queue holds loses nothing,"
              + " whether it is refused or not.",
      sourced = "rdma-core test_cq.py test_resize_cq")
  void refusedResize(Rig rig, Adapter adapter) {
    CompletionQueue cq = adapter.cq(50);
    resize(rig, cq, 100);
    int capacity = cq.capacity();
    fill(adapter, cq, 20);
    assertRefused("a resize beyond max_cqe", () -> cq.resize(adapter.device().maxCqEntries() + 1));
    assertThat(cq.capacity()).isEqualTo(capacity);
    // irdma and bnxt_re keep the completions aside, and so can shrink.
    if (!Exchanges.isAccepted(rig, () -> cq.resize(1))) {
      assertThat(cq.capacity()).isEqualTo(capacity);
    }
    Exchanges.assertInOrder(cq.pollSingly(21), 0, 20);
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "cq-poll",
      rule = "A poll takes the oldest completions, no more than were asked, and each only once.",
      sourced = Sources.POLL_CQ)
  void batches(@Sweep({1, 3, 16}) int batch, Adapter adapter) {
    CompletionQueue cq = adapter.cq(16);
    fill(adapter, cq, 10);

    for (int taken = 0; taken < 10; taken += batch) {
      Exchanges.assertInOrder(cq.poll(batch), taken, Math.min(batch, 10 - taken));
    }
    assertThat(cq.poll(1)).as("completions after the last").isEmpty();
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "cq-wrap",
      rule = "A queue that is emptied in time goes round without losing a completion.",
      sourced = Sources.POLL_CQ)
  void wraps(Adapter adapter) {
    CompletionQueue cq = adapter.cq(5);
    Connection connection = sendingTo(adapter, cq);

    for (int first = 0; first < 3 * cq.capacity(); first += 5) {
      Exchanges.postMessages(connection, first, 5);
      Exchanges.assertInOrder(connection.requester().sent(5), first, 5);
      Exchanges.assertInOrder(connection.responder().received(5), first, 5);
    }
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "cq-overrun",
      rule = "A queue that overflows raises CQ_ERR.",
      sourced = Sources.POLL_CQ)
  void overrun(Rig rig, Adapter adapter) {
    CompletionQueue cq = adapter.cq(1);
    // Some devices have several times the room that they report.
    int count = 8 * (cq.capacity() + 1);
    rig.require(count <= Adapter.CAPACITY.sends(), "a device with small completion queues");
    Connection connection = sendingTo(adapter, cq);
    Segment room = adapter.spare();
    LongStream.range(0, count).forEach(id -> connection.responder().postReceive(id, room));
    connection.requester().post(Exchanges.numbered(count, id -> SendRequest.send()));

    Exchanges.awaitEvent(rig, adapter, new AsyncEvent(EventType.CQ_ERR, Optional.of(cq)));
  }

  @ZhpeTest(
      id = "cq-largest",
      rule = "A completion queue of max_cqe entries can be made.",
      sourced = "rdma-core test_cq.py test_create_cq")
  void largest(Rig rig, Adapter adapter) {
    int entries = adapter.device().maxCqEntries();
    // An entry takes up to 128 bytes, and the queue may be pinned.
    rig.requireLockedMemory(128L * entries);
    CompletionQueue cq = adapter.cq(entries);
    assertThat(cq.capacity()).isGreaterThanOrEqualTo(entries);
    assertThat(cq.poll(1)).isEmpty();
  }

  @ZhpeTest(
      id = "cq-unknown-vector",
      rule = "A completion vector from num_comp_vectors on is refused.",
      sourced = "ibv_create_cq(3)")
  void unknownVector(Adapter adapter) {
    CqSpec spec = adapter.cqSpec(16).onVector(adapter.context().completionVectors());
    assertFailsWith(Errno.EINVAL, () -> adapter.context().createCq(spec));
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "cq-full",
      rule = "A queue holds as many completions as it reports, wherever in its ring it stands.",
      sourced = "ibv_create_cq(3)")
  void full(@Sweep({0, 3}) int used, Rig rig, Adapter adapter) {
    CompletionQueue cq = adapter.cq(8);
    int count = cq.capacity();
    rig.require(count <= Adapter.CAPACITY.sends(), "a device with small completion queues");
    fill(adapter, cq, used);
    Exchanges.assertInOrder(cq.pollSingly(count), 0, used);
    fill(adapter, cq, count);
    Exchanges.assertInOrder(cq.poll(count), 0, count);
    assertThat(cq.poll(1)).isEmpty();
  }

  @Needs({Feature.RC, Feature.EXTENDED_POLLING})
  @AlsoThrough({})
  @ZhpeTest(
      id = "cq-single-threaded",
      rule = "An extended queue without locks delivers like any other.",
      sourced = "ibv_create_cq_ex(3)")
  void singleThreaded(Rig rig, Adapter any) {
    Adapter adapter = any.through(Api.CQ_EX);
    CqSpec spec = adapter.cqSpec(16).forOneThread();
    CompletionQueue cq =
        Exchanges.unlessLacking(
            rig, "a provider with queues for one thread", () -> adapter.context().createCq(spec));
    fill(adapter, cq, 10);
    Exchanges.assertInOrder(cq.pollSingly(11), 0, 10);
  }

  @Needs({Feature.UD, Feature.IMMEDIATE, Feature.EXTENDED_POLLING})
  @AlsoThrough({})
  @ZhpeTest(
      id = "cq-field",
      rule = "An extended queue that was granted a single field gives that field of a datagram.",
      sourced = "ibv_create_cq_ex(3)")
  void field(@Sweep CompletionField field, Rig rig, Adapter adapter) {
    CqSpec spec = CqSpec.of(16).with(Set.of(field));
    CompletionQueue cq =
        Exchanges.unlessLacking(
            rig, "a provider with " + field, () -> adapter.context().createCq(spec));
    Endpoint receiver = adapter.endpoint(QpType.UD, adapter.cq(1), cq).start();
    Endpoint sender = adapter.datagramEndpoint();
    receiver.postReceive(1, adapter.spare());
    SendRequest send =
        SendRequest.send(adapter.buffer(rig.payload(11)).whole()).immediate(0x01020304);
    sender.run(
        send.to(adapter.pd().createAh(adapter.loopback()), receiver.qp().number(), Endpoint.QKEY));

    List<Long> found = cq.awaitField(field, 1, rig.timeout());

    long value =
        found.stream()
            .findFirst()
            .orElseThrow(() -> rig.timedOut("No completion came", "for " + receiver.qp()));
    // Other link layers leave the last three undefined.
    boolean hasLids = adapter.port().linkLayer() == LinkLayer.INFINIBAND;
    switch (field) {
      case BYTE_LEN -> assertThat(value).as("byte_len").isEqualTo(RouteHeader.BYTES + 11);
      case IMM ->
          assertThat(Integer.reverseBytes((int) value)).as("imm_data").isEqualTo(0x01020304);
      case QP_NUM -> assertThat(value).as("qp_num").isEqualTo(receiver.qp().number());
      case SRC_QP -> assertThat(value).as("src_qp").isEqualTo(sender.qp().number());
      case COMPLETION_TIMESTAMP -> assertThat(value).as("the timestamp").isNotZero();
      case SLID, SL, DLID_PATH_BITS -> {
        rig.require(hasLids, "an InfiniBand link, on which " + field + " has a value");
        assertThat(value)
            .as(field.name())
            .isEqualTo(field == CompletionField.SLID ? adapter.port().lid() : 0);
      }
    }
  }
}
