package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Features;
import org.zhpetest.rdma.adapter.GuestLink;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.adapter.SoftRoce;
import org.zhpetest.rdma.address.Gid;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.AsyncEvent;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.EventType;
import org.zhpetest.rdma.verbs.PortState;
import org.zhpetest.rdma.verbs.QpAttribute;
import org.zhpetest.rdma.verbs.QpAttributes;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.SharedReceiveQueue;

/** Asynchronous events of queue pairs and ports. */
@VerbsTests
final class EventSuite {
  private static final String EVENTS = "ibv_get_async_event(3)";

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "event-established",
      rule = "The first packet for a queue pair in RTR raises COMM_EST.",
      sourced = EVENTS)
  void established(Adapter adapter) {
    Endpoint requester = adapter.endpoint(QpType.RC);
    Endpoint responder = adapter.endpoint(QpType.RC);
    responder.transitions(requester.address()).subList(0, 2).forEach(responder.qp()::modify);
    requester.start(responder.address(), Map.of());
    Exchanges.assertWorks(adapter.rig(), new Connection(requester, responder));
    Exchanges.assertRaised(adapter, responder.qp(), EventType.COMM_EST);
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "event-access-error",
      rule = "A WRITE that its region forbids raises QP_ACCESS_ERR for the responder's queue pair.",
      sourced = EVENTS)
  void accessError(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    RegisteredBuffer target = adapter.buffer(rig.background(100), Set.of(Access.LOCAL_WRITE));
    SendRequest write = SendRequest.write(target.remote(0), adapter.spare());
    assertThat(connection.requester().attempt(write)).hasStatus(CompletionStatus.REM_ACCESS_ERR);
    Exchanges.assertRaised(adapter, connection.responder().qp(), EventType.QP_ACCESS_ERR);
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "event-request-error",
      rule =
          "A WRITE that the responder's queue pair forbids raises QP_REQ_ERR or QP_ACCESS_ERR for"
              + " it.",
      sourced = EVENTS)
  void requestError(Rig rig, Adapter adapter) {
    Connection connection =
        adapter.connection(Map.of(QpAttribute.ACCESS_FLAGS, Access.REMOTE_READ.value()));
    SendRequest write =
        SendRequest.write(adapter.buffer(rig.background(100)).remote(0), adapter.spare());
    assertThat(connection.requester().attempt(write)).hasFailed();
    Exchanges.assertRaised(
        adapter, connection.responder().qp(), EventType.QP_REQ_ERR, EventType.QP_ACCESS_ERR);
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT, Feature.SHARED_RECEIVES})
  @ZhpeTest(
      id = "event-last-receive",
      rule =
          "A queue pair with a shared receive queue raises QP_LAST_WQE_REACHED when it is moved to"
              + " ERR.",
      sourced = EVENTS)
  void lastReceive(Adapter adapter) {
    SharedReceiveQueue srq = adapter.pd().createSrq(4, 1);
    Endpoint responder = adapter.endpoint(QpType.RC, adapter.cq(16), srq);
    adapter.endpoint(QpType.RC).connect(responder);
    srq.postReceive(1, adapter.spare());
    responder.qp().modify(QpAttributes.to(QpState.ERR));
    Exchanges.assertRaised(adapter, responder.qp(), EventType.QP_LAST_WQE_REACHED);
  }

  /** A connection that has been used, and whose requester has then been moved to SQD. */
  private static Connection draining(Rig rig, Adapter adapter, boolean withEvent) {
    Connection connection = adapter.connection();
    Exchanges.assertWorks(rig, connection);
    QpAttributes drain =
        QpAttributes.to(QpState.SQD).with(QpAttribute.EN_SQD_ASYNC_NOTIFY, withEvent ? 1 : 0);
    try {
      connection.requester().qp().modify(drain);
    } catch (ErrnoException refusal) {
      // mlx5 has no such move, and calls it invalid or unsupported.
      boolean lacking =
          refusal.errno().equals(Errno.EINVAL) || Features.meansLacking(refusal.errno());
      rig.require(!lacking || SoftRoce.isRecent(adapter), "an adapter with the state SQD");
      throw refusal;
    }
    return connection;
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "event-drained",
      rule = "A move to SQD that asks for it raises SQ_DRAINED once nothing is in progress.",
      sourced = EVENTS)
  void drained(Rig rig, Adapter adapter) {
    Exchanges.assertRaised(
        adapter, draining(rig, adapter, true).requester().qp(), EventType.SQ_DRAINED);
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "qp-drained",
      rule = "A send that is posted in SQD waits, and is carried out after the move back to RTS.",
      sourced = "Linux rdmavt/qp.c ib_rvt_state_ops")
  void waitsWhileDrained(Rig rig, Adapter adapter) {
    Connection connection = draining(rig, adapter, false);
    Endpoint requester = connection.requester();
    Exchanges.postMessages(connection, 0, 1);
    assertThat(requester.sendCq().await(1, Exchanges.SETTLE)).as("completions in SQD").isEmpty();
    requester.qp().modify(QpAttributes.to(QpState.RTS));
    assertThat(requester.sendCq().await(1, Exchanges.OVERDUE))
        .as("completions after the move to RTS")
        .hasSize(1);
    Exchanges.assertInOrder(connection.responder().received(1), 0, 1);
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "event-none",
      rule =
          "Healthy traffic raises no event, and another context's failure raises none in this one.",
      sourced = EVENTS)
  void none(Rig rig, Adapter adapter) {
    Exchanges.assertWorks(rig, adapter.connection());
    Adapter other = adapter.openAgain();
    RegisteredBuffer target = other.buffer(rig.background(100), Set.of(Access.LOCAL_WRITE));
    assertThat(
            other
                .connection()
                .requester()
                .attempt(SendRequest.write(target.remote(0), other.spare())))
        .hasFailed();
    // Others may change the port meanwhile.
    assertThat(Exchanges.events(adapter)).allMatch(EventType::isOfPort);
  }

  @Needs({Feature.RC, Feature.OWN_LINK})
  @ZhpeTest(
      id = "event-port",
      rule =
          "A port that loses its link raises PORT_ERR in every context, and PORT_ACTIVE when it is"
              + " back; then it works again.",
      sourced = EVENTS)
  void port(Rig rig, Adapter adapter) {
    List<Adapter> listeners = List.of(adapter, adapter.openAgain());
    GuestLink link = new GuestLink(adapter);

    link.unplug();
    listeners.forEach(
        each ->
            Exchanges.awaitEvent(
                rig, each, AsyncEvent.ofPort(EventType.PORT_ERR, adapter.portNumber())));
    assertThat(link.state()).isNotEqualTo(PortState.ACTIVE);

    link.plugIn();
    listeners.forEach(
        each ->
            Exchanges.awaitEvent(
                rig, each, AsyncEvent.ofPort(EventType.PORT_ACTIVE, adapter.portNumber())));
    assertThat(link.state()).isEqualTo(PortState.ACTIVE);
    Exchanges.assertWorks(rig, adapter.connection());
  }

  @Needs({Feature.INFINIBAND_TRANSPORT, Feature.OWN_LINK})
  @ZhpeTest(
      id = "event-gid-change",
      rule =
          "A new address of a RoCE port's interface raises GID_CHANGE, and is then in the table.",
      sourced = EVENTS)
  void gidChange(Rig rig, Adapter adapter) {
    GuestLink link = new GuestLink(adapter);
    Gid added = link.addAddress();
    Exchanges.awaitEvent(
        rig, adapter, AsyncEvent.ofPort(EventType.GID_CHANGE, adapter.portNumber()));
    assertThat(link.hasGid(added)).as("the table has %s", added).isTrue();
  }
}
