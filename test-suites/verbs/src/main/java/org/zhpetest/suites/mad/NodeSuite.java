package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.address.DirectedRoute;
import org.zhpetest.rdma.address.EndPort;
import org.zhpetest.rdma.address.IbPath;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.Struct;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Node;
import org.zhpetest.rdma.mad.subnet.Port;
import org.zhpetest.rdma.mad.subnet.Role;
import org.zhpetest.rdma.mad.subnet.Subnet;

/** What each node's subnet management agent says of itself. */
@MadTests
final class NodeSuite {
  private static final int LINK_UP = 5;

  @ZhpeTest(
      id = "node-info",
      rule =
          "SubnGet NodeInfo gives the node's type, ports and GUIDs, and the port that was entered.",
      sourced = "the topology")
  void nodeInfo(@Sweep Role to, @Sweep Routing by, Fabric fabric) {
    Destination destination = fabric.destination(to);
    Node node = destination.node();

    Struct info = fabric.client().subnGet(Attribute.NODE_INFO, by.to(destination));

    assertThat(info.guid("nodeGUID")).as("nodeGUID").isEqualTo(node.guid());
    assertThat(info.guid("portGUID")).as("portGUID").isEqualTo(destination.address().guid());
    assertThat(info.get("nodeType")).as("nodeType").isEqualTo(node.type());
    assertThat(info.get("numPorts")).as("numPorts").isEqualTo(node.ports());
    // By LID, the subnet manager chooses the way into a switch.
    if (by == Routing.DIRECTED_ROUTE || !node.isSwitch()) {
      assertThat(info.get("localPortNum")).as("localPortNum").isEqualTo(destination.entry());
    }
  }

  @ZhpeTest(
      id = "port-info",
      rule = "SubnGet PortInfo gives the port's LID range, the subnet's prefix and its manager.",
      sourced = "the topology")
  void portInfo(@Sweep Role to, @Sweep Routing by, Fabric fabric) {
    Destination destination = fabric.destination(to);
    int port = destination.port().number();

    Struct info = fabric.client().subnGet(Attribute.PORT_INFO, by.to(destination), port);

    assertThat(info.get("LID")).as("LID").isEqualTo(destination.lid());
    assertThat(info.get("LMC")).as("LMC").isEqualTo(destination.address().lmc());
    assertThat(info.get("masterSMLID")).as("masterSMLID").isEqualTo(fabric.endPort().smLid());
    assertThat(info.get("GIDPrefix")).as("GIDPrefix").isEqualTo(fabric.endPort().gid().prefix());
    // A switch's base port 0 has no link.
    if (!destination.node().isSwitch()) {
      assertThat(info.get("portState")).as("portState").isEqualTo(EndPort.ACTIVE);
      assertThat(info.get("portPhysicalState")).as("portPhysicalState").isEqualTo(LINK_UP);
    }
  }

  @ZhpeTest(
      id = "switch-ports",
      rule = "PortInfo's modifier picks a switch's port; exactly those with a cable are up.",
      sourced = "the topology")
  void switchPorts(@Sweep Routing by, Fabric fabric) {
    Destination destination = fabric.destination(Role.FAR_SWITCH);
    List<Port> ports =
        IntStream.rangeClosed(1, destination.node().ports())
            .mapToObj(number -> new Port(destination.node(), number))
            .toList();
    List<Port> linked = ports.stream().filter(fabric.expected().links()::containsKey).toList();
    Function<Port, Struct> info =
        port -> fabric.client().subnGet(Attribute.PORT_INFO, by.to(destination), port.number());
    Stream<Port> up =
        ports.stream().filter(port -> info.apply(port).get("portState") > EndPort.DOWN);

    assertThat(up.toList()).as("the ports that are up").isEqualTo(linked);
  }

  @ZhpeTest(
      id = "lid-range",
      rule = "A port answers to every LID that its LMC gives it.",
      sourced = "the topology")
  void lidRange(Fabric fabric, Rig rig) {
    Subnet.Address address = fabric.destination(Role.FAR_ADAPTER).address();
    rig.require(address.lmc() > 0, "a port whose LMC is above 0");

    for (int lid = address.lid(); lid <= address.lastLid(); lid++) {
      Struct info = fabric.client().subnGet(Attribute.NODE_INFO, IbPath.toLid(lid));

      assertThat(info.guid("portGUID")).as("portGUID at LID %d", lid).isEqualTo(address.guid());
    }
  }

  @ZhpeTest(
      id = "guid-table",
      rule = "The first entry of a port's GUID table is its port GUID.",
      sourced = "the topology")
  void guidTable(@Sweep Role to, Fabric fabric, Rig rig) {
    Destination destination = fabric.destination(to);

    if (destination.node().isSwitch()) {
      Struct port = fabric.client().subnGet(Attribute.PORT_INFO, destination.byLid());
      rig.require(port.get("GUIDCap") > 0, "a switch that has a GUID table");
    }

    Struct table = fabric.client().subnGet(Attribute.GUID_INFO, destination.byLid());

    assertThat(table.guid("GUIDBlock[0]")).isEqualTo(destination.address().guid());
  }

  @ZhpeTest(
      id = "pkey-table",
      rule = "The local port's partition table is the one that the kernel shows.",
      sourced = "umad.h umad_port")
  void pkeyTable(Fabric fabric) {
    List<Integer> pkeys = fabric.endPort().pkeys();

    Struct table = fabric.client().subnGet(Attribute.PKEY_TABLE, IbPath.along(DirectedRoute.LOCAL));

    assertThat(pkeys).as("the kernel's table").isNotEmpty();
    for (int i = 0; i < Math.min(32, pkeys.size()); i++) {
      assertThat(table.getInt("PKeyBlock[" + i + "]")).as("P_Key %d", i).isEqualTo(pkeys.get(i));
    }
  }
}
