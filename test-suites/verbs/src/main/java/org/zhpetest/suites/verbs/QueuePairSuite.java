package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.verbs.AddressVector;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.QpAttribute;
import org.zhpetest.rdma.verbs.QpAttributes;
import org.zhpetest.rdma.verbs.QpCapacity;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.QueuePair;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** The states and limits of queue pairs. */
@VerbsTests
final class QueuePairSuite {
  static final List<QpState> STEPS = List.of(QpState.INIT, QpState.RTR, QpState.RTS);
  static final List<QpState> BEFORE_RTS = List.of(QpState.RESET, QpState.INIT, QpState.RTR);

  /** A device may round a queue up without saying so, but not by this factor. */
  private static final long SLACK = 4;

  /** Takes it from RESET to {@code state}, and returns the moves that are left. */
  private static List<QpAttributes> advance(Endpoint endpoint, QpState state) {
    List<QpAttributes> moves = endpoint.transitions(endpoint.address());
    int count = STEPS.indexOf(state) + 1;
    moves.subList(0, count).forEach(endpoint.qp()::modify);
    return moves.subList(count, moves.size());
  }

  @ZhpeTest(
      id = "qp-create",
      rule =
          "A new queue pair is in RESET, has a number of its own, and at least the room that was"
              + " asked.",
      sourced = "ibv_create_qp(3)")
  void create(@Sweep QpType type, Adapter adapter) {
    CompletionQueue cq = adapter.context().createCq(100);
    QpCapacity asked = new QpCapacity(100, 100, 2, 3, 32);

    QueuePair qp = adapter.pd().createQp(type, cq, cq, asked);

    assertThat(qp.state()).isEqualTo(QpState.RESET);
    assertThat(qp.number())
        .isBetween(2, QueuePair.MULTICAST - 1)
        .isNotEqualTo(adapter.pd().createQp(type, cq, cq, asked).number());
    QpCapacity granted = qp.capacity();
    assertThat(granted.sends()).isGreaterThanOrEqualTo(asked.sends());
    assertThat(granted.receives()).isGreaterThanOrEqualTo(asked.receives());
    assertThat(granted.sendSegments()).isGreaterThanOrEqualTo(asked.sendSegments());
    assertThat(granted.receiveSegments()).isGreaterThanOrEqualTo(asked.receiveSegments());
    assertThat(granted.inlineBytes()).isGreaterThanOrEqualTo(asked.inlineBytes());
  }

  @ZhpeTest(
      id = "qp-too-large",
      rule = "A queue beyond max_qp_wr is refused.",
      sourced = "ibv_query_device(3)")
  void tooLarge(@Sweep QpType type, Adapter adapter) {
    CompletionQueue cq = adapter.context().createCq(1);
    // Some devices round their limit down, so one more than it may still fit.
    int many = 2 * adapter.device().maxQpRequests() + 1;

    QpCapacity sends = new QpCapacity(many, 1, 1, 1, 0);
    QpCapacity receives = new QpCapacity(1, many, 1, 1, 0);
    assertRefused(many + " sends", () -> adapter.pd().createQp(type, cq, cq, sends));
    assertRefused(many + " receives", () -> adapter.pd().createQp(type, cq, cq, receives));
  }

  @ZhpeTest(
      id = "qp-query",
      rule = "On the way to RTS, a query returns what each move has set.",
      sourced = "ibv_query_qp(3)")
  void query(@Sweep QpType type, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);

    for (QpAttributes move : endpoint.transitions(adapter.endpoint(type).address())) {
      endpoint.qp().modify(move);

      QpAttributes found = endpoint.qp().query();
      assertThat(found.numbers()).containsAllEntriesOf(move.numbers());
      Optional<Object> actual = found.path().map(QueuePairSuite::destination);
      move.path().ifPresent(path -> assertThat(actual).contains(destination(path)));
    }
  }

  /** The kernel may choose the rest, such as the hop limit. */
  private static Object destination(AddressVector path) {
    return path.global().isPresent() ? path.global().get().destination() : path.destinationLid();
  }

  @ZhpeTest(
      id = "qp-missing-attribute",
      rule =
          "A move that lacks any one of its required attributes is refused, and the state stays.",
      sourced = Sources.MODIFY_QP)
  void missingAttribute(@Sweep QpType type, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);
    QueuePair qp = endpoint.qp();

    for (QpAttributes move : endpoint.transitions(endpoint.address())) {
      QpState before = qp.state();
      Set<QpAttribute> required = EnumSet.copyOf(move.numbers().keySet());
      move.path().ifPresent(path -> required.add(QpAttribute.AV));
      required.remove(QpAttribute.STATE);
      for (QpAttribute attribute : required) {
        QpAttributes lacking = move.without(attribute);
        assertRefused("leaving " + before + " without " + attribute, () -> qp.modify(lacking));
        assertThat(qp.state()).isEqualTo(before);
      }
      qp.modify(move);
    }
  }

  @ZhpeTest(
      id = "qp-skipped-state",
      rule = "No state on the way to RTS can be left out.",
      sourced = Sources.MODIFY_QP)
  void skippedState(@Sweep QpType type, Adapter adapter) {
    for (QpState from : List.of(QpState.RESET, QpState.INIT)) {
      Endpoint endpoint = adapter.endpoint(type);
      QpAttributes nextButOne = advance(endpoint, from).get(1);

      assertFailsWith(Errno.EINVAL, () -> endpoint.qp().modify(nextButOne));

      assertThat(endpoint.qp().state()).isEqualTo(from);
    }
  }

  @ZhpeTest(
      id = "qp-early-send",
      rule = "A send is refused before RTS.",
      sourced = "rdma-core test_qpex.py test_post_send_qp_state_bad_flow")
  void earlySend(@Sweep(from = "BEFORE_RTS") QpState state, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(QpType.RC);
    advance(endpoint, state);

    assertFailsWith(Errno.EINVAL, () -> endpoint.post(SendRequest.send()));
  }

  @ZhpeTest(
      id = "qp-early-receive",
      rule = "A receive is refused in RESET.",
      sourced = "rdma-core test_qpex.py test_post_receive_qp_state_bad_flow")
  void earlyReceive(@Sweep QpType type, Adapter adapter) {
    assertFailsWith(Errno.EINVAL, () -> adapter.endpoint(type).postReceive(1));
  }

  @ZhpeTest(
      id = "qp-receives-full",
      rule =
          "A receive queue takes at least as many requests as it reports, and when it is full"
              + " refuses with ENOMEM.",
      sourced = "rdma-core test_qpex.py test_full_rq_bad_flow")
  void receivesFull(@Sweep QpType type, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);
    advance(endpoint, QpState.INIT);
    QueuePair qp = endpoint.qp();
    long room = qp.capacity().receives();

    LongStream.range(0, room).forEach(qp::postReceive);

    assertFailsWith(
        Errno.ENOMEM, () -> LongStream.range(room, SLACK * room).forEach(qp::postReceive));
  }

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
    LongStream.range(0, count).forEach(connection.responder().qp()::postReceive);
    Exchanges.assertInOrder(connection.requester().sent(count), 0, count);
  }

  @ZhpeTest(
      id = "qp-too-many-segments",
      rule = "A receive with more segments than the queue pair was granted is refused.",
      sourced = "rdma-core test_qpex.py test_rq_with_larger_sgl_bad_flow")
  void tooManySegments(Rig rig, Adapter adapter) {
    Endpoint endpoint = adapter.datagramEndpoint();
    Segment[] segments = new Segment[endpoint.qp().capacity().receiveSegments() + 1];
    Arrays.fill(segments, adapter.buffer(rig.background(64)).whole());

    assertFailsWith(Errno.EINVAL, () -> endpoint.postReceive(1, segments));
  }

  @ZhpeTest(
      id = "qp-flush-receives",
      rule = "A move to ERR flushes every receive, in order.",
      sourced = "Linux rdmavt/qp.c rvt_error_qp")
  void flushesReceives(@Sweep QpType type, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);
    advance(endpoint, QpState.RTS);
    LongStream.range(0, 5).forEach(endpoint::postReceive);

    assertFlushes(endpoint, 5, endpoint::received);
  }

  @ZhpeTest(
      id = "qp-flush-sends",
      rule = "A move to ERR flushes every send that is waiting, in order, signalled or not.",
      sourced = Sources.TRANSPORT)
  void flushesSends(Adapter adapter) {
    // With no receive posted, they wait for ever.
    Endpoint endpoint = adapter.connection().requester();
    endpoint.post(
        SendRequest.send().id(0), SendRequest.send().id(1).unsignalled(), SendRequest.send().id(2));

    assertFlushes(endpoint, 3, endpoint::sent);
  }

  /** A move to ERR completes the requests with the ids from 0 on, and nothing else. */
  private static void assertFlushes(Endpoint endpoint, int count, Supplier<WorkCompletion> next) {
    endpoint.qp().modify(QpAttributes.to(QpState.ERR));
    for (long id = 0; id < count; id++) {
      assertThat(next.get())
          .hasStatus(CompletionStatus.WR_FLUSH_ERR)
          .hasId(id)
          .isFor(endpoint.qp());
    }
    endpoint.assertIdle();
  }

  @ZhpeTest(
      id = "qp-reuse",
      rule = "After ERR and RESET, a queue pair can be connected to another peer.",
      sourced = Sources.MODIFY_QP)
  void reuse(@Sweep boolean asResponder, Rig rig, Adapter adapter) {
    Connection first = adapter.connection();
    Exchanges.assertWorks(rig, first);
    Endpoint reused = asResponder ? first.responder() : first.requester();
    Endpoint fresh = adapter.endpoint(QpType.RC);

    reused.qp().modify(QpAttributes.to(QpState.ERR));
    reused.qp().modify(QpAttributes.to(QpState.RESET));

    Exchanges.assertWorks(rig, asResponder ? fresh.connect(reused) : reused.connect(fresh));
  }
}
