package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.GidFamily;
import org.zhpetest.rdma.adapter.MulticastGroup;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.AddressHandle;
import org.zhpetest.rdma.verbs.AddressVector.GlobalRoute;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.QueuePair;
import org.zhpetest.rdma.verbs.RouteHeader;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.SharedReceiveQueue;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** Multicast groups, with all members on one port. */
@VerbsTests
@Needs({Feature.UD, Feature.MULTICAST})
final class MulticastSuite {
  private static final String ATTACH = "ibv_attach_mcast(3)";
  private static final String LOOP = "python-rdma verbs.py _do_loop_test_mc";
  private static final int TRAFFIC_CLASS = 0x89;
  private static final int FLOW_LABEL = 0x1234;
  private static final int HOP_LIMIT = 23;
  private static final int BYTES = 256;
  private static final int SLOT = RouteHeader.BYTES + BYTES;
  private static final int SLOTS = 8;

  /** A part of the route header. */
  enum Field {
    SOURCE,
    DESTINATION,
    TRAFFIC_CLASS,
    FLOW_LABEL,
    HOP_LIMIT
  }

  /** Two queue pairs in the group, with one completion queue and one shared receive queue. */
  private static final class Loop {
    final MulticastGroup group;
    final Endpoint first;
    final Endpoint second;
    final RegisteredBuffer slots;
    final RegisteredBuffer messages;
    private final AddressHandle toGroup;
    private final AddressHandle toPort;

    Loop(Rig rig, Adapter adapter) {
      group = MulticastGroup.of(adapter);
      SharedReceiveQueue srq = adapter.pd().createSrq(SLOTS, 1);
      CompletionQueue cq = adapter.cq(4 * SLOTS);
      first = adapter.endpoint(QpType.UD, cq, srq).start();
      second = adapter.endpoint(QpType.UD, cq, srq).start();
      slots = adapter.buffer(rig.background(SLOTS * SLOT));
      messages = adapter.buffer(rig.payload(2 * BYTES));
      LongStream.range(0, SLOTS)
          .forEach(slot -> srq.postReceive(slot, slots.segment(slot * SLOT, SLOT)));
      int source = adapter.source().index();
      GlobalRoute route =
          new GlobalRoute(group.gid(), source, TRAFFIC_CLASS, FLOW_LABEL, HOP_LIMIT);
      toGroup = Exchanges.routedTo(adapter, group.lid(), route);
      toPort = adapter.pd().createAh(adapter.loopback());
      first.qp().attach(group.gid(), group.lid());
      second.qp().attach(group.gid(), group.lid());
    }

    long messageOf(int qp) {
      return qp == first.qp().number() ? 0 : BYTES;
    }

    /** Each sends once to the group. Checks the exact counts, and returns the receives. */
    List<WorkCompletion> exchange(int expectedReceives) {
      for (Endpoint sender : List.of(second, first)) {
        Segment message = messages.segment(messageOf(sender.qp().number()), BYTES);
        sender.post(SendRequest.send(message).to(toGroup, QueuePair.MULTICAST, Endpoint.QKEY));
      }
      List<WorkCompletion> all = first.received(2 + expectedReceives);
      all.forEach(completion -> assertThat(completion).hasStatus(CompletionStatus.SUCCESS));
      assertThat(ofKind(all, CompletionOpcode.SEND)).as("send completions").hasSize(2);
      List<WorkCompletion> receives = ofKind(all, CompletionOpcode.RECV);
      assertThat(receives).as("receive completions").hasSize(expectedReceives);

      // A copy too many would come before this empty datagram does.
      first.post(SendRequest.send().unsignalled().to(toPort, second.qp().number(), Endpoint.QKEY));
      assertThat(first.received()).isReceive(expectedReceives, RouteHeader.BYTES);
      first.assertIdle();
      return receives;
    }

    private static List<WorkCompletion> ofKind(List<WorkCompletion> all, CompletionOpcode opcode) {
      return all.stream().filter(each -> each.opcode().orElse(null) == opcode).toList();
    }
  }

  @ZhpeTest(
      id = "mcast-attach",
      rule = "A UD queue pair can attach to a group, and detach from it once.",
      sourced = ATTACH)
  void attach(@Sweep GidFamily gid, Adapter adapter) {
    MulticastGroup group = MulticastGroup.of(adapter.over(gid));
    QueuePair qp = adapter.datagramEndpoint().qp();

    qp.attach(group.gid(), group.lid());
    qp.detach(group.gid(), group.lid());

    assertRefused("a second detach", () -> qp.detach(group.gid(), group.lid()));
    assertThat(qp.tryDestroy()).isEqualTo(Errno.OK);
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "mcast-refused",
      rule = "Only a UD queue pair can attach, and only to a multicast GID.",
      sourced = "Linux verbs.c ib_attach_mcast")
  void refused(Adapter adapter) {
    MulticastGroup group = MulticastGroup.of(adapter);

    assertFailsWith(
        Errno.EINVAL, () -> adapter.endpoint(QpType.RC).qp().attach(group.gid(), group.lid()));
    assertFailsWith(
        Errno.EINVAL,
        () -> adapter.datagramEndpoint().qp().attach(adapter.source().gid(), group.lid()));
  }

  @ZhpeTest(
      id = "mcast-busy",
      rule = "A queue pair cannot be destroyed while it is attached.",
      sourced = "ibv_create_qp(3)")
  void busy(Adapter adapter) {
    QueuePair qp = adapter.datagramEndpoint().qp();
    MulticastGroup group = MulticastGroup.of(adapter);
    qp.attach(group.gid(), group.lid());

    assertThat(qp.tryDestroy()).isEqualTo(Errno.EBUSY);
  }

  @Needs(Feature.SHARED_RECEIVES)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "mcast-loop",
      rule =
          "Two members that each send once get exactly 2 send and 4 receive completions, one for"
              + " each pair of them.",
      sourced = LOOP)
  void loop(@Sweep GidFamily gid, Rig rig, Adapter adapter) {
    Loop loop = new Loop(rig, adapter.over(gid));

    List<WorkCompletion> receives = loop.exchange(4);

    int a = loop.first.qp().number();
    int b = loop.second.qp().number();
    assertThat(receives.stream().map(completion -> List.of(completion.sourceQp(), completion.qp())))
        .as("senders and receivers")
        .containsExactlyInAnyOrder(List.of(a, a), List.of(a, b), List.of(b, a), List.of(b, b));
    for (WorkCompletion receive : receives) {
      assertThat(receive).hasLength(SLOT);
      Bytes sent = loop.messages.initial().range(loop.messageOf(receive.sourceQp()), BYTES);
      assertThat(loop.slots).holds(receive.id() * SLOT + RouteHeader.BYTES, sent);
    }
    assertThat(loop.slots).isUnchangedOutside(0, 4 * SLOT + RouteHeader.BYTES);
  }

  @Needs(Feature.SHARED_RECEIVES)
  @ZhpeTest(
      id = "mcast-header",
      rule = "Each copy of a multicast datagram has the route header that it was sent with.",
      sourced = LOOP)
  void header(@Sweep Field field, Rig rig, Adapter any) {
    Adapter adapter = any.over(GidFamily.IPV6);
    Loop loop = new Loop(rig, adapter);

    for (WorkCompletion receive : loop.exchange(4)) {
      assertThat(receive.hasRouteHeader()).as("IBV_WC_GRH").isTrue();
      RouteHeader header =
          RouteHeader.parse(loop.slots.range(receive.id() * SLOT, RouteHeader.BYTES).toArray());
      switch (field) {
        case SOURCE -> assertThat(header.source()).isEqualTo(adapter.source().gid());
        case DESTINATION -> assertThat(header.destination()).isEqualTo(loop.group.gid());
        case TRAFFIC_CLASS -> DatagramSuite.assertTrafficClass(adapter, header, TRAFFIC_CLASS);
        case FLOW_LABEL -> assertThat(header.flowLabel()).as("flow label").isEqualTo(FLOW_LABEL);
        case HOP_LIMIT -> assertThat(header.hopLimit()).as("hop limit").isEqualTo(HOP_LIMIT);
      }
    }
  }

  @Needs(Feature.SHARED_RECEIVES)
  @ZhpeTest(
      id = "mcast-attach-twice",
      rule = "A queue pair that attaches twice still gets one copy.",
      sourced = ATTACH)
  void twice(Rig rig, Adapter adapter) {
    Loop loop = new Loop(rig, adapter);

    loop.first.qp().attach(loop.group.gid(), loop.group.lid());

    int first = loop.first.qp().number();
    assertThat(loop.exchange(4)).filteredOn(receive -> receive.qp() == first).hasSize(2);
  }

  @Needs(Feature.SHARED_RECEIVES)
  @ZhpeTest(
      id = "mcast-detach",
      rule = "A queue pair that has detached can send to the group, and gets nothing from it.",
      sourced = ATTACH)
  void detached(Rig rig, Adapter adapter) {
    Loop loop = new Loop(rig, adapter);

    loop.first.qp().detach(loop.group.gid(), loop.group.lid());

    loop.exchange(2).forEach(receive -> assertThat(receive).isFor(loop.second.qp()));
  }
}
