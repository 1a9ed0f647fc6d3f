package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.zhpetest.guest.Output;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Role;

/** {@code ib addr} and ibaddr, given the same arguments. */
@MadTests
final class IbaddrSuite {
  private static final String IBADDR = "ibaddr on the same fabric";

  enum Form {
    LID,
    LAST_LID_IN_HEX,
    DIRECTED_ROUTE,
    GUID,
    GUID_AT_NAMED_SA,
    LID_AND_PORT
  }

  enum Show {
    DEFAULT(""),
    GID("-g"),
    LID("-l"),
    DECIMAL_LID("-L"),
    GID_AND_LID("--gid_show --lid_show"),
    GID_AND_DECIMAL_LID("-g --Lid_show"),
    ALL("-glL");

    private final String options;

    Show(String options) {
      this.options = options;
    }
  }

  @ZhpeTest(
      id = "ibaddr-local",
      rule = "With no target, ib addr prints what ibaddr prints under each of its options.",
      sourced = IBADDR)
  void local(@Sweep Show show, Fabric fabric) {
    assertSameOutput(fabric, show == Show.DEFAULT ? List.of() : List.of(show.options.split(" ")));
  }

  @ZhpeTest(
      id = "ibaddr",
      rule = "ib addr prints what ibaddr prints for each form of target.",
      sourced = IBADDR)
  void target(@Sweep(from = "FAR") Role to, @Sweep Form form, Fabric fabric, Rig rig) {
    boolean asksSa = form == Form.GUID || form == Form.GUID_AT_NAMED_SA;
    Destination destination =
        asksSa ? Partitions.knownToSa(to, fabric, rig) : fabric.destination(to);
    String guid = destination.address().guid().hex();

    assertSameOutput(
        fabric,
        switch (form) {
          case LID -> Routing.LID.arguments(destination);
          case LAST_LID_IN_HEX ->
              List.of("0x" + Integer.toHexString(destination.address().lastLid()));
          case DIRECTED_ROUTE -> Routing.DIRECTED_ROUTE.arguments(destination);
          case GUID -> List.of("-G", guid);
          case GUID_AT_NAMED_SA ->
              List.of("-s", "" + fabric.endPort().smLid(), "-t", "3000", "-G", guid);
          case LID_AND_PORT -> List.of("" + destination.lid(), "" + destination.entry());
        });
  }

  static final List<Role> FAR = List.of(Role.FAR_SWITCH, Role.FAR_ADAPTER);

  @ZhpeTest(
      id = "ibaddr-unknown",
      rule = "For a GUID that nobody has, ib addr fails and prints no address, as ibaddr does.",
      sourced = IBADDR)
  void unknown(Fabric fabric) {
    List<String> arguments = List.of("-G", Unused.gid(fabric).guid().hex());

    Output theirs = fabric.run("ibaddr", arguments);
    Output ours = fabric.ibAddr(arguments);

    assertThat(theirs.status()).as("ibaddr's exit status").isNotZero();
    assertThat(ours.status()).as("our exit status").isOne();
    assertThat(ours.stdout()).isEmpty();
    assertThat(ours.stderr()).contains("PathRecord", "EREMOTEIO");
  }

  private static void assertSameOutput(Fabric fabric, List<String> arguments) {
    String theirs = fabric.output("ibaddr", arguments.toArray(String[]::new));

    Output ours = fabric.ibAddr(arguments);

    assertThat(ours.status()).as("the exit status, after: %s", ours.stderr()).isZero();
    assertThat(ours.stdout()).isNotBlank().isEqualTo(theirs);
  }
}
