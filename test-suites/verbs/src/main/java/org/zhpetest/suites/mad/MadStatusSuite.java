package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.address.IbPath;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.MadException;
import org.zhpetest.rdma.mad.MadStatus;
import org.zhpetest.rdma.mad.SaQuery;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Role;

/** Requests that are answered with an error. All of them are reads. */
@MadTests
final class MadStatusSuite {
  private static final String COMMON = "umad_types.h UMAD_STATUS";
  private static final String SA = "umad_sa.h UMAD_SA_STATUS";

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
    assertRefused(
        MadStatus.TOO_MANY_RECORDS,
        () -> fabric.client().saGet(new SaQuery(Attribute.NODE_RECORD)));
  }

  @ZhpeTest(
      id = "no-path",
      rule = "A path to a GID that nobody has is refused: 'invalid GID' or 'no records'.",
      sourced = SA)
  void noPath(Fabric fabric) {
    assertThatExceptionOfType(MadException.class)
        .isThrownBy(() -> fabric.client().resolve(IbPath.toGid(Unused.gid(fabric))))
        .extracting(MadException::status)
        .isIn(MadStatus.INVALID_GID, MadStatus.NO_RECORDS);
  }

  @ZhpeTest(
      id = "no-table",
      rule = "The SA refuses GetTable of ClassPortInfo, as unsupported or as an invalid request.",
      sourced = SA)
  void noTable(Fabric fabric) {
    assertThatExceptionOfType(MadException.class)
        .isThrownBy(() -> fabric.client().saGetTable(new SaQuery(Attribute.CLASS_PORT_INFO)))
        .extracting(MadException::status)
        .isIn(MadStatus.UNSUPPORTED_ATTRIBUTE, MadStatus.INVALID_REQUEST);
  }

  /** A refusal is an answer, so the request is not sent again. */
  private static void assertRefused(MadStatus status, ThrowingCallable request) {
    MadException refusal =
        assertThatExceptionOfType(MadException.class).isThrownBy(request).actual();
    assertThat(refusal.status()).as(refusal.getMessage()).isEqualTo(status);
    assertThat(refusal.errno()).as("errno").isEqualTo(MadException.EREMOTEIO);
    assertThat(refusal.attempts()).as("attempts").isOne();
  }
}
