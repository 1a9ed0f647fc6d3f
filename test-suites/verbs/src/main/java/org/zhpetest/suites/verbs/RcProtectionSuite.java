package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.MemoryRegion;
import org.zhpetest.rdma.verbs.ProtectionDomain;
import org.zhpetest.rdma.verbs.QpAttribute;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** Wrong keys, ranges and permissions on RC. iWARP has no statuses that are laid down. */
@VerbsTests
@Needs(Feature.RC)
@AlsoThrough(Api.EX)
final class RcProtectionSuite {
  private static final String LOCAL_PROTECTION =
      "Linux rdmavt/qp.c init_sge; rdma-core test_mlx5_dma_memcpy.py"
          + " dma_memcpy_bad_protection_flow";
  private static final long BYTES = 8;

  /** The region under test lies in the middle of a buffer, so that an escape lands on guards. */
  private static final long START = 64;

  private static final long LENGTH = 128;

  /** The requests that name remote memory, and the rights that they need on each side. */
  enum Request implements Needs.Value {
    WRITE(Access.REMOTE_WRITE),
    READ(Access.REMOTE_READ),
    FETCH_ADD(Access.REMOTE_ATOMIC),
    COMPARE_SWAP(Access.REMOTE_ATOMIC);

    final Access right;

    Request(Access right) {
      this.right = right;
    }

    @Override
    public Set<Feature> needs() {
      return right == Access.REMOTE_ATOMIC ? Set.of(Feature.ATOMICS) : Set.of();
    }

    /** {@code held} is what the remote word holds, so that a compare-and-swap would store. */
    SendRequest of(Segment local, RemoteAddress remote, long held) {
      return switch (this) {
        case WRITE -> SendRequest.write(remote, local);
        case READ -> SendRequest.read(remote, local);
        case FETCH_ADD -> SendRequest.fetchAndAdd(remote, 1, local);
        case COMPARE_SWAP -> SendRequest.compareAndSwap(remote, held, ~held, local);
      };
    }
  }

  /** What is wrong with the way that a request names its memory. */
  enum Fault {
    WRONG_KEY,
    DEREGISTERED,
    OTHER_DOMAIN,
    BEFORE_START,
    PAST_END,
    NO_PERMISSION
  }

  static final List<Fault> FAULTS_OF_A_SOURCE =
      List.copyOf(EnumSet.complementOf(EnumSet.of(Fault.NO_PERMISSION)));
  static final List<Request> FILLING =
      List.of(Request.READ, Request.FETCH_ADD, Request.COMPARE_SWAP);
  static final List<Move> OUTBOUND = RcDeliverySuite.OUTBOUND;

  /** Some bytes of a buffer, named in a way that has one fault. */
  private record Faulty(RegisteredBuffer buffer, Segment local, RemoteAddress remote) {
    static Faulty of(Adapter adapter, Bytes contents, Fault fault, Access needed) {
      return of(adapter, contents, fault, needed, BYTES);
    }

    static Faulty of(Adapter adapter, Bytes contents, Fault fault, Access needed, long bytes) {
      RegisteredBuffer buffer = adapter.buffer(contents, Access.NONE);
      Set<Access> access = EnumSet.copyOf(adapter.allAccess());
      if (fault == Fault.NO_PERMISSION) {
        access.remove(needed);
        if (needed == Access.LOCAL_WRITE) {
          RegionSuite.WRITING.forEach(access::remove);
        }
      }
      ProtectionDomain domain =
          fault == Fault.OTHER_DOMAIN ? adapter.context().allocatePd() : adapter.pd();
      // The ranges miss by one byte, and stay aligned for atomics.
      long start = fault == Fault.BEFORE_START ? START + 1 : START;
      long length = fault == Fault.PAST_END ? bytes - 1 : LENGTH;
      MemoryRegion region = domain.register(buffer.memory(), start, length, access);
      Segment local = region.segment(START - start, bytes);
      RemoteAddress remote = region.remote(START - start);
      if (fault == Fault.DEREGISTERED) {
        region.close();
      }
      // The low byte is the part of a key that does not index the device's table.
      int flip = fault == Fault.WRONG_KEY ? 0x55 : 0;
      return new Faulty(
          buffer,
          new Segment(local.address(), bytes, local.key() ^ flip),
          new RemoteAddress(remote.address(), remote.key() ^ flip));
    }
  }

  @ZhpeTest(
      id = "remote-access",
      rule =
          "A request that breaks the rules of a remote region ends with REM_ACCESS_ERR, or on iWARP"
              + " ends the connection, and changes nothing.",
      sourced = Sources.TRANSPORT)
  void remote(@Sweep Request op, @Sweep Fault fault, Rig rig, Adapter adapter) {
    Endpoint requester = adapter.connection().requester();
    RegisteredBuffer near = adapter.buffer(rig.payload(BYTES));
    Faulty far = Faulty.of(adapter, rig.background(256), fault, op.right);

    WorkCompletion completion =
        Refusals.attempt(
            requester, op.of(near.whole(), far.remote, far.buffer.memory().getLong(START)));

    assertThat(far.buffer).isUnchanged();
    assertThat(near).isUnchanged();
    Refusals.assertFailed(adapter, completion, CompletionStatus.REM_ACCESS_ERR);
    if (adapter.has(Feature.QP_STATES)) {
      requester.assertReaches(QpState.ERR);
    }
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "remote-least-access",
      rule =
          "Each request needs only its own right, and reaches the first and the last word of a"
              + " region.",
      sourced = Sources.REG_MR)
  void leastAccess(@Sweep Request op, Rig rig, Adapter adapter) {
    Endpoint requester =
        adapter.connection(Map.of(QpAttribute.ACCESS_FLAGS, op.right.value())).requester();
    for (long offset : new long[] {0, LENGTH - BYTES}) {
      Set<Access> local = op == Request.WRITE ? Access.NONE : Set.of(Access.LOCAL_WRITE);
      RegisteredBuffer near = adapter.buffer(rig.payload(BYTES), local);
      RegisteredBuffer far = adapter.buffer(rig.background(256), Access.NONE);
      Set<Access> least =
          op == Request.READ ? Set.of(op.right) : Set.of(op.right, Access.LOCAL_WRITE);
      MemoryRegion region = adapter.pd().register(far.memory(), START, LENGTH, least);
      long held = far.memory().getLong(START + offset);
      long sent = near.memory().getLong(0);

      requester.run(op.of(near.whole(), region.remote(offset), held));

      long left =
          switch (op) {
            case WRITE -> sent;
            case READ -> held;
            case FETCH_ADD -> held + 1;
            case COMPARE_SWAP -> ~held;
          };
      assertThat(far).changedOnlyTo(START + offset, Bytes.littleEndian(left, Long.BYTES));
      assertThat(near)
          .hasSameBytesAs(Bytes.littleEndian(op == Request.WRITE ? sent : held, Long.BYTES));
    }
  }

  @ZhpeTest(
      id = "remote-overrun",
      rule =
          "A WRITE of several packets that runs one byte past its region fails, and writes nothing"
              + " outside it.",
      sourced = Sources.TRANSPORT)
  void overrun(Rig rig, Adapter adapter) {
    RegisteredBuffer source = adapter.buffer(rig.payload(10_001));
    RegisteredBuffer target = adapter.buffer(rig.background(11_000), Access.NONE);
    MemoryRegion region =
        adapter.pd().register(target.memory(), START, 10_000, RegionSuite.WRITABLE);
    SendRequest write = SendRequest.write(region.remote(0), source.whole());

    WorkCompletion completion = Refusals.attempt(adapter.connection().requester(), write);

    assertThat(target).isUnchangedOutside(START, 10_000);
    Refusals.assertFailed(adapter, completion, CompletionStatus.REM_ACCESS_ERR);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "remote-qp-access",
      rule =
          "A request that the responder's queue pair does not allow is refused as invalid or as an"
              + " access error, and changes nothing.",
      sourced = Sources.TRANSPORT)
  void queuePairAccess(@Sweep Request op, Rig rig, Adapter adapter) {
    int others =
        Access.REMOTE.stream().filter(right -> right != op.right).mapToInt(Access::value).sum();
    Endpoint requester = adapter.connection(Map.of(QpAttribute.ACCESS_FLAGS, others)).requester();
    RegisteredBuffer near = adapter.buffer(rig.payload(BYTES));
    RegisteredBuffer far = adapter.buffer(rig.background(BYTES));

    WorkCompletion completion =
        requester.attempt(op.of(near.whole(), far.remote(0), far.memory().getLong(0)));

    assertThat(far).isUnchanged();
    assertThat(near).isUnchanged();
    assertThat(completion.status())
        .isIn(CompletionStatus.REM_INV_REQ_ERR, CompletionStatus.REM_ACCESS_ERR);
  }

  // Here and for a receive that is too small, the status has a test of its own, so that a known
  // failure of the status cannot excuse damage to memory.

  @ZhpeTest(
      id = "local-source",
      rule =
          "A WRITE or SEND whose source breaks the rules of its region fails, and delivers"
              + " nothing.",
      sourced = "rdma-core test_atomic.py test_atomic_invalid_lkey")
  void localSource(
      @Sweep(from = "OUTBOUND") Move op,
      @Sweep(from = "FAULTS_OF_A_SOURCE") Fault fault,
      Rig rig,
      Adapter adapter) {
    Connection connection = adapter.connection();
    RegisteredBuffer target = adapter.buffer(rig.background(BYTES));
    Faulty source = Faulty.of(adapter, rig.payload(256), fault, Access.LOCAL_WRITE);

    Optional<WorkCompletion> completion = attempt(connection, op, source, target);

    assertThat(target).isUnchanged();
    completion.ifPresent(found -> assertThat(found).hasFailed());
    if (adapter.has(Feature.INFINIBAND_TRANSPORT)) {
      connection.responder().assertIdle();
    } else {
      // On iWARP the failure ends the connection, which flushes the receive.
      connection
          .responder()
          .receiveCq()
          .poll(1)
          .forEach(flushed -> assertThat(flushed).hasFailed());
    }
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "local-source-status",
      rule =
          "A WRITE or SEND whose source breaks the rules of its region is refused at its post, or"
              + " ends with LOC_PROT_ERR.",
      sourced = LOCAL_PROTECTION)
  void localSourceStatus(
      @Sweep(from = "OUTBOUND") Move op,
      @Sweep(from = "FAULTS_OF_A_SOURCE") Fault fault,
      Rig rig,
      Adapter adapter) {
    RegisteredBuffer target = adapter.buffer(rig.background(BYTES));
    Faulty source = Faulty.of(adapter, rig.payload(256), fault, Access.LOCAL_WRITE);

    attempt(adapter.connection(), op, source, target)
        .ifPresent(found -> assertThat(found).hasStatus(CompletionStatus.LOC_PROT_ERR));
  }

  /** Empty if the post is refused: hfi1 checks local keys there. */
  private static Optional<WorkCompletion> attempt(
      Connection connection, Move op, Faulty source, RegisteredBuffer target) {
    connection.responder().postReceive(1, target.whole());
    return connection.requester().attemptUnlessRefused(op.request(target.remote(0), source.local));
  }

  @ZhpeTest(
      id = "local-target",
      rule =
          "A READ or atomic whose local memory breaks the rules of its region is refused at its"
              + " post or ends with LOC_PROT_ERR (on iWARP, with any error), and leaves that memory"
              + " alone.",
      sourced = LOCAL_PROTECTION)
  void localTarget(
      @Sweep(from = "FILLING") Request op, @Sweep Fault fault, Rig rig, Adapter adapter) {
    Endpoint requester = adapter.connection().requester();
    RegisteredBuffer far = adapter.buffer(rig.payload(BYTES));
    Faulty near = Faulty.of(adapter, rig.background(256), fault, Access.LOCAL_WRITE);

    Optional<WorkCompletion> completion =
        requester.attemptUnlessRefused(op.of(near.local, far.remote(0), 0));

    assertThat(near.buffer).isUnchanged();
    completion.ifPresent(
        found -> Refusals.assertFailed(adapter, found, CompletionStatus.LOC_PROT_ERR));
  }

  @ZhpeTest(
      id = "receive-access",
      rule =
          "A SEND into a receive that breaks the rules of its region ends with REM_OP_ERR or on"
              + " iWARP ends the connection, the receive fails, and nothing is written.",
      sourced = Sources.TRANSPORT)
  void receive(@Sweep Fault fault, Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    // mlx5 delivers up to 64 bytes in the completion, and its provider copies them unchecked.
    RegisteredBuffer source = adapter.buffer(rig.payload(100));
    Faulty target = Faulty.of(adapter, rig.background(256), fault, Access.LOCAL_WRITE, 100);
    connection.responder().postReceive(1, target.local);

    WorkCompletion completion =
        Refusals.attempt(connection.requester(), SendRequest.send(source.whole()));

    assertThat(target.buffer).isUnchanged();
    Refusals.assertFailed(adapter, completion, CompletionStatus.REM_OP_ERR);
    WorkCompletion receive = connection.responder().received();
    assertThat(receive).hasFailed();
    if (adapter.has(Feature.INFINIBAND_TRANSPORT)) {
      assertThat(receive.status())
          .isIn(CompletionStatus.LOC_PROT_ERR, CompletionStatus.LOC_QP_OP_ERR);
    }
  }

  @ZhpeTest(
      id = "receive-too-small",
      rule =
          "A SEND that is one byte longer than its receive fails on both sides, and nothing is"
              + " written past the receive.",
      sourced = Sources.TRANSPORT)
  void tooSmall(@Sweep({100, 10_000}) long bytes, Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    RegisteredBuffer source = adapter.buffer(rig.payload(bytes + 1));
    RegisteredBuffer target = adapter.buffer(rig.background(bytes + 2 * START));
    connection.responder().postReceive(1, target.segment(START, bytes));

    WorkCompletion completion =
        Refusals.attempt(connection.requester(), SendRequest.send(source.whole()));

    assertThat(target).isUnchangedOutside(START, bytes);
    assertThat(completion.status()).isNotEqualTo(CompletionStatus.SUCCESS);
    assertThat(connection.responder().received().status()).isNotEqualTo(CompletionStatus.SUCCESS);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "receive-too-small-status",
      rule = "A SEND that is longer than its receive ends with REM_INV_REQ_ERR.",
      sourced = Sources.TRANSPORT)
  void tooSmallStatus(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    connection.responder().postReceive(1, adapter.buffer(rig.background(100)).whole());

    SendRequest send = SendRequest.send(adapter.buffer(rig.payload(101)).whole());
    assertThat(connection.requester().attempt(send)).hasStatus(CompletionStatus.REM_INV_REQ_ERR);
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "after-failure",
      rule = "Requests before a failed one succeed; those after it are flushed and write nothing.",
      sourced = Sources.TRANSPORT)
  void afterFailure(Rig rig, Adapter adapter) {
    Endpoint requester = adapter.connection().requester();
    RegisteredBuffer source = adapter.buffer(rig.payload(BYTES));
    RegisteredBuffer target = adapter.buffer(rig.background(256));
    Faulty bad = Faulty.of(adapter, rig.background(256), Fault.WRONG_KEY, Access.REMOTE_WRITE);

    requester.post(
        SendRequest.write(target.remote(0), source.whole()).id(0),
        SendRequest.write(bad.remote, source.whole()).id(1).unsignalled(),
        SendRequest.write(target.remote(START), source.whole()).id(2));

    assertThat(requester.sent()).hasId(0).is(CompletionOpcode.RDMA_WRITE);
    assertThat(requester.sent()).hasId(1).hasStatus(CompletionStatus.REM_ACCESS_ERR);
    assertThat(requester.sent()).hasId(2).hasStatus(CompletionStatus.WR_FLUSH_ERR);
    assertThat(target).changedOnlyTo(0, source.initial());
    Exchanges.assertWorks(rig, adapter.connection());
  }
}
