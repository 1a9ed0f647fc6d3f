package org.zhpetest.suites.verbs;

import static java.util.Objects.requireNonNull;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.opentest4j.AssertionFailedError;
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
import org.zhpetest.rdma.adapter.SoftRoce;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.AddressVector;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.Mtu;
import org.zhpetest.rdma.verbs.QpAttribute;
import org.zhpetest.rdma.verbs.QpAttributes;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.QueuePair;
import org.zhpetest.rdma.verbs.RouteHeader;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendOpcode;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** The states of queue pairs. */
@VerbsTests
final class QueuePairSuite {
  static final List<QpState> STEPS = List.of(QpState.INIT, QpState.RTR, QpState.RTS);
  static final List<QpState> BEFORE_RTS = List.of(QpState.RESET, QpState.INIT, QpState.RTR);

  /** Drivers differ in whether they keep these for a query, so each is checked by its name. */
  static final List<QpAttribute> SELDOM_READ =
      List.of(
          QpAttribute.ACCESS_FLAGS,
          QpAttribute.PORT,
          QpAttribute.PKEY_INDEX,
          QpAttribute.AV,
          QpAttribute.TIMEOUT,
          QpAttribute.MIN_RNR_TIMER);

  /** Takes it from RESET to {@code state}, and returns the moves that are left. */
  static List<QpAttributes> advance(Endpoint endpoint, QpState state) {
    List<QpAttributes> moves = endpoint.transitions(endpoint.address());
    int count = STEPS.indexOf(state) + 1;
    moves.subList(0, count).forEach(endpoint.qp()::modify);
    return moves.subList(count, moves.size());
  }

  @Needs(Feature.QP_STATES)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-query",
      rule =
          "On the way to RTS a query returns each state, and then the keys, packet numbers, peer,"
              + " MTU, retries and depths that were set. On UC and UD it also returns the port and"
              + " partition, and on UC the rights and path.",
      sourced = "ibv_query_qp(3)")
  void query(@Sweep QpType type, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);
    QpAttributes set = startAndQuery(endpoint);
    QpAttributes found = endpoint.qp().query();
    Map<QpAttribute, Integer> usual = new TreeMap<>(set.numbers());
    SELDOM_READ.forEach(usual::remove);
    assertThat(found.numbers()).containsAllEntriesOf(usual);
    // On RC each has a case of its own, so that a known failure of one hides no other.
    if (type != QpType.RC) {
      SELDOM_READ.stream()
          .filter(
              each ->
                  each == QpAttribute.AV ? set.path().isPresent() : set.numbers().containsKey(each))
          .forEach(each -> assertKept(each, set, found));
    }
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "qp-query-attribute",
      rule = "In RTS, a query returns the rights, partition, port, path and timers that were set.",
      sourced = "ibv_query_qp(3)")
  void queryOne(@Sweep(from = "SELDOM_READ") QpAttribute attribute, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(QpType.RC);
    QpAttributes set = startAndQuery(endpoint);
    assertKept(attribute, set, endpoint.qp().query());
  }

  private static void assertKept(QpAttribute attribute, QpAttributes set, QpAttributes found) {
    if (attribute == QpAttribute.AV) {
      assertThat(found.path().map(QueuePairSuite::destination))
          .as("AV")
          .isEqualTo(set.path().map(QueuePairSuite::destination));
    } else {
      // Local write means nothing for a queue pair, and some drivers add it.
      int ignored =
          attribute == QpAttribute.ACCESS_FLAGS
              ? Access.LOCAL_WRITE.value() | Access.MW_BIND.value()
              : 0;
      assertThat(requireNonNull(found.numbers().get(attribute)) & ~ignored)
          .as(attribute.name())
          .isEqualTo(set.numbers().get(attribute));
    }
  }

  /**
   * Goes to RTS, checking each state, and returns all that was set. mlx5 applies some only at a
   * later move.
   */
  private static QpAttributes startAndQuery(Endpoint endpoint) {
    Map<QpAttribute, Integer> numbers = new TreeMap<>();
    Optional<AddressVector> path = Optional.empty();
    List<QpAttributes> moves =
        endpoint.transitions(endpoint.adapter().endpoint(endpoint.qp().type()).address());
    for (int i = 0; i < moves.size(); i++) {
      QpAttributes usual = moves.get(i);
      // hfi1 takes the largest MTU to mean its own larger one.
      QpAttributes move = usual.path().isPresent() ? usual.with(Mtu.MTU_256) : usual;
      endpoint.qp().modify(move);
      assertThat(endpoint.qp().state()).isEqualTo(STEPS.get(i));
      numbers.putAll(move.numbers());
      path = path.or(move::path);
    }
    return new QpAttributes(numbers, path);
  }

  @Needs(Feature.QP_STATES)
  @ZhpeTest(
      id = "qp-data-in-order",
      rule = "A queue pair says either that it writes data in order, or that it does not.",
      sourced = "ibv_query_qp_data_in_order(3)")
  void dataInOrder(@Sweep QpType type, Rig rig, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);
    advance(endpoint, QpState.RTS);
    int answer =
        Exchanges.unlessLacking(
            rig,
            "a libibverbs with ibv_query_qp_data_in_order",
            () -> endpoint.qp().queryDataInOrder(SendOpcode.SEND));
    assertThat(answer).isIn(0, 1);
  }

  /** The kernel may choose the rest, such as the hop limit. */
  private static Object destination(AddressVector path) {
    return path.global().isPresent() ? path.global().get().destination() : path.destinationLid();
  }

  @Needs(Feature.QP_STATES)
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

  @Needs(Feature.QP_STATES)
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

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-early-send",
      rule = "A send before RTS is refused, or at least is not carried out. Soft-RoCE refuses it.",
      sourced = "rdma-core test_qpex.py test_post_send_qp_state_bad_flow")
  void earlySend(@Sweep(from = "BEFORE_RTS") QpState state, Rig rig, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(QpType.RC);
    Endpoint peer = adapter.endpoint(QpType.RC);
    peer.start(endpoint.address(), Map.of());
    peer.postReceive(1, adapter.spare());
    endpoint
        .transitions(peer.address())
        .subList(0, STEPS.indexOf(state) + 1)
        .forEach(endpoint.qp()::modify);

    // mlx4, irdma and bnxt_re spare every post the check of the state.
    if (Exchanges.isAccepted(rig, () -> endpoint.post(SendRequest.send()))) {
      noteTaken(adapter, "a send in " + state);
    }

    assertThat(peer.receiveCq().await(1, Exchanges.SETTLE)).as("messages that arrived").isEmpty();
    endpoint.sendCq().poll(1).forEach(completion -> assertThat(completion).hasFailed());
  }

  @Needs(Feature.QP_STATES)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-early-receive",
      rule =
          "A receive in RESET does not complete there, and Soft-RoCE refuses it. A later message"
              + " completes one receive, never a refused one, and changes only that one's buffer.",
      sourced = "rdma-core test_qpex.py test_post_receive_qp_state_bad_flow")
  void earlyReceive(@Sweep QpType type, Rig rig, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);
    RegisteredBuffer early = adapter.buffer(rig.background(200));
    RegisteredBuffer timely = adapter.buffer(rig.background(200));
    RegisteredBuffer message = adapter.buffer(rig.payload(100));
    // mlx4, irdma, bnxt_re and hfi1 spare every post the check of the state.
    boolean taken = Exchanges.isAccepted(rig, () -> endpoint.postReceive(1, early.whole()));
    endpoint.assertIdle();
    if (taken) {
      noteTaken(adapter, "a receive in RESET");
    }
    advance(endpoint, QpState.RTS);
    endpoint.postReceive(2, timely.whole());
    SendRequest toItself = SendRequest.send(message.whole());
    if (type == QpType.UD) {
      toItself.to(adapter.pd().createAh(adapter.loopback()), endpoint.qp().number(), Endpoint.QKEY);
    }

    endpoint.run(toItself);

    // A receive that was taken may have been kept or forgotten on the way out of RESET.
    WorkCompletion receive = endpoint.received();
    boolean kept = taken && receive.id() == 1;
    int start = type == QpType.UD ? RouteHeader.BYTES : 0;
    long end = start + message.initial().length();
    assertThat(receive).isReceive(kept ? 1 : 2, end);
    assertThat(kept ? early : timely).holds(start, message.initial());
    assertThat(kept ? early : timely).isUnchangedOutside(0, end);
    assertThat(kept ? timely : early).isUnchanged();
    endpoint.assertIdle();
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @AlsoThrough(Api.CQ_EX)
  @ZhpeTest(
      id = "qp-flush-receives",
      rule = "A move to ERR flushes every receive, in order.",
      sourced = "Linux rdmavt/qp.c rvt_error_qp")
  void flushesReceives(@Sweep QpType type, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(type);
    advance(endpoint, QpState.RTS);
    Segment spare = adapter.spare();
    LongStream.range(0, 5).forEach(id -> endpoint.postReceive(id, spare));

    assertFlushes(endpoint, 5, endpoint::received);
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @AlsoThrough(Api.EX)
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

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @AlsoThrough(Api.EX)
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

  @Needs(Feature.UD)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-reset",
      rule =
          "A move from RTS to RESET forgets the receives, and the queue pair can be started again.",
      sourced = Sources.MODIFY_QP)
  void reset(Rig rig, Adapter adapter) {
    Endpoint endpoint = adapter.datagramEndpoint();
    RegisteredBuffer forgotten = adapter.buffer(rig.background(100));
    endpoint.postReceive(1, forgotten.whole());
    endpoint.qp().modify(QpAttributes.to(QpState.RESET));
    assertThat(endpoint.qp().state()).isEqualTo(QpState.RESET);
    // A device may have flushed it on the way.
    endpoint.receiveCq().poll(1).forEach(completion -> assertThat(completion).hasFailed());

    endpoint.start().postReceive(2, adapter.spare());
    endpoint.run(
        SendRequest.send()
            .to(adapter.pd().createAh(adapter.loopback()), endpoint.qp().number(), Endpoint.QKEY));

    assertThat(endpoint.received()).is(CompletionOpcode.RECV).hasId(2);
    assertThat(forgotten).isUnchanged();
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "qp-refused-send",
      rule = "A send that was refused before RTS is not carried out afterwards.",
      sourced = Sources.POST_SEND)
  void refusedSend(Rig rig, Adapter adapter) {
    Endpoint endpoint = adapter.endpoint(QpType.RC);
    List<QpAttributes> rest = advance(endpoint, QpState.RTR);
    Segment room = adapter.spare();
    LongStream.range(0, 2).forEach(id -> endpoint.postReceive(id, room));
    rig.require(
        !Exchanges.isAccepted(rig, () -> endpoint.post(SendRequest.send().id(1))),
        "a provider that refuses a send before RTS");
    rest.forEach(endpoint.qp()::modify);

    endpoint.post(SendRequest.send().id(2));

    assertThat(endpoint.sent().id()).as("the id of the first completion").isEqualTo(2);
  }

  /** rdma-core's tests demand a refusal, so an adapter that is known to give it is held to it. */
  private static void noteTaken(Adapter adapter, String post) {
    if (SoftRoce.isRecent(adapter)) {
      throw new AssertionFailedError("Expected a refusal of " + post + " but the call succeeded");
    }
    adapter.rig().note("The provider takes " + post);
  }
}
