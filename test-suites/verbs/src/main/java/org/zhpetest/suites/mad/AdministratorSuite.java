package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.address.AddressException;
import org.zhpetest.rdma.address.Gid;
import org.zhpetest.rdma.address.Guid;
import org.zhpetest.rdma.address.IbPath;
import org.zhpetest.rdma.address.PathField;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.MadClient;
import org.zhpetest.rdma.mad.SaQuery;
import org.zhpetest.rdma.mad.Struct;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Node;
import org.zhpetest.rdma.mad.subnet.Port;
import org.zhpetest.rdma.mad.subnet.Role;
import org.zhpetest.rdma.mad.subnet.Subnet;

/** What the subnet administrator (SA) says of the subnet. */
@MadTests
final class AdministratorSuite {
  private static final int SM_MASTER = 3;
  private static final int NOTICES_LOCAL_CHANGES = 1 << 26;
  private static final int LINKS_IN_ONE_MAD = 25;

  /** What a query knows of the port that it asks about. */
  enum Key {
    LID,
    GUID
  }

  @ZhpeTest(
      id = "node-record",
      rule = "The SA finds a port's NodeRecord by its LID, and by its GUID.",
      sourced = "the topology")
  void nodeRecord(@Sweep Role of, @Sweep Key by, Fabric fabric, Rig rig) {
    Destination destination = Partitions.knownToSa(of, fabric, rig);

    Guid guid = destination.address().guid();
    SaQuery query = new SaQuery(Attribute.NODE_RECORD);
    switch (by) {
      case LID -> query.where("LID", destination.lid());
      case GUID -> query.where("nodeInfo.portGUID", guid.toString());
    }

    Struct found = fabric.client().saGet(query);

    assertThat(found.get("LID")).as("LID").isEqualTo(destination.lid());
    assertThat(found.guid("nodeInfo.portGUID")).as("portGUID").isEqualTo(guid);
    Node node = Node.of(found.struct("nodeInfo"), found.struct("nodeDescription"));
    Node expected = destination.node();
    if (!node.description().equals(expected.description()) && mayBeStale(destination, fabric)) {
      rig.note("the SA still calls " + expected + " " + AddressException.quote(node.description()));
      expected = new Node(expected.guid(), expected.type(), expected.ports(), node.description());
    }
    assertThat(node).isEqualTo(expected);
  }

  /** A port need not tell the manager of a new description. On ibsim none ever changes. */
  private static boolean mayBeStale(Destination destination, Fabric fabric) {
    Struct port = fabric.client().subnGet(Attribute.PORT_INFO, destination.byLid());
    return !fabric.isSimulated() && (port.get("capabilityMask") & NOTICES_LOCAL_CHANGES) == 0;
  }

  @ZhpeTest(
      id = "path-record",
      rule =
          "The SA's PathRecord joins the two ports, within the MTU of both, and leads to the right"
              + " one.",
      sourced = "path.py resolve_path")
  void pathRecord(@Sweep Role to, @Sweep Key by, Fabric fabric, Rig rig) {
    Destination local = fabric.destination(Role.LOCAL);
    Destination destination = Partitions.knownToSa(to, fabric, rig);
    Gid gid = new Gid(fabric.endPort().gid().prefix(), destination.address().guid());
    MadClient client = fabric.client();

    IbPath path = client.resolve(by == Key.LID ? destination.byLid() : IbPath.toGid(gid));

    assertThat(path.sgid()).as("SGID").isEqualTo(fabric.endPort().gid());
    assertThat(path.dgid()).as("DGID").isEqualTo(gid);
    int slid = (int) path.get(PathField.SLID);
    int dlid = (int) path.get(PathField.DLID);
    assertThat(slid).as("SLID").isBetween(local.lid(), local.address().lastLid());
    assertThat(dlid).as("DLID").isBetween(destination.lid(), destination.address().lastLid());
    for (Destination end : List.of(local, destination)) {
      long most = client.subnGet(Attribute.PORT_INFO, end.byLid()).get("MTUCap");
      assertThat(path.get(PathField.MTU)).as("the MTU's code").isBetween(1L, most);
    }
    Guid reached = client.subnGet(Attribute.NODE_INFO, path).guid("portGUID");
    assertThat(reached).as("the port at the end of %s", path).isEqualTo(gid.guid());
  }

  @ZhpeTest(
      id = "port-info-record",
      rule = "The SA's PortInfoRecord has the port's LID range and manager.",
      sourced = "the topology")
  void portInfoRecord(@Sweep Role of, Fabric fabric, Rig rig) {
    Destination destination = Partitions.knownToSa(of, fabric, rig);
    SaQuery query = new SaQuery(Attribute.PORT_INFO_RECORD);
    query.where("endportLID", destination.lid()).where("portNum", destination.port().number());

    Struct found = fabric.client().saGet(query).struct("portInfo");

    assertThat(found.get("LID")).as("LID").isEqualTo(destination.lid());
    assertThat(found.get("LMC")).as("LMC").isEqualTo(destination.address().lmc());
    assertThat(found.get("masterSMLID")).as("masterSMLID").isEqualTo(fabric.endPort().smLid());
  }

  @ZhpeTest(
      id = "link-table",
      rule = "GetTable gives one LinkRecord for each cable between two ports' nodes.",
      sourced = "the topology")
  void linkTable(Fabric fabric, Rig rig) {
    rig.require(Partitions.seesAll(fabric), "full membership of the default partition");
    Subnet subnet = fabric.expected();
    Port from = fabric.destination(Role.FAR_SWITCH).port();
    Map<Port, Port> cables = new LinkedHashMap<>(subnet.links());
    cables.keySet().removeIf(near -> !near.endPort().equals(from));
    Port to = cables.values().iterator().next().endPort();
    cables.values().removeIf(far -> !far.endPort().equals(to));
    rig.require(
        !fabric.isSimulated() || cables.size() <= LINKS_IN_ONE_MAD,
        "a table that fits in one MAD, since ibsim cuts longer ones");
    List<String> expected = new ArrayList<>();
    cables.forEach((near, far) -> expected.add(near.number() + " to " + far.number()));
    SaQuery query = new SaQuery(Attribute.LINK_RECORD);
    query.where("fromLID", subnet.address(from).lid()).where("toLID", subnet.address(to).lid());

    List<Struct> table = fabric.client().saGetTable(query);

    assertThat(table)
        .extracting(link -> link.get("fromPort") + " to " + link.get("toPort"))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @ZhpeTest(
      id = "empty-table",
      rule = "GetTable with no match gives an empty table, not an error.",
      sourced = "saquery on the same fabric")
  void emptyTable(Fabric fabric) {
    int lid = Unused.lid(fabric);

    assertThat(fabric.client().saGetTable(new SaQuery(Attribute.NODE_RECORD).where("LID", lid)))
        .isEmpty();
    assertThat(fabric.output("saquery", "NodeRecord", "" + lid)).isEmpty();
  }

  @ZhpeTest(
      id = "master",
      rule = "SMInfo at the port's SM LID comes from a master, on that port.",
      sourced = "the topology")
  void master(Fabric fabric) {
    Destination manager = fabric.destination(Role.MANAGER);

    Struct info = fabric.client().subnGet(Attribute.SM_INFO, manager.byLid());

    assertThat(info.guid("GUID")).as("GUID").isEqualTo(manager.address().guid());
    assertThat(info.get("SMState")).as("SMState").isEqualTo(SM_MASTER);
  }
}
