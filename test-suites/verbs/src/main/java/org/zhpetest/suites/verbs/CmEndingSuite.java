package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.Optional;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.CmConnection;
import org.zhpetest.rdma.adapter.CmSide;
import org.zhpetest.rdma.adapter.CmSide.QpOwner;
import org.zhpetest.rdma.adapter.ConnectionManager;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.CmEvent;
import org.zhpetest.rdma.verbs.CmEventType;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.PortSpace;

/** Requests that are turned down, and connections that one side ends. */
@VerbsTests
@Needs(Feature.CONNECTION_MANAGER)
final class CmEndingSuite {
  /** Reasons in InfiniBand's REJ message. */
  private static final int INVALID_SERVICE_ID = 8;

  private static final int CONSUMER_REJECT = 28;
  private static final int RECEIVES = 3;

  enum Side {
    ACTIVE,
    PASSIVE;

    CmSide of(CmConnection connection) {
      return this == ACTIVE ? connection.active() : connection.passive();
    }

    CmSide other(CmConnection connection) {
      return this == ACTIVE ? connection.passive() : connection.active();
    }
  }

  /** The next event, which must be REJECTED with some status. */
  static CmEvent rejection(CmSide active) {
    CmEvent event = active.next("REJECTED");
    assertThat(event.type()).as("the answer to the request").isEqualTo(CmEventType.REJECTED);
    assertThat(event.status()).as("the status of REJECTED").isNotZero();
    return event;
  }

  /** iWARP has an errno there, which differs between drivers. */
  private static void assertReason(Adapter adapter, CmEvent event, int reason) {
    if (adapter.has(Feature.INFINIBAND_TRANSPORT)) {
      assertThat(event.status()).as("the reason of the rejection").isEqualTo(reason);
    }
  }

  @ZhpeTest(
      id = "cm-reject",
      rule =
          "A request that is rejected, or whose id is destroyed, ends with REJECTED, on InfiniBand"
              + " and RoCE as the consumer's doing. The listener takes the next.",
      sourced = "rdma_reject(3), rdma_get_cm_event(3); Linux cm.c cm_destroy_id")
  void reject(@Sweep boolean destroyed, Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    CmSide active = cm.towards(listener.address(), PortSpace.TCP).withQp(QpOwner.LIBRARY);
    active.connect(cm.parameters());
    CmSide passive = listener.nextRequest(cm.address());

    if (destroyed) {
      passive.id().close();
    } else {
      passive.id().reject(new byte[0]);
    }

    assertReason(adapter, rejection(active), CONSUMER_REJECT);
    Exchanges.assertWorks(rig, cm.connect(listener, QpOwner.LIBRARY).forwards());
  }

  @ZhpeTest(
      id = "cm-no-listener",
      rule =
          "Once a listener is destroyed, its connections work on, and a new request is rejected: on"
              + " InfiniBand and RoCE for its service id.",
      sourced = "rdma_destroy_id(3); Linux cm.c cm_match_req")
  void noListener(Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    CmConnection earlier = cm.connect(listener, QpOwner.LIBRARY);
    CmSide late = cm.towards(listener.address(), PortSpace.TCP).withQp(QpOwner.LIBRARY);

    listener.id().close();

    attemptRejected(cm, late).ifPresent(event -> assertReason(adapter, event, INVALID_SERVICE_ID));
    Exchanges.assertWorks(rig, earlier.forwards());
  }

  /** Empty if the call itself fails, as siw's does when TCP is refused. */
  private static Optional<CmEvent> attemptRejected(ConnectionManager cm, CmSide active) {
    return connectUnlessRefused(cm, active) ? Optional.of(rejection(active)) : Optional.empty();
  }

  static boolean connectUnlessRefused(ConnectionManager cm, CmSide active) {
    try {
      active.connect(cm.parameters());
      return true;
    } catch (ErrnoException e) {
      if (!e.errno().equals(Errno.ECONNREFUSED)) {
        throw e;
      }
      return false;
    }
  }

  @ZhpeTest(
      id = "cm-disconnect",
      rule =
          "When either side disconnects, both get DISCONNECTED, and their receives are flushed in"
              + " order with nothing written.",
      sourced = "rdma_disconnect(3)")
  void disconnect(@Sweep Side by, Rig rig, Adapter adapter) {
    CmConnection connection = ConnectionManager.of(adapter).connect(QpOwner.LIBRARY);
    Exchanges.assertWorks(rig, connection.forwards());
    CmSide first = by.of(connection);
    RegisteredBuffer firstRoom = postReceives(first);
    RegisteredBuffer otherRoom = postReceives(by.other(connection));

    first.id().disconnect();

    assertEnds(by.other(connection), otherRoom);
    first.expect(CmEventType.DISCONNECTED);
    assertFlushed(first, firstRoom);
  }

  @ZhpeTest(
      id = "cm-destroyed",
      rule =
          "When either side destroys its queue pair and id without disconnecting, the other gets"
              + " DISCONNECTED, and its receives are flushed.",
      sourced = "rdma_destroy_id(3); Linux cm.c cm_destroy_id, iwcm.c destroy_cm_id")
  void destroyed(@Sweep Side by, Rig rig, Adapter adapter) {
    CmConnection connection = ConnectionManager.of(adapter).connect(QpOwner.LIBRARY);
    Exchanges.assertWorks(rig, connection.forwards());
    RegisteredBuffer room = postReceives(by.other(connection));

    by.of(connection).id().close();

    assertEnds(by.other(connection), room);
  }

  static RegisteredBuffer postReceives(CmSide side) {
    Adapter adapter = side.endpoint().adapter();
    RegisteredBuffer room = adapter.buffer(adapter.rig().background(100));
    for (long id = 0; id < RECEIVES; id++) {
      side.endpoint().postReceive(id, room.whole());
    }
    return room;
  }

  /** For the side that did not end the connection. */
  static void assertEnds(CmSide side, RegisteredBuffer room) {
    side.expect(CmEventType.DISCONNECTED);
    hangUp(side);
    assertFlushed(side, room);
  }

  /** An iWARP driver has ended the connection by itself, and may refuse to do so again. */
  static void hangUp(CmSide side) {
    Adapter adapter = side.endpoint().adapter();
    if (adapter.has(Feature.INFINIBAND_TRANSPORT)) {
      side.id().disconnect();
    } else {
      Exchanges.isAccepted(adapter.rig(), side.id()::disconnect);
    }
  }

  private static void assertFlushed(CmSide side, RegisteredBuffer room) {
    for (long id = 0; id < RECEIVES; id++) {
      assertThat(side.endpoint().received()).hasStatus(CompletionStatus.WR_FLUSH_ERR).hasId(id);
    }
    side.endpoint().assertIdle();
    assertThat(room).isUnchanged();
  }
}
