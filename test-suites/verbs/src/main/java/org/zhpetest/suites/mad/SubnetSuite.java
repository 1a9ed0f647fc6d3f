package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.zhpetest.guest.Programs;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.address.DirectedRoute;
import org.zhpetest.rdma.address.IbPath;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.subnet.Discovery;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Port;
import org.zhpetest.rdma.mad.subnet.Subnet;

/** The subnet as a whole. These tests share the run's one sweep. */
@MadTests
final class SubnetSuite {
  private static final int ONLY_1X = 1;
  private static final int MOST_SHOWN = 200;

  @ZhpeTest(
      id = "walk",
      rule =
          "A walk by directed routes finds the topology's nodes, addresses and links, and no"
              + " others. Each node answers, no two ports share a LID, and each link has the"
              + " topology's width and speed.",
      sourced = "the topology")
  void walk(Fabric fabric, Rig rig) {
    Subnet expected = fabric.expected();

    Discovery sweep = fabric.sweepFor("walk");

    assertNone(sweep.differencesFrom(expected), "The subnet is not as expected");
    assertOurWalkAgrees(sweep, fabric);
    Subnet found = sweep.subnet();
    Map<String, Long> rates =
        found.cables().stream()
            .collect(
                Collectors.groupingBy(
                    port -> found.rate(port).toString(), TreeMap::new, Collectors.counting()));
    rig.note(
        rates.entrySet().stream()
            .map(rate -> rate.getValue() + " at " + rate.getKey())
            .collect(
                Collectors.joining(
                    ", ",
                    found.nodes().size() + " nodes, " + found.cables().size() + " links: ",
                    "")));
    if (fabric.nodesOutOfReach() > 0) {
      rig.note(
          "not checked: "
              + fabric.nodesOutOfReach()
              + " nodes of the topology, to which none of its cables lead from this port");
    }
  }

  @ZhpeTest(
      id = "ibnetdiscover",
      rule = "At the nearest three switches, our walk finds what ibnetdiscover finds.",
      sourced = "ibnetdiscover on the same fabric")
  void ibnetdiscover(Fabric fabric) {
    // Without it the sweep would be our own.
    Programs.find("ibnetdiscover", "infiniband-diags");

    assertOurWalkAgrees(fabric.sweepFor("ibnetdiscover"), fabric);
  }

  @ZhpeTest(
      id = "narrow-link",
      rule = "No link runs at 1x unless that is the only width that its ends have enabled.",
      sourced = "smpquery on the same fabric")
  void narrowLink(Fabric fabric) {
    Discovery sweep = fabric.sweepFor("narrow-link");
    Subnet subnet = sweep.subnet();
    Map<Port, DirectedRoute> routes = subnet.routesFrom(sweep.local());

    List<String> narrowed = new ArrayList<>();
    for (Port near : subnet.cables()) {
      if (subnet.rate(near).lanes() == 1
          && Stream.of(near, Objects.requireNonNull(subnet.links().get(near)))
              .anyMatch(end -> enabledWidths(end, routes, fabric) != ONLY_1X)) {
        narrowed.add(subnet.describeLink(near) + " runs at " + subnet.rate(near));
      }
    }

    assertNone(narrowed, "A link came up at 1x, though more is enabled");
  }

  private static long enabledWidths(Port port, Map<Port, DirectedRoute> routes, Fabric fabric) {
    IbPath path = IbPath.along(Objects.requireNonNull(routes.get(port.endPort())));
    return fabric
        .client()
        .subnGet(Attribute.PORT_INFO, path, port.number())
        .get("linkWidthEnabled");
  }

  private static void assertOurWalkAgrees(Discovery sweep, Fabric fabric) {
    assertNone(
        sweep.differencesOfOurWalk(fabric.client()), "Our walk differs from ibnetdiscover's");
  }

  /** Only the faults are shown, one a line: a subnet may have thousands of nodes. */
  private static void assertNone(List<String> faults, String headline) {
    int shown = Math.min(faults.size(), MOST_SHOWN);
    String more = shown < faults.size() ? "\n  and " + (faults.size() - shown) + " more" : "";
    assertThat(faults)
        .withFailMessage(
            () -> headline + ":\n  " + String.join("\n  ", faults.subList(0, shown)) + more)
        .isEmpty();
  }
}
