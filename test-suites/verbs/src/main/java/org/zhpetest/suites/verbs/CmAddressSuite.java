package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.CmConnection;
import org.zhpetest.rdma.adapter.CmSide;
import org.zhpetest.rdma.adapter.CmSide.QpOwner;
import org.zhpetest.rdma.adapter.ConnectionManager;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.GuestLink;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.verbs.CmEvent;
import org.zhpetest.rdma.verbs.CmEventType;
import org.zhpetest.rdma.verbs.PortSpace;

/** Binding and resolving addresses with the connection manager. */
@VerbsTests
@Needs(Feature.CONNECTION_MANAGER)
final class CmAddressSuite {
  private static final String BIND = "rdma_bind_addr(3)";
  private static final String RESOLVE = "rdma_resolve_addr(3)";

  /** Resolving sends nothing to it, so any will do. */
  private static final int ANY_PORT = 7471;

  private static void assertOnPort(CmSide side, Adapter adapter) {
    assertThat(side.id().port())
        .as("the device and port of the id")
        .contains(adapter.context().name() + "/" + adapter.portNumber());
  }

  @ZhpeTest(
      id = "cm-bind",
      rule =
          "An id that binds to a port's address and to port number 0 gets that device and port, and"
              + " a number of its own.",
      sourced = BIND)
  void bind(Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);

    CmSide first = cm.bound("first id", PortSpace.TCP);
    CmSide second = cm.bound("second id", PortSpace.TCP);

    assertOnPort(first, adapter);
    assertThat(first.address().getAddress()).isEqualTo(cm.address());
    assertThat(first.address().getPort()).isNotIn(0, second.address().getPort());
  }

  @ZhpeTest(
      id = "cm-bind-in-use",
      rule =
          "A listener's port number is refused to others with EADDRINUSE, until the listener is"
              + " destroyed.",
      sourced = "Linux cma.c cma_check_port")
  void inUse(Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    InetSocketAddress taken = listener.address();

    assertFailsWith(Errno.EADDRINUSE, () -> cm.side("rival", PortSpace.TCP).id().bind(taken));

    listener.id().close();
    CmSide successor = cm.side("successor", PortSpace.TCP);
    successor.id().bind(taken);
    successor.id().listen(1);
    Exchanges.assertWorks(adapter.rig(), cm.connect(successor, QpOwner.LIBRARY).forwards());
  }

  @ZhpeTest(
      id = "cm-bind-foreign",
      rule = "An address that the node does not have is refused.",
      sourced = BIND)
  void foreign(Adapter adapter) throws IOException {
    CmSide side = ConnectionManager.of(adapter).side("id", PortSpace.TCP);
    // From a range for documentation.
    InetSocketAddress foreign = new InetSocketAddress(InetAddress.getByName("203.0.113.9"), 0);

    assertRefused("a bind to " + foreign, () -> side.id().bind(foreign));
  }

  @ZhpeTest(
      id = "cm-resolve",
      rule =
          "Resolving a port's address, with or without a source, leads to that port; and then its"
              + " route resolves.",
      sourced = RESOLVE + ", rdma_resolve_route(3)")
  void resolve(@Sweep boolean withSource, Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide side = cm.side("id", PortSpace.TCP);
    InetSocketAddress destination = new InetSocketAddress(cm.address(), ANY_PORT);

    side.id()
        .resolveAddress(withSource ? cm.address() : null, destination, rig.timeout().dividedBy(2));
    side.expect(CmEventType.ADDR_RESOLVED);

    assertOnPort(side, adapter);
    assertThat(side.id().peerAddress()).contains(destination);
    assertThat(side.address().getAddress()).isEqualTo(cm.address());
    side.id().resolveRoute(rig.timeout().dividedBy(2));
    side.expect(CmEventType.ROUTE_RESOLVED);
  }

  @Needs(Feature.OWN_LINK)
  @ZhpeTest(
      id = "cm-resolve-nobody",
      rule = "An address of the link that no node answers for ends with ADDR_ERROR and an errno.",
      sourced = "rdma_get_cm_event(3)")
  void nobody(Adapter adapter) throws IOException {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide side = cm.side("id", PortSpace.TCP);
    byte[] neighbour = cm.address().getAddress();
    neighbour[neighbour.length - 1] = 77;

    InetSocketAddress nobody = new InetSocketAddress(InetAddress.getByAddress(neighbour), ANY_PORT);
    side.id().resolveAddress(cm.address(), nobody, Duration.ofMillis(200));

    CmEvent event = side.next("ADDR_ERROR");
    assertThat(event.type()).isEqualTo(CmEventType.ADDR_ERROR);
    assertThat(event.status()).as("its status").isNegative();
  }

  @ZhpeTest(
      id = "cm-skipped-step",
      rule =
          "A route cannot be resolved before an address, nor a connection be made before a route.",
      sourced = "rdma_resolve_route(3), rdma_connect(3)")
  void skippedStep(Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    CmSide active = cm.bound("active side", PortSpace.TCP);
    Duration limit = rig.timeout().dividedBy(2);

    assertRefused("a route without an address", () -> active.id().resolveRoute(limit));
    active.id().resolveAddress(null, listener.address(), limit);
    active.expect(CmEventType.ADDR_RESOLVED);
    active.withQp(QpOwner.LIBRARY);
    assertRefused("a connection without a route", () -> active.connect(cm.parameters()));
  }

  @Needs(Feature.OWN_LINK)
  @ZhpeTest(
      id = "cm-ipv6",
      rule = "A connection can be made between addresses of IPv6.",
      sourced = "rdma_cm(7)")
  void ipv6(Rig rig, Adapter adapter) {
    ConnectionManager cm = new ConnectionManager(adapter, new GuestLink(adapter).addIpv6Address());

    CmConnection connection = cm.connect(QpOwner.LIBRARY);

    assertThat(connection.passive().id().peerAddress()).contains(connection.active().address());
    Exchanges.assertWorks(rig, connection.forwards());
  }
}
