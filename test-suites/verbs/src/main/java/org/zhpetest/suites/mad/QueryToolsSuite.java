package org.zhpetest.suites.mad;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.Dotted;
import org.zhpetest.rdma.mad.SaQuery;
import org.zhpetest.rdma.mad.Struct;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Node;
import org.zhpetest.rdma.mad.subnet.Role;

/** Our answers and those of smpquery and saquery, field by field. */
@MadTests
final class QueryToolsSuite {
  private static final String SMPQUERY = "smpquery on the same fabric";
  private static final String SAQUERY = "saquery on the same fabric";

  private static final Map<String, String> NODE_RECORD_NAMES =
      Map.ofEntries(
          entry("lid", "LID"),
          entry("base_version", "nodeInfo.baseVersion"),
          entry("class_version", "nodeInfo.classVersion"),
          entry("node_type", "nodeInfo.nodeType"),
          entry("num_ports", "nodeInfo.numPorts"),
          entry("sys_guid", "nodeInfo.systemImageGUID"),
          entry("node_guid", "nodeInfo.nodeGUID"),
          entry("port_guid", "nodeInfo.portGUID"),
          entry("partition_cap", "nodeInfo.partitionCap"),
          entry("device_id", "nodeInfo.deviceID"),
          entry("revision", "nodeInfo.revision"),
          entry("port_num", "nodeInfo.localPortNum"),
          entry("vendor_id", "nodeInfo.vendorID"));

  @ZhpeTest(
      id = "smpquery-node-info",
      rule = "Every field of our NodeInfo is what smpquery prints.",
      sourced = SMPQUERY)
  void nodeInfo(@Sweep Role to, @Sweep Routing by, Fabric fabric) {
    Destination destination = fabric.destination(to);

    Struct ours = fabric.client().subnGet(Attribute.NODE_INFO, by.to(destination));

    assertSameFields(ours, smpquery(fabric, "nodeinfo", by.arguments(destination), 0));
  }

  @ZhpeTest(
      id = "smpquery-port-info",
      rule = "Every field of our PortInfo but the M_Key is what smpquery prints.",
      sourced = SMPQUERY)
  void portInfo(@Sweep Role to, @Sweep Routing by, Fabric fabric) {
    Destination destination = fabric.destination(to);
    int port = destination.entry();

    Struct ours = fabric.client().subnGet(Attribute.PORT_INFO, by.to(destination), port);

    assertSameFields(ours, smpquery(fabric, "portinfo", by.arguments(destination), port));
  }

  @ZhpeTest(
      id = "smpquery-switch-info",
      rule = "Every field of our SwitchInfo is what smpquery prints.",
      sourced = SMPQUERY)
  void switchInfo(@Sweep Routing by, Fabric fabric) {
    Destination destination = fabric.destination(Role.FAR_SWITCH);

    Struct ours = fabric.client().subnGet(Attribute.SWITCH_INFO, by.to(destination));

    assertSameFields(ours, smpquery(fabric, "switchinfo", by.arguments(destination), 0));
  }

  @ZhpeTest(
      id = "saquery-node-record",
      rule = "Every field of our NodeRecord is what saquery prints.",
      sourced = SAQUERY)
  void nodeRecord(@Sweep Role of, Fabric fabric) {
    int lid = fabric.destination(of).lid();

    Struct ours = fabric.client().saGet(new SaQuery(Attribute.NODE_RECORD).where("LID", lid));

    Map<String, String> theirs =
        Dump.fields(
            fabric.output("saquery", "--node-name-map", "/dev/null", "NodeRecord", "" + lid));
    NODE_RECORD_NAMES.forEach((label, name) -> assertSame(ours.get(name), label, theirs));
    assertThat(Node.comparable(ours.text("nodeDescription.nodeString")))
        .isEqualTo(Node.comparable(theirs.getOrDefault("NodeDescription", "")));
  }

  @ZhpeTest(
      id = "saquery-path-record",
      rule = "Every field of our PathRecords is what saquery prints.",
      sourced = SAQUERY)
  void pathRecord(@Sweep Role to, Fabric fabric) {
    int from = fabric.endPort().lid();
    int lid = fabric.destination(to).address().lastLid();

    SaQuery query = new SaQuery(Attribute.PATH_RECORD).where("SLID", from).where("DLID", lid);
    List<Struct> ours = fabric.client().saGetTable(query);
    String dump = fabric.output("saquery", "PathRecord", "--slid", "" + from, "--dlid", "" + lid);
    List<Map<String, String>> theirs =
        Stream.of(dump.split("PathRecord dump:")).skip(1).map(Dump::fields).toList();
    assertThat(ours).isNotEmpty().hasSameSizeAs(theirs);
    for (int i = 0; i < ours.size(); i++) {
      assertSamePath(ours.get(i), theirs.get(i));
    }
  }

  /** saquery prints neighbouring fields as one number. */
  private static void assertSamePath(Struct ours, Map<String, String> theirs) {
    assertThat(ours.gid("DGID")).hasToString(theirs.get("dgid"));
    assertThat(ours.gid("SGID")).hasToString(theirs.get("sgid"));
    assertSame(ours.get("serviceID"), "service_id", theirs);
    assertSame(ours.get("DLID"), "dlid", theirs);
    assertSame(ours.get("SLID"), "slid", theirs);
    assertSame(
        ours.get("rawTraffic") << 31 | ours.get("flowLabel") << 8 | ours.get("hopLimit"),
        "hop_flow_raw",
        theirs);
    assertSame(ours.get("TClass"), "tclass", theirs);
    assertSame(ours.get("reversible") << 7 | ours.get("numbPath"), "num_path_revers", theirs);
    assertSame(ours.get("PKey"), "pkey", theirs);
    assertSame(ours.get("QOSClass"), "qos_class", theirs);
    assertSame(ours.get("SL"), "sl", theirs);
    assertSame(ours.get("MTUSelector") << 6 | ours.get("MTU"), "mtu", theirs);
    assertSame(ours.get("rateSelector") << 6 | ours.get("rate"), "rate", theirs);
    assertSame(
        ours.get("packetLifeTimeSelector") << 6 | ours.get("packetLifeTime"), "pkt_life", theirs);
    assertSame(ours.get("preference"), "preference", theirs);
  }

  @ZhpeTest(
      id = "saquery-class-port-info",
      rule = "The SA's versions, capabilities and redirection are what saquery prints.",
      sourced = SAQUERY)
  void classPortInfo(Fabric fabric) {
    Struct ours = fabric.client().saGet(new SaQuery(Attribute.CLASS_PORT_INFO));

    Map<String, String> theirs = Dump.fields(fabric.output("saquery", "ClassPortInfo"));
    assertSame(ours.get("baseVersion"), "Base version", theirs);
    assertSame(ours.get("classVersion"), "Class version", theirs);
    assertSame(ours.get("capabilityMask"), "Capability mask", theirs);
    assertSame(ours.get("capabilityMask2"), "Capability mask 2", theirs);
    assertSame(ours.get("respTimeValue"), "Response time value", theirs);
    assertSame(ours.get("redirectLID"), "Redirect LID", theirs);
    assertSame(ours.get("redirectQP"), "Redirect QP", theirs);
    assertSame(ours.get("redirectQKey"), "Redirect QKey", theirs);
    assertSame(ours.get("trapQKey"), "Trap QKey", theirs);
  }

  private static Map<String, String> smpquery(
      Fabric fabric, String attribute, List<String> target, int port) {
    List<String> arguments = new ArrayList<>(List.of(attribute));
    arguments.addAll(target);
    arguments.add(Integer.toString(port));
    return Dump.fields(fabric.output("smpquery", arguments.toArray(String[]::new)));
  }

  /** The M_Key is a secret, which smpquery hides and a report must not show. */
  private static void assertSameFields(Struct ours, Map<String, String> theirs) {
    for (String name : ours.fields(false).keySet()) {
      if (!name.equals("MKey")) {
        assertSame(ours.get(name), Dotted.SMPQUERY.label(name), theirs);
      }
    }
  }

  private static void assertSame(long ours, String label, Map<String, String> theirs) {
    assertThat(theirs).containsKey(label);
    String printed = theirs.getOrDefault(label, "");
    assertThat(ours).as("%s, printed as %s", label, printed).isEqualTo(Dump.number(label, printed));
  }
}
