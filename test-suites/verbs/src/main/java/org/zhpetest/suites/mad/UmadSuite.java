package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.address.DirectedRoute;
import org.zhpetest.rdma.address.EndPort;
import org.zhpetest.rdma.address.Guid;
import org.zhpetest.rdma.address.IbPath;
import org.zhpetest.rdma.address.Lids;
import org.zhpetest.rdma.address.PathField;
import org.zhpetest.rdma.mad.Answer;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.Mad;
import org.zhpetest.rdma.mad.MadClass;
import org.zhpetest.rdma.mad.MadClient;
import org.zhpetest.rdma.mad.SaQuery;
import org.zhpetest.rdma.mad.Struct;
import org.zhpetest.rdma.mad.UmadHeader;
import org.zhpetest.rdma.mad.UmadPort;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Role;

/** Ports, agents, and the header that the kernel puts before each MAD. */
@MadTests
final class UmadSuite {
  private static final String HEADER = "umad.h ib_user_mad";
  private static final String LIBRARY = "umad.c umad_recv";
  private static final long TRANSACTION = 0x5eed_0000L;

  @ZhpeTest(
      id = "smp-header",
      rule =
          "An SMP's answer comes to its agent from queue pair 0 of the port that was asked, with"
              + " its transaction ID.",
      sourced = HEADER)
  void smpHeader(@Sweep Routing by, Fabric fabric, Rig rig) {
    Destination to = fabric.destination(Role.FAR_ADAPTER);
    UmadPort port = fabric.openPort();
    // So that the agent under test is not number 0, which a blank header would name.
    port.register(MadClass.SA);
    Struct request = nodeInfo(fabric, by.to(to), TRANSACTION);
    UmadPort.Agent agent = port.register(MadClass.of(request));

    agent.send(smpAddress(by.to(to)), request, rig.timeout(), 0);
    UmadPort.Received received = receive(port, rig);

    UmadHeader header = received.header();
    assertThat(header.status()).as("status").isEqualTo(Errno.OK);
    assertThat(header.agent()).as("agent").isEqualTo(agent.id());
    assertThat(header.length()).as("length").isEqualTo(UmadHeader.BYTES + Mad.BYTES);
    assertThat(header.address().qpn()).as("queue pair").isZero();
    int lid = by == Routing.LID ? to.lid() : Lids.PERMISSIVE;
    assertThat(header.address().lid()).as("LID").isEqualTo(lid);
    assertThat(header.address().grh()).as("GRH").isNull();
    Struct answer = Struct.of(request.layout(), received.mad(), 0);
    assertThat(answer.get("method")).as("method").isEqualTo(Mad.GET | Mad.RESPONSE);
    assertThat(transaction(answer)).as("transaction").isEqualTo(TRANSACTION);
    assertThat(answer.guid("data.portGUID")).isEqualTo(to.address().guid());
  }

  @ZhpeTest(
      id = "sa-header",
      rule =
          "The header of the SA's answer gives its path: from queue pair 1 of the manager to this"
              + " port.",
      sourced = HEADER)
  void saHeader(Fabric fabric) {
    EndPort local = fabric.endPort();
    MadClient client = fabric.client();

    Answer answer =
        client.exchange(new SaQuery(Attribute.CLASS_PORT_INFO).request(Mad.GET), client.saPath());

    UmadHeader.Address from = answer.header().address();
    // ibsim leaves the P_Key index uninitialised.
    int pkeyIndex = fabric.isSimulated() ? 0 : from.pkeyIndex();
    IbPath path = from.withPkeyIndex(pkeyIndex).receivedPath(local);
    assertThat(path.get(PathField.SLID)).as("SLID").isEqualTo(local.smLid());
    assertThat(path.get(PathField.DLID)).as("DLID").isEqualTo(local.lid());
    assertThat(path.get(PathField.SQPN)).as("the sender's queue pair").isOne();
    assertThat(path.get(PathField.PKEY) & 0x7fff).as("partition").isEqualTo(0x7fff);
  }

  @ZhpeTest(
      id = "return-path",
      rule =
          "A directed route's answer is marked as returning, and lists the ports that it entered.",
      sourced = "umad_sm.h umad_smp")
  void returnPath(Fabric fabric) {
    Destination to = fabric.destination(Role.FAR_ADAPTER);
    int hops = to.route().hops().size();

    Struct request = Mad.subnGet(Attribute.NODE_INFO, to.byRoute(), 0);
    Struct answer = fabric.client().exchange(request, to.byRoute()).mad();

    assertThat(answer.get("D")).as("direction").isOne();
    assertThat(answer.get("hopCount")).as("hopCount").isEqualTo(hops);
    int last = Byte.toUnsignedInt(answer.bytes("returnPath")[hops]);
    assertThat(last).as("the last port entered").isEqualTo(to.entry());
  }

  @ZhpeTest(
      id = "unanswered-header",
      rule = "An unanswered request comes back with ETIMEDOUT in its header.",
      sourced = HEADER)
  void unansweredHeader(Fabric fabric, Rig rig) {
    IbPath path = FailedRequestSuite.throughAnAdapter(fabric);
    UmadPort port = fabric.openPort();
    Struct request = nodeInfo(fabric, path, TRANSACTION);

    port.register(MadClass.DIRECTED_SMP)
        .send(smpAddress(path), request, FailedRequestSuite.BRIEF, 1);
    UmadPort.Received received = receive(port, rig);

    assertThat(received.header().status()).isEqualTo(Errno.ETIMEDOUT);
    // The kernel returns only the MAD's common header.
    Struct returned = received.as(MadClass.of(request));
    assertThat(returned.get("method")).as("method").isEqualTo(Mad.GET);
    assertThat(transaction(returned)).as("transaction").isEqualTo(TRANSACTION);
  }

  @ZhpeTest(
      id = "in-flight",
      rule = "Each of several requests in flight gets its own answer, once.",
      sourced = LIBRARY)
  void inFlight(Fabric fabric, Rig rig) {
    // Few, since a switch may drop SMPs when it has no room for them.
    List<Destination> destinations = fabric.destinations().stream().limit(4).toList();
    UmadPort port = fabric.openPort();
    UmadPort.Agent agent = port.register(MadClass.SMP);
    Map<Long, Guid> expected = new HashMap<>();
    for (Destination to : destinations) {
      long transaction = TRANSACTION + to.lid();
      expected.put(transaction, to.address().guid());
      Struct request = nodeInfo(fabric, to.byLid(), transaction);
      agent.send(smpAddress(to.byLid()), request, rig.timeout().dividedBy(4), 2);
    }

    Map<Long, Guid> answered = new HashMap<>();
    for (int i = 0; i < destinations.size(); i++) {
      Struct answer = receive(port, rig).as(MadClass.SMP);
      answered.put(transaction(answer), answer.guid("data.portGUID"));
    }

    assertThat(answered).isEqualTo(expected);
    assertThat(port.receive(Duration.ofMillis(20))).as("a further answer").isEmpty();
  }

  @ZhpeTest(
      id = "reopen",
      rule = "A port can be opened, used and closed many times over.",
      sourced = LIBRARY)
  void reopen(Fabric fabric, Rig rig) {
    IbPath local = IbPath.along(DirectedRoute.LOCAL);
    // More than the 32 agents that one port may have.
    for (int i = 0; i < 40; i++) {
      try (UmadPort port = fabric.openPort()) {
        port.register(MadClass.SA);
        port.register(MadClass.DIRECTED_SMP)
            .send(smpAddress(local), nodeInfo(fabric, local, TRANSACTION + i), rig.timeout(), 0);

        Struct answer = receive(port, rig).as(MadClass.DIRECTED_SMP);

        assertThat(answer.guid("data.portGUID")).isEqualTo(fabric.endPort().guid());
      }
    }
  }

  private static Struct nodeInfo(Fabric fabric, IbPath path, long transaction) {
    Struct request = Mad.subnGet(Attribute.NODE_INFO, path, 0);
    return fabric.keyed(request).set("transactionID", transaction);
  }

  /** The kernel keeps the upper half for itself. */
  private static long transaction(Struct mad) {
    return mad.get("transactionID") & 0xffff_ffffL;
  }

  private static UmadHeader.Address smpAddress(IbPath path) {
    return new UmadHeader.Address(0, 0, (int) path.get(PathField.DLID), 0, 0, null, 0);
  }

  private static UmadPort.Received receive(UmadPort port, Rig rig) {
    return port.receive(rig.timeout())
        .orElseThrow(() -> rig.timedOut("no MAD arrived", "on " + port.endPort()));
  }
}
