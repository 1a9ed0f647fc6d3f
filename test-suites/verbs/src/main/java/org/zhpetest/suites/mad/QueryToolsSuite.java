package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.zhpetest.harness.Rig;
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
  private static final List<String> LIVE =
      List.of(
          "MKeyViolations",
          "PKeyViolations",
          "QKeyViolations",
          "linkRoundTripLatency",
          "portStateChange",
          "linearFDBTop",
          "multicastFDBTop");

  @ZhpeTest(
      id = "smpquery-node-info",
      rule = "Every field of our NodeInfo is what smpquery prints.",
      sourced = SMPQUERY)
  void nodeInfo(@Sweep Role to, @Sweep Routing by, Fabric fabric) {
    assertSameAsSmpquery(fabric, Attribute.NODE_INFO, by, fabric.destination(to), 0);
  }

  @ZhpeTest(
      id = "smpquery-port-info",
      rule = "Every field of our PortInfo but the M_Key is what smpquery prints.",
      sourced = SMPQUERY)
  void portInfo(@Sweep Role to, @Sweep Routing by, Fabric fabric) {
    Destination destination = fabric.destination(to);
    assertSameAsSmpquery(fabric, Attribute.PORT_INFO, by, destination, destination.entry());
  }

  @ZhpeTest(
      id = "smpquery-switch-info",
      rule = "Every field of our SwitchInfo is what smpquery prints.",
      sourced = SMPQUERY)
  void switchInfo(@Sweep Routing by, Fabric fabric) {
    assertSameAsSmpquery(fabric, Attribute.SWITCH_INFO, by, fabric.destination(Role.FAR_SWITCH), 0);
  }

  @ZhpeTest(
      id = "saquery-node-record",
      rule = "Every field of our NodeRecord is what saquery prints.",
      sourced = SAQUERY)
  void nodeRecord(@Sweep Role of, Fabric fabric, Rig rig) {
    int lid = Partitions.knownToSa(of, fabric, rig).lid();

    Struct ours = fabric.client().saGet(new SaQuery(Attribute.NODE_RECORD).where("LID", lid));

    String dump = fabric.output("saquery", "--node-name-map", "/dev/null", "NodeRecord", "" + lid);
    Map<String, String> theirs = Dump.fields(dump);
    assertSame(ours.get("LID"), "lid", theirs);
    assertSame(ours.get("nodeInfo.baseVersion"), "base_version", theirs);
    assertSame(ours.get("nodeInfo.classVersion"), "class_version", theirs);
    assertSame(ours.get("nodeInfo.nodeType"), "node_type", theirs);
    assertSame(ours.get("nodeInfo.numPorts"), "num_ports", theirs);
    assertSame(ours.get("nodeInfo.systemImageGUID"), "sys_guid", theirs);
    assertSame(ours.get("nodeInfo.nodeGUID"), "node_guid", theirs);
    assertSame(ours.get("nodeInfo.portGUID"), "port_guid", theirs);
    assertSame(ours.get("nodeInfo.partitionCap"), "partition_cap", theirs);
    assertSame(ours.get("nodeInfo.deviceID"), "device_id", theirs);
    assertSame(ours.get("nodeInfo.revision"), "revision", theirs);
    assertSame(ours.get("nodeInfo.localPortNum"), "port_num", theirs);
    assertSame(ours.get("nodeInfo.vendorID"), "vendor_id", theirs);
    assertThat(Node.of(ours.struct("nodeInfo"), ours.struct("nodeDescription")).description())
        .isEqualTo(Node.comparable(theirs.getOrDefault("NodeDescription", "")));
  }

  @ZhpeTest(
      id = "saquery-path-record",
      rule = "Every field of our PathRecords is what saquery prints.",
      sourced = SAQUERY)
  void pathRecord(@Sweep Role to, Fabric fabric, Rig rig) {
    int from = fabric.endPort().lid();
    int lid = Partitions.knownToSa(to, fabric, rig).address().lastLid();
    String gid = fabric.endPort().gid().toString();

    SaQuery query = new SaQuery(Attribute.PATH_RECORD).where("SLID", from).where("DLID", lid);
    // An SA may refuse a GetTable of paths that lacks these two.
    List<Struct> ours = fabric.client().saGetTable(query.where("SGID", gid).where("numbPath", 1));
    String dump =
        fabric.output(
            "saquery",
            "PathRecord",
            "--slid",
            "" + from,
            "--dlid",
            "" + lid,
            "--sgid",
            gid,
            "--numb_path",
            "1");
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
    long hopFlow = ours.get("rawTraffic") << 31 | ours.get("flowLabel") << 8 | ours.get("hopLimit");
    assertSame(hopFlow, "hop_flow_raw", theirs);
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

  /** The M_Key is a secret, which smpquery hides and a report must not show. */
  private static void assertSameAsSmpquery(
      Fabric fabric, Attribute attribute, Routing by, Destination to, int port) {
    Struct ours = fabric.client().subnGet(attribute, by.to(to), port);
    List<String> arguments = new ArrayList<>(by.arguments(to));
    arguments.add(0, attribute.layout().name().toLowerCase(Locale.ROOT));
    arguments.add(Integer.toString(port));
    String dump = fabric.output("smpquery", arguments.toArray(String[]::new));
    Map<String, String> theirs = Dump.fields(dump);
    // On a live port, counters and flags may change while smpquery runs.
    Struct later = fabric.client().subnGet(attribute, by.to(to), port);
    for (String name : ours.fields(false).keySet()) {
      if (!name.equals("MKey")) {
        long first = ours.get(name);
        long last = LIVE.contains(name) ? later.get(name) : first;
        String label = Dotted.SMPQUERY.label(name);
        if (first == last) {
          assertSame(first, label, theirs);
        } else {
          assertThat(Dump.number(label, theirs.getOrDefault(label, "")))
              .as(label)
              .isBetween(Math.min(first, last), Math.max(first, last));
        }
      }
    }
  }

  private static void assertSame(long ours, String label, Map<String, String> theirs) {
    assertThat(theirs).containsKey(label);
    String printed = theirs.getOrDefault(label, "");
    assertThat(ours).as("%s, printed as %s", label, printed).isEqualTo(Dump.number(label, printed));
  }
}
