package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.address.EndPorts;
import org.zhpetest.rdma.address.IbPath;
import org.zhpetest.rdma.mad.Answer;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.Mad;
import org.zhpetest.rdma.mad.MadClient;
import org.zhpetest.rdma.mad.MadException;
import org.zhpetest.rdma.mad.MadStatus;
import org.zhpetest.rdma.mad.SaQuery;
import org.zhpetest.rdma.mad.Struct;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.IbsimConsole;
import org.zhpetest.rdma.mad.subnet.Port;
import org.zhpetest.rdma.mad.subnet.Role;

/** Requests that get no answer, or one with an error. All of them are reads. */
@MadTests
final class FailedRequestSuite {
  private static final String COMMON = "umad_types.h UMAD_STATUS";
  private static final String SA = "umad_sa.h UMAD_SA_STATUS";

  private static final String SEND = "umad.c umad_send";
  static final Duration BRIEF = Duration.ofMillis(100);

  /** Only switches forward, and an adapter drops such a packet without counting an error. */
  static IbPath throughAnAdapter(Fabric fabric) {
    Destination adapter = fabric.destination(Role.FAR_ADAPTER);
    return IbPath.along(adapter.route().then(adapter.entry()));
  }

  @ZhpeTest(
      id = "timeout",
      rule =
          "A route through an adapter times out after all its retries, and the port still works.",
      sourced = SEND)
  void timeout(@Sweep({0, 1, 3}) int retries, Fabric fabric, Rig rig) {
    IbPath path = throughAnAdapter(fabric);
    MadClient client = fabric.client().timeout(BRIEF).retries(retries);

    assertTimesOut(1 + retries, () -> client.subnGet(Attribute.NODE_INFO, path));

    Destination next = fabric.destination(Role.NEIGHBOUR);
    Struct info = client.timeout(rig.timeout()).subnGet(Attribute.NODE_INFO, next.byRoute());
    assertThat(info.guid("nodeGUID")).isEqualTo(next.node().guid());
  }

  @ZhpeTest(
      id = "unroutable-lid",
      rule =
          "A request to a LID that nobody has reaches the fabric once for each attempt, and times"
              + " out.",
      sourced = SEND)
  void unroutableLid(@Sweep({0, 4}) int retries, Fabric fabric) {
    IbsimConsole simulator = fabric.simulator();
    int lid = Unused.lid(fabric);
    long before = simulator.unroutedTo(lid);
    IbPath path = IbPath.parse("IBPath(DLID=" + lid + ", retries=" + retries + ")", EndPorts.NONE);

    assertTimesOut(
        1 + retries, () -> fabric.client().retries(0).subnGet(Attribute.NODE_INFO, path));

    long dropped = simulator.unroutedTo(lid) - before;
    assertThat(dropped).as("packets that ibsim dropped").isEqualTo(1L + retries);
  }

  @ZhpeTest(
      id = "no-cable",
      rule = "A route out of a switch port with no cable times out.",
      sourced = SEND)
  void noCable(Fabric fabric, Rig rig) {
    fabric.simulator();
    Destination to = fabric.destination(Role.FAR_SWITCH);
    OptionalInt free =
        IntStream.rangeClosed(1, to.node().ports())
            .filter(number -> !fabric.expected().links().containsKey(new Port(to.node(), number)))
            .findFirst();
    rig.require(free.isPresent(), "a switch port with no cable");
    IbPath path = IbPath.along(to.route().then(free.orElseThrow()));

    assertTimesOut(2, () -> fabric.client().retries(1).subnGet(Attribute.NODE_INFO, path));
  }

  @ZhpeTest(
      id = "lossy-port",
      rule = "Retries get every answer from a port that loses half its requests.",
      sourced = SEND)
  void lossyPort(@Sweep Routing by, Fabric fabric, Rig rig) {
    IbsimConsole simulator = fabric.simulator();
    Destination to = fabric.destination(Role.FAR_ADAPTER);
    rig.own(() -> simulator.drop(to.port(), Attribute.GUID_INFO, 0));
    simulator.drop(to.port(), Attribute.GUID_INFO, 50);
    // With 40 of each, chance fails this test once in 10^10 runs.
    MadClient client = fabric.client().retries(40);
    Struct request = Mad.subnGet(Attribute.GUID_INFO, by.to(to), 0);

    List<Answer> answers =
        Stream.generate(() -> client.exchange(request, by.to(to))).limit(40).toList();

    assertThat(answers)
        .extracting(answer -> answer.mad().guid("data.GUIDBlock[0]"))
        .containsOnly(to.address().guid());
    assertThat(answers)
        .as("answers that took more than one attempt")
        .anyMatch(answer -> answer.attempts() > 1);
  }

  private static void assertTimesOut(int attempts, ThrowingCallable request) {
    MadException failure = failureOf(request);
    assertThat(failure.errno()).as(failure.getMessage()).isEqualTo(Errno.ETIMEDOUT);
    assertThat(failure.attempts()).as("attempts").isEqualTo(attempts);
  }

  private static MadException failureOf(ThrowingCallable request) {
    return assertThatExceptionOfType(MadException.class).isThrownBy(request).actual();
  }

  @ZhpeTest(
      id = "no-such-port",
      rule = "PortInfo of a port past the last is refused as an invalid value.",
      sourced = COMMON)
  void noSuchPort(@Sweep Routing by, Fabric fabric) {
    Destination to = fabric.destination(Role.NEIGHBOUR);

    assertRefused(
        MadStatus.INVALID_VALUE,
        () -> fabric.client().subnGet(Attribute.PORT_INFO, by.to(to), to.node().ports() + 1L));
  }

  @ZhpeTest(
      id = "not-a-switch",
      rule = "An adapter refuses SwitchInfo as an unsupported attribute.",
      sourced = COMMON)
  void notASwitch(@Sweep Routing by, Fabric fabric) {
    Destination to = fabric.destination(Role.FAR_ADAPTER);

    assertRefused(
        MadStatus.UNSUPPORTED_ATTRIBUTE,
        () -> fabric.client().subnGet(Attribute.SWITCH_INFO, by.to(to)));
  }

  @ZhpeTest(
      id = "no-record",
      rule = "Get of a NodeRecord for a LID that nobody has gives 'no records'.",
      sourced = SA)
  void noRecord(Fabric fabric) {
    SaQuery query = new SaQuery(Attribute.NODE_RECORD).where("LID", Unused.lid(fabric));

    assertRefused(MadStatus.NO_RECORDS, () -> fabric.client().saGet(query));
  }

  @ZhpeTest(
      id = "too-many-records",
      rule = "Get that matches several records gives 'too many records'.",
      sourced = SA)
  void tooManyRecords(Fabric fabric) {
    SaQuery query = new SaQuery(Attribute.NODE_RECORD);
    assertRefused(MadStatus.TOO_MANY_RECORDS, () -> fabric.client().saGet(query));
  }

  @ZhpeTest(
      id = "no-path",
      rule = "A path to a GID that nobody has is refused: 'invalid GID' or 'no records'.",
      sourced = SA)
  void noPath(Fabric fabric) {
    IbPath path = IbPath.toGid(Unused.gid(fabric));
    assertThat(failureOf(() -> fabric.client().resolve(path)).status())
        .isIn(MadStatus.INVALID_GID, MadStatus.NO_RECORDS);
  }

  @ZhpeTest(
      id = "no-table",
      rule = "The SA refuses GetTable of ClassPortInfo, as unsupported or as an invalid request.",
      sourced = SA)
  void noTable(Fabric fabric) {
    SaQuery query = new SaQuery(Attribute.CLASS_PORT_INFO);
    assertThat(failureOf(() -> fabric.client().saGetTable(query)).status())
        .isIn(MadStatus.UNSUPPORTED_ATTRIBUTE, MadStatus.INVALID_REQUEST);
  }

  /** A refusal is an answer, so the request is not sent again. */
  private static void assertRefused(MadStatus status, ThrowingCallable request) {
    MadException refusal = failureOf(request);
    assertThat(refusal.status()).as(refusal.getMessage()).isEqualTo(status);
    assertThat(refusal.errno()).as("errno").isEqualTo(MadException.EREMOTEIO);
    assertThat(refusal.attempts()).as("attempts").isOne();
  }
}
