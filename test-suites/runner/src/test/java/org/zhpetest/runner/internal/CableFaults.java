package org.zhpetest.runner.internal;

import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.platform.commons.support.ReflectionSupport;
import org.zhpetest.guest.Programs;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeAssertions;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.rdma.adapter.AdapterTestbed;
import org.zhpetest.rdma.adapter.Cable;
import org.zhpetest.rdma.adapter.CableBuffer;
import org.zhpetest.rdma.adapter.CableWork;
import org.zhpetest.rdma.adapter.Cables;
import org.zhpetest.rdma.verbs.QpType;

/** Runs shipped cases between two adapters whose link is damaged, all in one guest. */
@ZhpeSuite(value = "faults", on = AdapterTestbed.class)
final class CableFaults {
  private static final String SUITE = "org.zhpetest.suites.verbs.CableSuite";
  private static final String NOTHING = "The cable carries nothing";
  private static final String ALL = "u32 0 0";

  /** IPv4 packets whose length has the bit for 1024. */
  private static final String FULL = "u16 0x400 0x400 at 2";

  /** Which packets one end loses, a shipped case, and the words of its failure. */
  enum Fault {
    NO_NEIGHBOUR(
        "far-end", "all", ALL, "cable", NOTHING, "ETIMEDOUT", "Ethernet address is not found"),
    NOTHING_OUT("far-end", "ip", ALL, "cable", NOTHING, "RETRY_EXC_ERR"),
    NOTHING_BACK("roce", "ip", ALL, "atomic[direction=in]", NOTHING),
    NO_UC("far-end", "ip", ALL, "uc-size[op=write,direction=out]", NOTHING),
    NO_UD("roce", "ip", ALL, "ud[gid=ipv4,direction=in]", NOTHING),
    NO_IPV6("far-end", "ipv6", ALL, "rc-mtu[gid=ipv6,direction=out]", NOTHING, "fe80::"),
    NO_REFUSAL("far-end", "ip", ALL, "remote-key[op=write,direction=out]", NOTHING),
    NO_CM("roce", "ip", ALL, "cm[direction=out]", NOTHING + " between these IP addresses"),
    GONE_BEFORE("far-end", "ip", ALL, "gone[direction=out]", NOTHING),
    SMALL_MTU_OUT("far-end", "ip", FULL, "cable", "loses those of the full MTU", "1024 bytes"),
    SMALL_MTU_BACK("roce", "ip", FULL, "rc-size[op=read,direction=out]", "of the full MTU");

    final String receiver;
    final String filter;
    final String shippedCase;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is.
    final List<String> words;

    Fault(String receiver, String protocol, String match, String shippedCase, String... words) {
      this.receiver = receiver;
      this.filter = "protocol " + protocol + " u32 match " + match;
      this.shippedCase = "verbs/peer-" + shippedCase;
      this.words = List.of(words);
    }
  }

  @ZhpeTest(id = "link", rule = "The shipped case's own.", inferred = "It is a sample.")
  void link(@Sweep Fault fault, Rig rig, Cables cables) throws ClassNotFoundException {
    // After a probe that crosses, the case has to meet the fault by itself.
    cables.forEach(cable -> {});
    String ingress = "dev " + fault.receiver + " ingress";
    shell(rig, "modprobe -C /dev/null -a sch_ingress cls_u32 act_gact; tc qdisc add " + ingress);
    rig.own(() -> shell(rig, "tc qdisc del " + ingress + "; ip neighbour flush all"));
    shell(
        rig,
        "tc filter add " + ingress + " " + fault.filter + " action drop; ip neighbour flush all");

    Class<?> suite = Class.forName(SUITE);
    Case shipped =
        Catalog.inClass(suite).stream()
            .filter(each -> each.id().equals(fault.shippedCase))
            .findFirst()
            .orElseThrow();
    Object[] arguments =
        Stream.concat(new TreeMap<>(shipped.swept()).values().stream(), Stream.of(rig, cables))
            .toArray();
    ReflectionSupport.invokeMethod(
        shipped.method(), ReflectionSupport.newInstance(suite), arguments);
  }

  @ZhpeTest(id = "far-bytes", rule = "A wrong byte is found.", inferred = "It is a sample.")
  void farBytes(Rig rig, Cables cables) {
    cables.forEach(
        cable -> {
          CableBuffer source = cable.near().buffer(rig.payload(101));
          CableBuffer target = cable.far().buffer(rig.background(100_000));
          cable
              .connect(QpType.RC, Cable.Direction.OUT)
              .requester()
              .run(CableWork.write(target.remote(70_000), source.whole()));
          ZhpeAssertions.assertThat(target).changedOnlyTo(70_000, source.initial().range(0, 100));
        });
  }

  @ZhpeTest(id = "greed", rule = "A peer lends only so much.", inferred = "It is a sample.")
  void greed(Cables cables) {
    cables.forEach(
        cable -> {
          for (int count = 0; count < 100; count++) {
            cable.connect(QpType.UC, Cable.Direction.OUT);
          }
        });
  }

  private static void shell(Rig rig, String script) {
    Programs.run(script, new ProcessBuilder("sh", "-ec", script), Duration.ofMinutes(1));
    rig.step(script);
  }
}
