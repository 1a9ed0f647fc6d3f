package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Cable.Direction;
import org.zhpetest.rdma.adapter.Cable.Pair;
import org.zhpetest.rdma.adapter.CableBuffer;
import org.zhpetest.rdma.adapter.CableSide;
import org.zhpetest.rdma.adapter.CableWork;
import org.zhpetest.rdma.adapter.Cables;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.GidFamily;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.Mtu;
import org.zhpetest.rdma.verbs.QpAttribute;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.RouteHeader;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.WorkCompletion;
import org.zhpetest.suites.common.GuardedCopy;
import org.zhpetest.suites.common.Sweeps;

/** Traffic between two nodes. With {@code direction=in}, the peer makes the requests. */
@VerbsTests
final class CableSuite {
  private static final long GUARD = 64;
  private static final int HEADER = RouteHeader.BYTES;

  /** About 67 ms, so that all attempts are soon over. */
  private static final int SHORT_ACK_TIMEOUT = 14;

  static final List<Move> OUTBOUND = RcDeliverySuite.OUTBOUND;
  static final List<Move> ONE_SIDED = List.of(Move.WRITE, Move.READ);
  static final List<QpType> CONNECTED = List.of(QpType.RC, QpType.UC);
  static final List<Long> LARGE_SIZES = List.of((256L << 10) + 17, (2L << 20) + 1, (8L << 20) - 1);

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "peer-cable",
      rule = "A byte and a packet of the full MTU cross to a peer's port, and back.",
      sourced = Sources.POST_SEND)
  void cable(Rig rig, Cables cables) {
    cables.forEach(
        cable -> {
          Pair out = cable.connect(QpType.RC, Direction.OUT);
          for (Pair pair : List.of(out, out.reversed())) {
            for (long bytes : new long[] {1, cable.mtu().bytes()}) {
              CableCopies.check(pair, Move.SEND, GuardedCopy.of(rig, bytes, 0, 0));
            }
          }
        });
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "peer-rc-size",
      rule =
          "WRITE, READ and SEND move exactly the bytes asked for between two nodes, of each size up"
              + " to 64 KiB and from anywhere in a cache line.",
      sourced = Sources.POST_SEND)
  void sizes(@Sweep Move op, @Sweep Direction direction, Rig rig, Cables cables) {
    cables.forEach(cable -> checkSizes(rig, cable.connect(QpType.RC, direction), op));
  }

  @Needs({Feature.RC, Feature.CONNECTION_MANAGER})
  @ZhpeTest(
      id = "peer-cm",
      rule = "Another node connects through rdma_cm by IP address, and data then crosses each way.",
      sourced = "rdma_cm(7)")
  void throughCm(@Sweep Direction direction, Rig rig, Cables cables) {
    cables
        .throughCm()
        .forEach(
            cable -> {
              Pair pair = cable.connect(QpType.RC, direction);
              for (Move op : Move.values()) {
                CableCopies.check(pair, op, GuardedCopy.of(rig, 8193, 3, 31));
              }
            });
  }

  @Needs(Feature.UC)
  @ZhpeTest(
      id = "peer-uc-size",
      rule = "WRITE and SEND on UC move exactly the bytes asked for between two nodes.",
      sourced = Sources.POST_SEND)
  void unreliableSizes(
      @Sweep(from = "OUTBOUND") Move op, @Sweep Direction direction, Rig rig, Cables cables) {
    cables.forEach(cable -> checkSizes(rig, cable.connect(QpType.UC, direction), op));
  }

  /** The two offsets go round at different rates, so that each size has another pair. */
  private static void checkSizes(Rig rig, Pair pair, Move op) {
    List<Long> sizes = UnreliableConnectionSuite.SIZES;
    int places = Sweeps.OFFSETS.size();
    for (int i = 0; i < sizes.size(); i++) {
      long from = Sweeps.OFFSETS.get(i % places);
      long to = Sweeps.OFFSETS.get((i + i / places) % places);
      CableCopies.check(pair, op, GuardedCopy.of(rig, sizes.get(i), from, to));
    }
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "peer-rc-large",
      rule = "A WRITE, READ or SEND of many packets crosses whole, between unaligned addresses.",
      sourced = Sources.POST_SEND)
  void large(
      @Sweep(from = "LARGE_SIZES") long bytes,
      @Sweep Direction direction,
      Rig rig,
      Adapter adapter,
      Cables cables) {
    rig.require(
        bytes == LARGE_SIZES.get(0) || !adapter.isIsolated(),
        "an adapter of this machine, since this size is slow in a guest");
    cables.forEach(
        cable -> {
          Pair pair = cable.connect(QpType.RC, direction);
          for (Move op : Move.values()) {
            CableCopies.check(pair, op, GuardedCopy.of(rig, bytes, 5, 59));
          }
        });
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "peer-rc-mtu",
      rule =
          "At every path MTU up to the lesser of two ports', messages of one full packet and of"
              + " several cross in both directions.",
      sourced = Sources.MODIFY_QP)
  void mtus(@Sweep GidFamily gid, @Sweep Direction direction, Rig rig, Cables cables) {
    cables
        .over(gid)
        .forEach(
            cable -> {
              for (Mtu mtu : EnumSet.range(Mtu.MTU_256, cable.mtu())) {
                Pair pair =
                    cable.connect(QpType.RC, direction, Map.of(QpAttribute.PATH_MTU, mtu.value()));
                for (Move op : Move.values()) {
                  CableCopies.check(pair, op, GuardedCopy.of(rig, mtu.bytes(), 0, 0));
                  CableCopies.check(pair, op, GuardedCopy.of(rig, 2L * mtu.bytes() + 1, 0, 0));
                }
              }
            });
  }

  @Needs({Feature.IMMEDIATE, Feature.QP_STATES})
  @ZhpeTest(
      id = "peer-immediate",
      rule = "Immediate data arrives unchanged on another node, with the bytes.",
      sourced = Sources.POST_SEND)
  void immediate(
      @Sweep(from = "CONNECTED") QpType type, @Sweep Direction direction, Rig rig, Cables cables) {
    cables.forEach(
        cable -> {
          Pair pair = cable.connect(type, direction);
          for (Move op : OUTBOUND) {
            CableCopies.check(pair, op, GuardedCopy.of(rig, 1, 0, 0), OptionalInt.of(0));
            CableCopies.check(
                pair, op, GuardedCopy.of(rig, 4097, 3, 31), OptionalInt.of(0x8102_03f4));
          }
        });
  }

  @Needs({Feature.RC, Feature.ATOMICS})
  @ZhpeTest(
      id = "peer-atomic",
      rule =
          "Fetch-and-add and compare-and-swap change only their word on another node, and return"
              + " its old value.",
      sourced = Sources.POST_SEND)
  void atomics(@Sweep Direction direction, Rig rig, Cables cables) {
    cables.forEach(
        cable -> {
          Pair pair = cable.connect(QpType.RC, direction);
          for (AtomicSuite.Atomic op : AtomicSuite.Atomic.values()) {
            // As an addend, all ones carry through every byte; as a comparison, they miss.
            checkAtomic(rig, pair, op, held -> -1);
            checkAtomic(rig, pair, op, held -> held);
          }
        });
  }

  private static void checkAtomic(
      Rig rig, Pair pair, AtomicSuite.Atomic op, LongUnaryOperator operandFor) {
    CableBuffer word = pair.responder().side().buffer(rig.background(2 * GUARD + Long.BYTES));
    CableBuffer old = pair.requester().side().buffer(rig.payload(2 * GUARD + Long.BYTES));
    Bytes before = word.initial().range(GUARD, Long.BYTES);
    long held = ByteBuffer.wrap(before.toArray()).order(ByteOrder.LITTLE_ENDIAN).getLong();
    long operand = operandFor.applyAsLong(held);
    Segment into = old.segment(GUARD, Long.BYTES);

    pair.requester()
        .run(
            op == AtomicSuite.Atomic.FETCH_ADD
                ? CableWork.fetchAndAdd(word.remote(GUARD), operand, into)
                : CableWork.compareAndSwap(word.remote(GUARD), operand, ~operand, into));

    assertThat(old).changedOnlyTo(GUARD, before);
    assertThat(word).changedOnlyTo(GUARD, Bytes.littleEndian(op.result(held, operand), Long.BYTES));
  }

  @Needs(Feature.UD)
  @ZhpeTest(
      id = "peer-ud",
      rule =
          "A datagram of up to the lesser MTU arrives whole on another node, with any immediate"
              + " data, and names its sender.",
      sourced = Sources.POST_RECV)
  void datagrams(@Sweep GidFamily gid, @Sweep Direction direction, Rig rig, Cables cables) {
    cables
        .over(gid)
        .forEach(
            cable -> {
              Pair pair = cable.connect(QpType.UD, direction);
              int mtu = cable.mtu().bytes();
              for (long bytes : new long[] {1, 63, 64, mtu - 1L, mtu}) {
                checkDatagram(rig, pair, bytes, bytes % 2 == 0);
              }
            });
  }

  private static void checkDatagram(Rig rig, Pair pair, long bytes, boolean withImmediate) {
    CableSide sender = pair.requester().side();
    CableSide receiver = pair.responder().side();
    CableBuffer source = sender.buffer(rig.payload(bytes + 1));
    CableBuffer target = receiver.buffer(rig.background(HEADER + bytes + 2 * GUARD));
    CableWork send = CableWork.send(source.segment(1, bytes));
    int immediate = rig.random().nextInt();
    pair.responder().postReceive(7, target.segment(GUARD, HEADER + bytes + GUARD));

    pair.requester().run(withImmediate ? send.immediate(immediate) : send);

    WorkCompletion completion = pair.responder().received();
    assertThat(completion).isReceive(7, HEADER + bytes);
    assertThat(completion.immediate())
        .as("the immediate data")
        .isEqualTo(withImmediate ? OptionalInt.of(immediate) : OptionalInt.empty());
    assertThat(completion.sourceQp()).as("src_qp").isEqualTo(pair.requester().number());
    assertThat(target).holds(GUARD + HEADER, source.initial().range(1, bytes));
    assertThat(target).isUnchangedOutside(GUARD, HEADER + bytes);
    assertThat(completion.hasRouteHeader() || !receiver.isRoce())
        .as("IBV_WC_GRH, which RoCE always has")
        .isTrue();
    if (completion.hasRouteHeader()) {
      RouteHeader header = RouteHeader.parse(target.range(GUARD, HEADER).toArray());
      assertThat(header.source()).as("the source GID").isEqualTo(sender.gid());
      assertThat(header.destination()).as("the destination GID").isEqualTo(receiver.gid());
    } else if (sender.lid() != 0) {
      assertThat(completion.sourceLid()).as("slid").isEqualTo(sender.lid());
    }
    pair.responder().assertIdle();
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "peer-remote-key",
      rule =
          "Another node refuses a request with a wrong key, or without the right: it ends with"
              + " REM_ACCESS_ERR, and changes nothing.",
      sourced = Sources.TRANSPORT)
  void refused(
      @Sweep(from = "ONE_SIDED") Move op, @Sweep Direction direction, Rig rig, Cables cables) {
    cables.forEach(
        cable -> {
          // The low byte is the part of a key that does not index the device's table.
          checkRefused(rig, cable.connect(QpType.RC, direction), op, Access.ALL, 0x55);
          checkRefused(rig, cable.connect(QpType.RC, direction), op, Set.of(Access.LOCAL_WRITE), 0);
        });
  }

  private static void checkRefused(Rig rig, Pair pair, Move op, Set<Access> access, int flip) {
    // So that a dead cable is reported as that.
    CableCopies.check(pair, op, GuardedCopy.of(rig, 100, 0, 0));
    CableBuffer local = pair.requester().side().buffer(rig.payload(100));
    CableBuffer remote = pair.responder().side().buffer(rig.background(100), access);
    RemoteAddress named =
        new RemoteAddress(remote.remote(0).address(), remote.remote(0).key() ^ flip);

    WorkCompletion completion =
        pair.requester()
            .attempt(
                op == Move.WRITE
                    ? CableWork.write(named, local.whole())
                    : CableWork.read(named, local.whole()));

    assertThat(completion).hasStatus(CompletionStatus.REM_ACCESS_ERR);
    assertThat(remote).isUnchanged();
    assertThat(local).isUnchanged();
  }

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "peer-gone",
      rule =
          "A request to a node whose program has closed its device ends with RETRY_EXC_ERR, and"
              + " the next is flushed.",
      sourced = "Linux rdmavt/qp.c loopback_qp_drop")
  void gone(@Sweep Direction direction, Rig rig, Cables cables) {
    cables.forEach(
        cable -> {
          Pair pair =
              cable.connect(QpType.RC, direction, Map.of(QpAttribute.TIMEOUT, SHORT_ACK_TIMEOUT));
          CableBuffer source = pair.responder().side().buffer(rig.payload(100));
          CableBuffer first = pair.requester().side().buffer(rig.background(100));
          CableBuffer second = pair.requester().side().buffer(rig.background(100));
          pair.requester().run(CableWork.read(source.remote(0), first.whole()));
          assertThat(first).hasSameBytesAs(source.initial());

          pair.responder().side().vanish();

          // A READ can harm no program that has got the queue pair's number meanwhile.
          CableWork read = CableWork.read(source.remote(0), second.whole());
          assertThat(pair.requester().attempt(read)).hasStatus(CompletionStatus.RETRY_EXC_ERR);
          pair.requester().assertReaches(QpState.ERR);
          assertThat(pair.requester().attempt(read)).hasStatus(CompletionStatus.WR_FLUSH_ERR);
          assertThat(second).isUnchanged();
        });
  }
}
