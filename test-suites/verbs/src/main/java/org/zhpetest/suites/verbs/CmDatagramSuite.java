package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.CmSide;
import org.zhpetest.rdma.adapter.CmSide.QpOwner;
import org.zhpetest.rdma.adapter.ConnectionManager;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.AddressHandle;
import org.zhpetest.rdma.verbs.CmEvent;
import org.zhpetest.rdma.verbs.CmEventType;
import org.zhpetest.rdma.verbs.CmParameters;
import org.zhpetest.rdma.verbs.PortSpace;
import org.zhpetest.rdma.verbs.QueuePair;
import org.zhpetest.rdma.verbs.RouteHeader;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** Finding UD queue pairs and multicast groups with the connection manager. */
@VerbsTests
@Needs({Feature.CONNECTION_MANAGER, Feature.UD})
final class CmDatagramSuite {
  private static final int BYTES = 200;
  private static final int ROOM = RouteHeader.BYTES + BYTES;

  /** The most private data of a look-up, and of its answer. */
  private static final int ASKING = 180;

  private static final int ANSWERING = 136;

  /** RDMA_UDP_QKEY of rdma_cma.h. */
  private static final int QKEY = 0x01234567;

  private static RegisteredBuffer postInbox(CmSide side) {
    Adapter adapter = side.endpoint().adapter();
    RegisteredBuffer inbox = adapter.buffer(adapter.rig().background(2 * ROOM));
    side.endpoint().postReceive(1, inbox.whole());
    return inbox;
  }

  /** Returns what it sent. */
  private static Bytes send(CmSide from, CmEvent.Destination to) {
    Adapter adapter = from.endpoint().adapter();
    RegisteredBuffer message = adapter.buffer(adapter.rig().payload(BYTES));
    AddressHandle path = adapter.pd().createAh(to.path());
    from.endpoint().run(SendRequest.send(message.whole()).to(path, to.qp(), to.qkey()));
    return message.initial();
  }

  private static void assertArrives(Bytes message, CmSide from, CmSide at, RegisteredBuffer inbox) {
    WorkCompletion receive = at.endpoint().received();
    assertThat(receive).isReceive(1, ROOM);
    assertThat(receive.sourceQp()).as("the sender").isEqualTo(from.endpoint().qp().number());
    assertThat(inbox).holds(RouteHeader.BYTES, message).isUnchangedOutside(0, ROOM);
  }

  @ZhpeTest(
      id = "cm-datagram",
      rule =
          "A look-up carries private data both ways, and gives the queue pair, key and path by"
              + " which a datagram arrives.",
      sourced = "rdma_connect(3), rdma_accept(3), rdma_get_cm_event(3)")
  void lookUp(Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.UDP);
    CmSide active = cm.towards(listener.address(), PortSpace.UDP).withQp(QpOwner.LIBRARY);
    byte[] question = rig.payload(ASKING).toArray();
    byte[] answer = rig.payload(ANSWERING).toArray();

    active.connect(CmParameters.usual().withData(question));
    CmSide passive = listener.nextRequest(cm.address()).withQp(QpOwner.LIBRARY);
    RegisteredBuffer inbox = postInbox(passive);
    passive.accept(CmParameters.usual().withData(answer));
    CmEvent found = active.expect(CmEventType.ESTABLISHED);

    CmConnectionSuite.assertCarries(passive.request(), question);
    CmConnectionSuite.assertCarries(found, answer);
    CmEvent.Destination destination = found.destination().orElseThrow();
    assertThat(destination.qp()).as("qp_num").isEqualTo(passive.endpoint().qp().number());
    assertThat(destination.qkey()).as("qkey").isEqualTo(QKEY);
    assertArrives(send(active, destination), active, passive, inbox);
  }

  @Needs(Feature.MULTICAST)
  @ZhpeTest(
      id = "cm-multicast",
      rule =
          "A join attaches the id's queue pair, so that it gets the group's datagrams, until it"
              + " leaves.",
      sourced = "rdma_join_multicast(3), rdma_join_multicast_ex(3), rdma_leave_multicast(3)")
  void multicast(@Sweep boolean extended, Rig rig, Adapter adapter) throws IOException {
    ConnectionManager cm = ConnectionManager.of(adapter);
    rig.require(
        cm.address().getAddress().length == 4,
        "an --adapter-address of IPv4, since RoCE v2 joins no other groups");
    CmSide sender = cm.bound("sender", PortSpace.UDP).withQp(QpOwner.LIBRARY);
    CmSide staying = cm.bound("member that stays", PortSpace.UDP).withQp(QpOwner.LIBRARY);
    CmSide leaving = cm.bound("member that leaves", PortSpace.UDP).withQp(QpOwner.LIBRARY);
    // Within the site. The port number, which the kernel drew, keeps it apart from other runs'.
    int number = sender.address().getPort();
    InetAddress group =
        InetAddress.getByAddress(
            new byte[] {(byte) 239, (byte) 254, (byte) (number >> 8), (byte) number});
    CmEvent.Destination all = join(sender, group, extended);
    join(staying, group, extended);
    join(leaving, group, extended);
    assertThat(all.qp()).as("qp_num").isEqualTo(QueuePair.MULTICAST);

    RegisteredBuffer first = postInbox(staying);
    RegisteredBuffer second = postInbox(leaving);
    Bytes message = send(sender, all);
    assertArrives(message, sender, staying, first);
    assertArrives(message, sender, leaving, second);

    leaving.id().leave(group);
    RegisteredBuffer again = postInbox(staying);
    RegisteredBuffer unused = postInbox(leaving);
    assertArrives(send(sender, all), sender, staying, again);
    assertThat(leaving.endpoint().receiveCq().await(1, Exchanges.SETTLE))
        .as("datagrams after leaving")
        .isEmpty();
    assertThat(unused).isUnchanged();
  }

  private static CmEvent.Destination join(CmSide side, InetAddress group, boolean extended) {
    side.id().join(group, extended);
    return side.awaitJoin().destination().orElseThrow();
  }
}
