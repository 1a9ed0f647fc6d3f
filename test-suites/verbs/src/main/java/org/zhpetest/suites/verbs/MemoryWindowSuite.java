package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.zhpetest.api.os.Errno;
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
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.MemoryRegion;
import org.zhpetest.rdma.verbs.MemoryWindow;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WindowType;
import org.zhpetest.rdma.verbs.WorkCompletion;
import org.zhpetest.suites.common.GuardedCopy;

/** Memory windows of both types, and the ways to take their keys back. */
@VerbsTests
@Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
@AlsoThrough(Api.EX)
final class MemoryWindowSuite {
  private static final String ALLOCATE = "ibv_alloc_mw(3)";
  private static final String BIND = "ibv_bind_mw(3)";

  /** A window lies in the middle of its region, so that an escape lands on guards. */
  private static final long START = 4096 - 64;

  private static final long LENGTH = 128;
  private static final Set<Access> BINDABLE = Set.of(Access.LOCAL_WRITE, Access.MW_BIND);
  private static final Set<Access> READ_WRITE = Set.of(Access.REMOTE_READ, Access.REMOTE_WRITE);
  static final List<Move> ONE_SIDED = List.of(Move.WRITE, Move.READ);

  /** What is wrong with a request that goes through a window. */
  enum Fault {
    BEFORE_START,
    PAST_END,
    WRONG_KEY,
    NO_PERMISSION
  }

  /** What is wrong with a bind. */
  enum BadBind {
    REGION_NOT_BINDABLE,
    REGION_READ_ONLY,
    PAST_REGION
  }

  /** The ways in which a key ends. */
  enum Revocation implements Needs.Value {
    EMPTY_BIND(WindowType.TYPE_1),
    BIND_ELSEWHERE(WindowType.TYPE_1),
    FREE_TYPE_1(WindowType.TYPE_1),
    FREE_TYPE_2(WindowType.TYPE_2),
    LOCAL_INVALIDATE(WindowType.TYPE_2),
    SEND_INVALIDATE(WindowType.TYPE_2);

    final WindowType type;

    Revocation(WindowType type) {
      this.type = type;
    }

    @Override
    public Set<Feature> needs() {
      return Set.of(Feature.of(type));
    }
  }

  /** A window on the responder's side, over a region that has no remote rights itself. */
  private record Far(
      Adapter adapter, Connection connection, RegisteredBuffer buffer, MemoryWindow window) {
    static Far unbound(Adapter adapter, WindowType type, Bytes contents, Set<Access> ofRegion) {
      return new Far(
          adapter,
          adapter.connection(),
          adapter.buffer(contents, ofRegion),
          adapter.pd().allocateWindow(type));
    }

    static Far bound(Adapter adapter, WindowType type, Set<Access> access) {
      Far far = unbound(adapter, type, adapter.rig().background(START + 3 * LENGTH), BINDABLE);
      far.bind(START, LENGTH, access);
      return far;
    }

    SendRequest binding(long offset, long length, Set<Access> access) {
      return SendRequest.bind(window, buffer.region(), offset, length, access);
    }

    void bind(long offset, long length, Set<Access> access) {
      connection.responder().run(binding(offset, length, access));
    }

    /** A WRITE fills the window, which starts at {@code offset}. The buffer is then as at first. */
    void assertOpen(long offset) {
      RegisteredBuffer source = adapter.buffer(adapter.rig().payload(LENGTH));
      connection.requester().run(SendRequest.write(window.remote(0), source.whole()));
      assertThat(buffer).changedOnlyTo(offset, source.initial());
      buffer.initial().copyTo(buffer.memory(), 0);
    }

    void assertDenied(Endpoint requester, Move op, RemoteAddress remote) {
      RegisteredBuffer near = adapter.buffer(adapter.rig().payload(Long.BYTES));
      WorkCompletion completion = requester.attempt(op.request(remote, near.whole()));
      assertThat(buffer).isUnchanged();
      assertThat(near).isUnchanged();
      assertThat(completion).hasStatus(CompletionStatus.REM_ACCESS_ERR);
    }

    void assertDenied(RemoteAddress remote) {
      assertDenied(connection.requester(), Move.WRITE, remote);
    }

    /** Returns the responder's completion, once the message is seen to have arrived. */
    WorkCompletion sendInvalidating(long bytes) {
      GuardedCopy copy = GuardedCopy.of(adapter.rig(), bytes, 1, 3);
      RegisteredBuffer source = adapter.buffer(copy.payload());
      RegisteredBuffer target = adapter.buffer(copy.background());
      connection.responder().postReceive(1, target.segment(copy.to(), bytes + 1));
      connection
          .requester()
          .run(SendRequest.send(source.segment(copy.from(), bytes)).invalidating(window.key()));
      WorkCompletion completion = connection.responder().received();
      assertThat(completion).isReceive(1, bytes).hasNoImmediate();
      copy.assertDone(source, target);
      return completion;
    }
  }

  @ZhpeTest(
      id = "mw-transfer",
      rule =
          "A window opens just its range of a region that has no remote rights, with just the one"
              + " right.",
      sourced = BIND)
  void transfer(
      @Sweep WindowType type,
      @Sweep(from = "ONE_SIDED") Move op,
      @Sweep({1, 4097, 65537}) long bytes,
      Rig rig,
      Adapter adapter) {
    GuardedCopy copy = GuardedCopy.of(rig, bytes, 3, 31);
    boolean write = op == Move.WRITE;
    Far far = Far.unbound(adapter, type, write ? copy.background() : copy.payload(), BINDABLE);
    RegisteredBuffer near = adapter.buffer(write ? copy.payload() : copy.background());
    far.bind(
        write ? copy.to() : copy.from(),
        bytes,
        Set.of(write ? Access.REMOTE_WRITE : Access.REMOTE_READ));

    far.connection
        .requester()
        .run(
            op.request(far.window.remote(0), near.segment(write ? copy.from() : copy.to(), bytes)));

    copy.assertDone(write ? near : far.buffer, write ? far.buffer : near);
  }

  @Needs(Feature.ATOMICS)
  @ZhpeTest(
      id = "mw-atomic",
      rule = "An atomic goes through a window that has that right.",
      sourced = BIND)
  void atomic(@Sweep WindowType type, Rig rig, Adapter adapter) {
    Far far = Far.bound(adapter, type, Set.of(Access.REMOTE_ATOMIC));
    RegisteredBuffer near = adapter.buffer(rig.background(Long.BYTES));
    long held = far.buffer.memory().getLong(START + 8);
    far.connection.requester().run(SendRequest.fetchAndAdd(far.window.remote(8), 5, near.whole()));
    assertThat(far.buffer).changedOnlyTo(START + 8, Bytes.littleEndian(held + 5, Long.BYTES));
    assertThat(near).hasSameBytesAs(Bytes.littleEndian(held, Long.BYTES));
  }

  @Needs(Feature.WINDOWS_2)
  @ZhpeTest(
      id = "mw-zero-based",
      rule = "A zero-based window of type 2 is addressed from its own start.",
      sourced = BIND)
  void zeroBased(Adapter adapter) {
    Far.bound(adapter, WindowType.TYPE_2, Set.of(Access.REMOTE_WRITE, Access.ZERO_BASED))
        .assertOpen(START);
  }

  @ZhpeTest(
      id = "mw-access",
      rule =
          "A request that breaks the rules of a window ends with REM_ACCESS_ERR, and changes"
              + " nothing.",
      sourced = BIND)
  void access(
      @Sweep WindowType type,
      @Sweep(from = "ONE_SIDED") Move op,
      @Sweep Fault fault,
      Adapter adapter) {
    Set<Access> other = Set.of(op == Move.WRITE ? Access.REMOTE_READ : Access.REMOTE_WRITE);
    Far far = Far.bound(adapter, type, fault == Fault.NO_PERMISSION ? other : READ_WRITE);
    RemoteAddress start = far.window.remote(0);
    RemoteAddress remote =
        switch (fault) {
          case BEFORE_START -> far.window.remote(-1);
          case PAST_END -> far.window.remote(LENGTH - Long.BYTES + 1);
          case WRONG_KEY -> new RemoteAddress(start.address(), start.key() ^ 0x55);
          case NO_PERMISSION -> start;
        };
    far.assertDenied(far.connection.requester(), op, remote);
  }

  @AlsoThrough({})
  @ZhpeTest(
      id = "mw-unbound",
      rule = "The key of a window that has never been bound opens nothing.",
      sourced = ALLOCATE)
  void unbound(@Sweep WindowType type, Rig rig, Adapter adapter) {
    Far far = Far.unbound(adapter, type, rig.background(LENGTH), BINDABLE);
    far.assertDenied(new RemoteAddress(far.buffer.region().start(), far.window.key()));
  }

  @ZhpeTest(
      id = "mw-other-queue-pair",
      rule =
          "A window of type 1 serves every queue pair of its domain, and one of type 2 only the one"
              + " that bound it.",
      sourced = "rdma-core mlx5/qp.c set_umr_control_seg")
  void otherQueuePair(@Sweep WindowType type, Adapter adapter) {
    Far far = Far.bound(adapter, type, READ_WRITE);
    Far other = new Far(adapter, adapter.connection(), far.buffer, far.window);
    if (type == WindowType.TYPE_1) {
      other.assertOpen(START);
    } else {
      other.assertDenied(far.window.remote(0));
    }
    far.assertOpen(START);
  }

  @ZhpeTest(
      id = "mw-revoke",
      rule = "Once a window is invalidated, bound again or freed, its old key opens nothing.",
      sourced = ALLOCATE)
  void revoke(@Sweep Revocation by, Adapter adapter) {
    Far far = Far.bound(adapter, by.type, READ_WRITE);
    far.assertOpen(START);
    RemoteAddress old = far.window.remote(0);
    switch (by) {
      case EMPTY_BIND -> far.bind(START, 0, Access.NONE);
      // The ranges overlap, so that only the key is wrong.
      case BIND_ELSEWHERE -> far.bind(START - 8, LENGTH, READ_WRITE);
      case FREE_TYPE_1, FREE_TYPE_2 -> far.window.close();
      case LOCAL_INVALIDATE -> far.connection.responder().run(SendRequest.invalidate(old.key()));
      case SEND_INVALIDATE -> far.sendInvalidating(100);
    }
    far.assertDenied(old);
  }

  @ZhpeTest(
      id = "mw-bind-again",
      rule =
          "A window moves to another range under a new key; one of type 2 after it has been"
              + " invalidated.",
      sourced = ALLOCATE)
  void bindAgain(@Sweep WindowType type, Adapter adapter) {
    Far far = Far.bound(adapter, type, READ_WRITE);
    for (long offset : new long[] {START + LENGTH, 1, START}) {
      int old = far.window.key();
      if (type == WindowType.TYPE_2) {
        far.connection.responder().run(SendRequest.invalidate(old));
      }
      far.bind(offset, LENGTH, READ_WRITE);
      assertThat(far.window.key()).as("the new key").isNotEqualTo(old);
      far.assertOpen(offset);
    }
  }

  @Needs(Feature.WINDOWS_2)
  @ZhpeTest(
      id = "mw-still-bound",
      rule = "A window of type 2 cannot be bound while it is bound.",
      sourced = ALLOCATE)
  void stillBound(Adapter adapter) {
    Far far = Far.bound(adapter, WindowType.TYPE_2, READ_WRITE);
    far.connection
        .responder()
        .attemptUnlessRefused(far.binding(START + LENGTH, LENGTH, READ_WRITE))
        .ifPresent(completion -> assertThat(completion).hasFailed());
  }

  @Needs(Feature.WINDOWS_2)
  @ZhpeTest(
      id = "mw-send-invalidate",
      rule = "The receive of an invalidating SEND has IBV_WC_WITH_INV and the key.",
      sourced = Sources.POLL_CQ)
  void reportsInvalidation(@Sweep({1, 4097}) long bytes, Adapter adapter) {
    Far far = Far.bound(adapter, WindowType.TYPE_2, READ_WRITE);
    assertThat(far.sendInvalidating(bytes)).hasInvalidated(far.window.key());
  }

  @ZhpeTest(
      id = "mw-bad-bind",
      rule =
          "A bind gives no right that its region does not allow: it fails, or the WRITE through it"
              + " does.",
      sourced = BIND)
  void badBind(@Sweep WindowType type, @Sweep BadBind fault, Rig rig, Adapter adapter) {
    Far far = Far.unbound(adapter, type, rig.background(START + LENGTH), Access.NONE);
    Set<Access> access =
        switch (fault) {
          case REGION_NOT_BINDABLE -> Set.of(Access.LOCAL_WRITE);
          case REGION_READ_ONLY -> Set.of(Access.MW_BIND);
          case PAST_REGION -> BINDABLE;
        };
    long length = fault == BadBind.PAST_REGION ? Long.BYTES - 1 : LENGTH;
    MemoryRegion region = adapter.pd().register(far.buffer.memory(), START, length, access);

    Optional<WorkCompletion> bound =
        far.connection
            .responder()
            .attemptUnlessRefused(SendRequest.bind(far.window, region, 0, Long.BYTES, READ_WRITE));

    // mlx5 checks the region at each access, not at the bind.
    if (bound.isPresent() && bound.get().status() == CompletionStatus.SUCCESS) {
      far.assertDenied(far.window.remote(0));
    } else if (bound.isPresent()) {
      assertThat(bound.get()).hasStatus(CompletionStatus.MW_BIND_ERR);
    }
  }

  @AlsoThrough({})
  @ZhpeTest(
      id = "mw-region-in-use",
      rule =
          "A region with a bound window is not deregistered and works on, or else the window opens"
              + " nothing more.",
      sourced = Sources.REG_MR)
  void regionInUse(@Sweep WindowType type, Adapter adapter) {
    Far far = Far.bound(adapter, type, READ_WRITE);
    if (far.buffer.region().tryDestroy().isOk()) {
      far.assertDenied(far.window.remote(0));
    } else {
      far.assertOpen(START);
      far.window.close();
      assertThat(far.buffer.region().tryDestroy())
          .as("deregistering it afterwards")
          .isEqualTo(Errno.OK);
    }
  }

  @Needs(Feature.WINDOWS_1)
  @AlsoThrough({})
  @ZhpeTest(
      id = "mw-unknown-type",
      rule = "A window of a type other than 1 and 2 is refused.",
      sourced = ALLOCATE)
  void unknownType(@Sweep({0, 3}) int type, Adapter adapter) {
    assertThat(adapter.pd().tryAllocateWindow(type)).isEqualTo(Errno.EINVAL);
  }
}
