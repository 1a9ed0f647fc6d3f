package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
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
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.address.Gid;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.AddressHandle;
import org.zhpetest.rdma.verbs.AddressVector;
import org.zhpetest.rdma.verbs.AddressVector.GlobalRoute;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.LinkLayer;
import org.zhpetest.rdma.verbs.RouteHeader;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;
import org.zhpetest.suites.common.Sweeps;

/** Address handles, and UD queue pairs. */
@VerbsTests
@Needs(Feature.UD)
@AlsoThrough(Api.EX)
final class DatagramSuite {
  private static final int HEADER = RouteHeader.BYTES;
  private static final int GUARD = 64;
  private static final String CREATE_AH = "ibv_create_ah(3)";

  static final List<Long> SIZES =
      Stream.concat(Stream.of(0L), Sweeps.SIZES.stream().filter(size -> size <= 256)).toList();

  /** A sender, and a receiver on the same port. */
  private record Pair(Adapter adapter, Endpoint sender, Endpoint receiver, AddressHandle loopback) {
    static Pair on(Adapter adapter) {
      AddressHandle loopback = adapter.pd().createAh(adapter.loopback());
      return new Pair(adapter, adapter.datagramEndpoint(), adapter.datagramEndpoint(), loopback);
    }

    void send(SendRequest request) {
      sender.run(request.to(loopback, receiver.qp().number(), Endpoint.QKEY));
    }

    /** Posts a receive with id 7, after guard bytes and with more of them as spare room. */
    RegisteredBuffer expect(long bytes) {
      RegisteredBuffer target =
          adapter.buffer(adapter.rig().background(HEADER + bytes + 2 * GUARD));
      receiver.postReceive(7, target.segment(GUARD, HEADER + bytes + GUARD));
      return target;
    }

    WorkCompletion assertArrived(RegisteredBuffer target, Bytes data) {
      WorkCompletion completion = receiver.received();
      assertThat(completion).isReceive(7, HEADER + data.length()).isFor(receiver.qp());
      assertThat(completion.sourceQp()).as("src_qp").isEqualTo(sender.qp().number());
      assertThat(target).holds(GUARD + HEADER, data);
      assertThat(target).isUnchangedOutside(GUARD, HEADER + data.length());
      receiver.assertIdle();
      return completion;
    }

    void check(long bytes) {
      RegisteredBuffer source = adapter.buffer(adapter.rig().payload(bytes + 1));
      RegisteredBuffer target = expect(bytes);

      send(bytes == 0 ? SendRequest.send() : SendRequest.send(source.segment(1, bytes)));

      assertThat(assertArrived(target, source.initial().range(1, bytes))).hasNoImmediate();
    }
  }

  private static AddressVector route(Adapter adapter, int port, int sourceIndex) {
    GlobalRoute route = new GlobalRoute(adapter.source().gid(), sourceIndex, 0, 0, 1);
    return new AddressVector(port, adapter.port().lid(), 0, Optional.of(route));
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @AlsoThrough({})
  @ZhpeTest(
      id = "ah-without-grh",
      rule =
          "An address handle with only a LID is refused exactly where the port requires a global"
              + " route.",
      sourced = CREATE_AH)
  void lidOnly(Adapter adapter) {
    int lid = Math.max(1, adapter.port().lid());
    AddressVector lidOnly = new AddressVector(adapter.portNumber(), lid, 0, Optional.empty());

    if (adapter.port().requiresGrh()) {
      assertFailsWith(Errno.EINVAL, () -> adapter.pd().createAh(lidOnly));
    } else {
      assertThat(adapter.pd().createAh(lidOnly).tryDestroy()).isEqualTo(Errno.OK);
    }
  }

  @AlsoThrough({})
  @ZhpeTest(
      id = "ah-unknown-port",
      rule = "An address handle cannot leave from a port that the device lacks.",
      sourced = CREATE_AH)
  void unknownPort(Adapter adapter) {
    AddressVector path = route(adapter, adapter.device().ports() + 1, adapter.source().index());

    assertRefused(path.toString(), () -> adapter.pd().createAh(path));
  }

  @AlsoThrough({})
  @ZhpeTest(
      id = "ah-unknown-gid",
      rule = "On RoCE, an address handle cannot leave from an unused entry of the GID table.",
      sourced = "Linux verbs.c rdma_fill_sgid_attr")
  void unknownGid(Rig rig, Adapter adapter) {
    int last = Math.min(255, adapter.port().gidTableLength() - 1);
    String need = "a RoCE port with an unused GID";
    rig.require(adapter.port().linkLayer() == LinkLayer.ETHERNET, need);
    rig.require(adapter.context().queryGid(adapter.portNumber(), last).isEmpty(), need);
    AddressVector path = route(adapter, adapter.portNumber(), last);

    assertRefused(path.toString(), () -> adapter.pd().createAh(path));
  }

  @ZhpeTest(
      id = "ud-size",
      rule = "A datagram arrives whole, 40 bytes into its buffer, and names its sender.",
      sourced = Sources.POST_RECV)
  void sizes(@Sweep(from = "SIZES") long bytes, Rig rig, Adapter adapter) {
    rig.require(bytes <= adapter.port().activeMtu().bytes(), "a larger MTU");
    Pair.on(adapter).check(bytes);
  }

  @ZhpeTest(
      id = "ud-mtu",
      rule = "A datagram may fill the port's MTU.",
      sourced = Sources.POST_RECV)
  void mtu(@Sweep GidFamily gid, Adapter adapter) {
    Pair pair = Pair.on(adapter.over(gid));

    pair.check(adapter.port().activeMtu().bytes() - 1);
    pair.check(adapter.port().activeMtu().bytes());
  }

  @Needs(Feature.IMMEDIATE)
  @ZhpeTest(
      id = "ud-immediate",
      rule = "A datagram carries immediate data beside its bytes.",
      sourced = Sources.POST_SEND)
  void immediate(Rig rig, Adapter adapter) {
    Pair pair = Pair.on(adapter);
    Bytes data = rig.payload(33);
    RegisteredBuffer target = pair.expect(33);

    pair.send(SendRequest.send(adapter.buffer(data).whole()).immediate(0x8badf00d));

    assertThat(pair.assertArrived(target, data)).hasImmediate(0x8badf00d);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "ud-wrong-qkey",
      rule =
          "A datagram with the wrong Q_Key is dropped, uses up no receive, and still completes at"
              + " its sender.",
      sourced = "Linux hfi1/ud.c ud_loopback")
  void wrongQkey(Rig rig, Adapter adapter) {
    Pair pair = Pair.on(adapter);
    Bytes data = rig.payload(20);
    RegisteredBuffer target = pair.expect(20);

    SendRequest wrong = SendRequest.send(adapter.buffer(rig.payload(30)).whole());
    pair.sender.run(wrong.to(pair.loopback, pair.receiver.qp().number(), Endpoint.QKEY ^ 1));
    pair.send(SendRequest.send(adapter.buffer(data).whole()));

    pair.assertArrived(target, data);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "ud-no-receive",
      rule = "A datagram that finds no receive is dropped, and both queue pairs work on.",
      sourced = "Linux hfi1/ud.c ud_loopback")
  void noReceive(Rig rig, Adapter adapter) {
    Pair pair = Pair.on(adapter);
    Endpoint witness = adapter.datagramEndpoint();
    witness.postReceive(1, adapter.buffer(rig.background(HEADER)).whole());

    pair.send(SendRequest.send(adapter.buffer(rig.payload(30)).whole()));
    // Once a later one has arrived elsewhere, the first is no longer on its way.
    pair.sender.run(SendRequest.send().to(pair.loopback, witness.qp().number(), Endpoint.QKEY));
    assertThat(witness.received()).is(CompletionOpcode.RECV);

    pair.check(20);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "ud-too-long",
      rule =
          "A datagram that is longer than its receive is not delivered, and writes nothing past the"
              + " receive.",
      sourced = "Linux hfi1/ud.c ud_loopback")
  void tooLong(Rig rig, Adapter adapter) {
    Pair pair = Pair.on(adapter);
    RegisteredBuffer source = adapter.buffer(rig.payload(101));
    RegisteredBuffer target = adapter.buffer(rig.background(GUARD + HEADER + 100 + GUARD));
    pair.receiver.postReceive(7, target.segment(GUARD, HEADER + 100));

    pair.send(SendRequest.send(source.whole()));
    pair.send(SendRequest.send());

    // Either the receive fails, or the datagram is dropped and the empty one takes its place.
    WorkCompletion completion = pair.receiver.received();
    if (completion.status() == CompletionStatus.SUCCESS) {
      assertThat(completion).hasLength(HEADER);
    }
    assertThat(target).isUnchangedOutside(GUARD, HEADER + 100);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "ud-route-header",
      rule = "A datagram with a global route delivers its GIDs, traffic class and hop limit.",
      sourced = Sources.POST_RECV)
  void header(@Sweep GidFamily gid, Adapter any) {
    Adapter adapter = any.over(gid);
    Pair pair = Pair.on(adapter);
    Gid own = adapter.source().gid();
    GlobalRoute route = new GlobalRoute(own, adapter.source().index(), 0x88, 0, 23);
    AddressHandle routed = Exchanges.routedTo(adapter, adapter.port().lid(), route);
    RegisteredBuffer target = pair.expect(0);

    pair.sender.run(SendRequest.send().to(routed, pair.receiver.qp().number(), Endpoint.QKEY));

    assertThat(pair.assertArrived(target, Bytes.of("")).hasRouteHeader()).as("IBV_WC_GRH").isTrue();
    RouteHeader header = RouteHeader.parse(target.range(GUARD, HEADER).toArray());
    assertThat(List.of(header.source(), header.destination())).containsOnly(own);
    assertTrafficClass(adapter, header, 0x88);
    // On RoCE the kernel may take the hop limit from its own route.
    if (adapter.port().linkLayer() != LinkLayer.ETHERNET) {
      assertThat(header.hopLimit()).as("hop limit").isEqualTo(23);
    }
  }

  /** On RoCE the two low bits are for congestion notices, which an adapter may set. */
  static void assertTrafficClass(Adapter adapter, RouteHeader header, int sent) {
    int mask = adapter.port().linkLayer() == LinkLayer.ETHERNET ? 0xfc : 0xff;
    assertThat(header.trafficClass() & mask).as("traffic class").isEqualTo(sent & mask);
  }

  @Needs(Feature.INLINE)
  @ZhpeTest(
      id = "ud-inline",
      rule = "Inline data of every length arrives in a datagram without being registered.",
      sourced = Sources.POST_SEND)
  void inline(Rig rig, Adapter adapter) {
    Pair pair = Pair.on(adapter);
    for (int bytes = 1; bytes <= adapter.capacity().inlineBytes(); bytes++) {
      Bytes data = rig.payload(bytes);
      RegisteredBuffer target = pair.expect(bytes);
      pair.send(SendRequest.send().inline(data.toArray()));
      pair.assertArrived(target, data);
    }
  }

  @ZhpeTest(
      id = "ud-segments",
      rule =
          "A datagram is gathered from two segments, and its header and its bytes may be scattered"
              + " to two.",
      sourced = Sources.POST_RECV)
  void segments(@Sweep SegmentSuite.Lengths lengths, Rig rig, Adapter adapter) {
    Pair pair = Pair.on(adapter);
    List<Integer> sizes = lengths.of(2, 37);
    long total = (long) sizes.get(0) + sizes.get(1);
    Bytes data = rig.payload(total);
    RegisteredBuffer target = adapter.buffer(rig.background(total + 2 * GUARD));
    pair.receiver.postReceive(
        7, adapter.buffer(rig.background(HEADER)).whole(), target.segment(GUARD, total + GUARD));

    pair.send(
        SendRequest.send(
            adapter.buffer(data.range(0, sizes.get(0))).whole(),
            adapter.buffer(data.range(sizes.get(0), sizes.get(1))).whole()));

    assertThat(pair.receiver.received()).isReceive(7, HEADER + total);
    assertThat(target).changedOnlyTo(GUARD, data);
  }

  @ZhpeTest(
      id = "ud-relaxed-ordering",
      rule =
          "A datagram between regions with relaxed ordering is whole once its receive has"
              + " completed.",
      sourced = Sources.REG_MR)
  void relaxed(Rig rig, Adapter adapter) {
    Set<Access> access = Set.of(Access.LOCAL_WRITE, Access.RELAXED_ORDERING);
    Pair pair = Pair.on(adapter);
    RegisteredBuffer source = adapter.buffer(rig.payload(255), access);
    RegisteredBuffer target = adapter.buffer(rig.background(HEADER + 255 + 2 * GUARD), access);
    pair.receiver.postReceive(7, target.segment(GUARD, HEADER + 255 + GUARD));
    pair.send(SendRequest.send(source.whole()));
    pair.assertArrived(target, source.initial());
  }
}
