package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.CmConnection;
import org.zhpetest.rdma.adapter.CmSide;
import org.zhpetest.rdma.adapter.CmSide.QpOwner;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.ConnectionManager;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.verbs.CmEvent;
import org.zhpetest.rdma.verbs.CmParameters;
import org.zhpetest.rdma.verbs.PortSpace;
import org.zhpetest.rdma.verbs.QpAttribute;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.suites.common.GuardedCopy;

/** Making connections with the connection manager, and what its messages carry. */
@VerbsTests
@Needs(Feature.CONNECTION_MANAGER)
final class CmConnectionSuite {
  private static final String CONNECT = "rdma_connect(3), rdma_accept(3)";
  private static final String EVENTS = "rdma_get_cm_event(3)";
  static final List<Message> WITH_PARAMETERS = List.of(Message.CONNECT, Message.ACCEPT);

  /** With the most private data that InfiniBand's message has room for. iWARP has more. */
  enum Message {
    CONNECT(56),
    ACCEPT(196),
    REJECT(148);

    final int room;

    Message(int room) {
      this.room = room;
    }
  }

  @ZhpeTest(
      id = "cm-connect",
      rule =
          "A request reaches its listener as a new id on the same port. After the acceptance, each"
              + " side has the other's address, and can send.",
      sourced = CONNECT + ", rdma_establish(3)")
  void connect(@Sweep QpOwner qp, Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);

    CmConnection connection = cm.connect(listener, qp);

    assertThat(connection.passive().id().port()).isEqualTo(listener.id().port());
    assertThat(connection.passive().address()).isEqualTo(listener.address());
    assertThat(connection.passive().id().peerAddress()).contains(connection.active().address());
    assertThat(connection.active().id().peerAddress()).contains(listener.address());
    Exchanges.assertWorks(rig, connection.forwards());
    Exchanges.assertWorks(rig, connection.backwards());
  }

  @ZhpeTest(
      id = "cm-qp-state",
      rule = "A query shows both queue pairs of an established connection in RTS.",
      sourced = "rdma_create_qp(3), ibv_query_qp(3)")
  void state(Adapter adapter) {
    Connection connection = ConnectionManager.of(adapter).connect(QpOwner.LIBRARY).forwards();

    assertThat(connection.requester().qp().state())
        .as("the active side's state")
        .isEqualTo(QpState.RTS);
    assertThat(connection.responder().qp().state())
        .as("the passive side's state")
        .isEqualTo(QpState.RTS);
  }

  @ZhpeTest(
      id = "cm-transfer",
      rule =
          "WRITE, READ and SEND move exactly the bytes asked for, from the active side and from the"
              + " passive one.",
      sourced = "rdma-core test_rdmacm.py test_rdmacm_async_write")
  void transfer(@Sweep Move op, @Sweep QpOwner qp, Rig rig, Adapter adapter) {
    CmConnection connection = ConnectionManager.of(adapter).connect(qp);

    for (long bytes : new long[] {1, 4097, 65_537}) {
      op.check(connection.forwards(), GuardedCopy.of(rig, bytes, 5, 59));
      op.check(connection.backwards(), GuardedCopy.of(rig, bytes, 59, 5));
    }
  }

  @ZhpeTest(
      id = "cm-private-data",
      rule =
          "The private data of a request, an acceptance and a rejection arrives unchanged, from"
              + " none to the most, and any more bytes are zero.",
      sourced = EVENTS + ", rdma_reject(3)")
  void privateData(@Sweep Message message, Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    // The longest first, so that what it leaves behind would show in the others.
    for (int bytes : new int[] {message.room, 1, 0}) {
      byte[] data = rig.background(bytes).toArray();
      CmSide listener = cm.listener(PortSpace.TCP);
      CmSide active = cm.towards(listener.address(), PortSpace.TCP).withQp(QpOwner.LIBRARY);
      active.connect(message == Message.CONNECT ? cm.parameters().withData(data) : cm.parameters());
      CmSide passive = listener.nextRequest(cm.address());

      CmEvent event =
          switch (message) {
            case CONNECT -> passive.request();
            case ACCEPT -> {
              passive.withQp(QpOwner.LIBRARY).accept(cm.parameters().withData(data));
              yield active.awaitAcceptance();
            }
            case REJECT -> {
              passive.id().reject(data);
              yield CmEndingSuite.rejection(active);
            }
          };

      assertCarries(event, data);
    }
  }

  static void assertCarries(CmEvent event, byte[] sent) {
    byte[] arrived = event.parameters().data();
    assertThat(arrived)
        .as("the private data of %s", event.type())
        .inHexadecimal()
        .isEqualTo(Arrays.copyOf(sent, Math.max(sent.length, arrived.length)));
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "cm-private-data-too-long",
      rule = "One byte more than a request or an acceptance has room for is refused, not cut off.",
      sourced = CONNECT)
  void tooLong(@Sweep(from = "WITH_PARAMETERS") Message message, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    CmSide active = cm.towards(listener.address(), PortSpace.TCP).withQp(QpOwner.LIBRARY);
    CmParameters tooLong = cm.parameters().withData(new byte[message.room + 1]);

    if (message == Message.CONNECT) {
      assertFailsWith(Errno.EINVAL, () -> active.connect(tooLong));
    } else {
      active.connect(cm.parameters());
      CmSide passive = listener.nextRequest(cm.address()).withQp(QpOwner.LIBRARY);
      assertFailsWith(Errno.EINVAL, () -> passive.accept(tooLong));
      CmEndingSuite.rejection(active);
    }
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "cm-parameters",
      rule = "Each side learns the other's queue pair and retries, and its two depths crosswise.",
      sourced = EVENTS)
  void parameters(Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    CmSide active = cm.towards(listener.address(), PortSpace.TCP).withQp(QpOwner.LIBRARY);

    active.connect(CmParameters.usual().withDepths(4, 3).withRetries(5, 6));
    CmSide passive = listener.nextRequest(cm.address()).withQp(QpOwner.LIBRARY);
    passive.accept(CmParameters.usual().withDepths(2, 1).withRetries(0, 4));

    CmParameters none = CmParameters.usual();
    assertThat(passive.request().parameters().withData(new byte[0]))
        .as("the request")
        .isEqualTo(none.withDepths(3, 4).withRetries(5, 6).withQp(active.endpoint().qp().number()));
    // Only a request has a number of retries after a timeout.
    CmParameters answer = active.awaitAcceptance().parameters();
    assertThat(answer.withData(new byte[0]))
        .as("the acceptance")
        .isEqualTo(
            none.withDepths(1, 2)
                .withRetries(answer.retries(), 4)
                .withQp(passive.endpoint().qp().number()));
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "cm-ack-timeout",
      rule = "An id's ACK timeout becomes that of its queue pair.",
      sourced = "rdma_set_option(3)")
  void ackTimeout(Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    CmSide active = cm.towards(listener.address(), PortSpace.TCP).withQp(QpOwner.LIBRARY);
    int timeout = 21;

    Exchanges.unlessLacking(
        rig,
        "a kernel with RDMA_OPTION_ID_ACK_TIMEOUT",
        () -> {
          active.id().setAckTimeout(timeout);
          return active;
        });
    active.connect(cm.parameters());
    cm.accept(active, listener.nextRequest(cm.address()).withQp(QpOwner.LIBRARY));

    assertThat(active.endpoint().qp().query().numbers().get(QpAttribute.TIMEOUT))
        .as("TIMEOUT")
        .isEqualTo(timeout);
  }

  @ZhpeTest(
      id = "cm-many",
      rule =
          "Several requests wait at one listener, can be accepted in any order, and each connects"
              + " its own two sides.",
      sourced = "rdma_listen(3)")
  void many(Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    int count = 6;
    Map<InetSocketAddress, CmSide> actives = new HashMap<>();
    for (int i = 0; i < count; i++) {
      CmSide active = cm.towards(listener.address(), PortSpace.TCP).withQp(QpOwner.PROGRAM);
      active.connect(cm.parameters());
      actives.put(active.address(), active);
    }
    List<CmSide> passives = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      passives.add(listener.nextRequest(cm.address()).withQp(QpOwner.PROGRAM));
    }
    assertThat(passives.stream().map(passive -> passive.id().peerAddress().orElseThrow()))
        .as("the senders of the requests")
        .containsExactlyInAnyOrderElementsOf(actives.keySet());

    List<CmConnection> connections = new ArrayList<>();
    while (!passives.isEmpty()) {
      CmSide passive = passives.remove(rig.random().nextInt(passives.size()));
      connections.add(
          cm.accept(passive.id().peerAddress().map(actives::get).orElseThrow(), passive));
    }

    connections.forEach(connection -> Exchanges.assertWorks(rig, connection.forwards()));
  }
}
