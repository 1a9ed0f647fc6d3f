package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertRefused;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.Fork;
import org.zhpetest.rdma.verbs.MemoryRegion;
import org.zhpetest.rdma.verbs.ProtectionDomain;
import org.zhpetest.suites.common.GuardedCopy;

/** Protection domains and memory regions, also across a fork. */
@VerbsTests
final class RegionSuite {
  private static final long PAGE = Memory.PAGE_BYTES;

  static final Set<Access> WRITABLE = Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE);

  /** The rights that need local write as well. */
  static final List<Access> WRITING = List.of(Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "mr-register",
      rule = "Any range can be registered, and the region reports it.",
      sourced = Sources.REG_MR)
  void ranges(
      @Sweep({0, 1, 4095}) long offset,
      @Sweep({1, 4096, 65537}) long bytes,
      Rig rig,
      Adapter adapter) {
    RegisteredBuffer whole = adapter.buffer(rig.background(offset + bytes + 100));
    RegisteredBuffer source = adapter.buffer(rig.payload(bytes));

    MemoryRegion part = adapter.pd().register(whole.memory(), offset, bytes, WRITABLE);

    assertThat(part.start()).isEqualTo(whole.memory().address() + offset);
    assertThat(part.length()).isEqualTo(bytes);
    Move.WRITE.run(adapter.connection(), source.region(), 0, part, 0, bytes);
    assertThat(whole).changedOnlyTo(offset, source.initial());
  }

  @ZhpeTest(
      id = "mr-needs-local-write",
      rule = "Remote write and remote atomic access are refused without local write.",
      sourced = Sources.REG_MR)
  void needsLocalWrite(@Sweep(from = "WRITING") Access access, Rig rig, Adapter adapter) {
    Memory memory = rig.memory(PAGE);

    assertFailsWith(Errno.EINVAL, () -> adapter.pd().register(memory, Set.of(access)));
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "mr-read-only-memory",
      rule =
          "Memory that the process may only read can be registered for reading, and not for"
              + " writing.",
      sourced = "Linux umem.c ib_umem_get")
  void readOnly(Rig rig, Adapter adapter) {
    Memory memory = rig.memory(0, PAGE, Set.of(Protection.READ), Set.of(MapFlag.PRIVATE));
    RegisteredBuffer target = adapter.buffer(rig.background(PAGE));

    assertRefused("local write", () -> adapter.pd().register(memory, Set.of(Access.LOCAL_WRITE)));
    MemoryRegion region = adapter.pd().register(memory, Set.of(Access.REMOTE_READ));

    Move.READ.run(adapter.connection(), region, 0, target.region(), 0, PAGE);
    assertThat(target).hasSameBytesAs(Bytes.of(new byte[(int) PAGE]));
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "mr-overlap",
      rule = "Regions of the same memory have keys of their own, and each outlives the others.",
      sourced = Sources.REG_MR)
  void overlap(Rig rig, Adapter adapter) {
    GuardedCopy copy = GuardedCopy.of(rig, 1000, 0, 0);
    RegisteredBuffer source = adapter.buffer(copy.payload());
    RegisteredBuffer target = adapter.buffer(copy.background());
    List<MemoryRegion> regions =
        Stream.generate(() -> adapter.pd().register(target.memory(), WRITABLE)).limit(16).toList();

    assertThat(regions.stream().map(region -> region.remote(0).key())).doesNotHaveDuplicates();
    assertThat(regions.stream().map(region -> region.segment(0, 0).key())).doesNotHaveDuplicates();
    target.region().close();
    regions.subList(1, 16).forEach(MemoryRegion::close);

    Move.WRITE.run(
        adapter.connection(), source.region(), copy.from(), regions.get(0), copy.to(), copy.size());
    copy.assertDone(source, target);
  }

  @ZhpeTest(
      id = "mr-pins",
      rule = "A region pins every page that it touches, until it is deregistered.",
      sourced = "Linux umem.c ib_umem_get")
  void pins(Rig rig, Adapter adapter) throws IOException {
    Memory memory = rig.memory(16 * PAGE);
    long before = Holdings.now().pinnedPages();

    MemoryRegion region =
        adapter.pd().register(memory, PAGE - 1, 4 * PAGE + 2, Set.of(Access.LOCAL_WRITE));
    assertThat(Holdings.now().pinnedPages() - before).as("pages pinned").isEqualTo(6);
    region.close();

    assertThat(Holdings.now().pinnedPages() - before).as("pages left pinned").isZero();
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "pd-independent",
      rule = "Freeing other protection domains leaves one working.",
      sourced = "ibv_alloc_pd(3)")
  void domains(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    List<ProtectionDomain> others =
        Stream.generate(adapter.context()::allocatePd).limit(32).toList();

    others.forEach(domain -> assertThat(domain.tryDestroy()).isEqualTo(Errno.OK));

    Exchanges.assertWorks(rig, connection);
  }

  @Needs(Feature.RC)
  @AlsoThrough(Api.EX)
  @ZhpeTest(
      id = "mr-relaxed-ordering",
      rule =
          "Regions with relaxed ordering hold all the bytes of a transfer once it has completed.",
      sourced = Sources.REG_MR)
  void relaxed(@Sweep Move op, @Sweep({1, 4097, 65537}) long bytes, Rig rig, Adapter adapter) {
    Set<Access> access = EnumSet.copyOf(adapter.allAccess());
    access.add(Access.RELAXED_ORDERING);
    GuardedCopy copy = GuardedCopy.of(rig, bytes, 3, 31);
    RegisteredBuffer source = adapter.buffer(copy.payload(), access);
    RegisteredBuffer target = adapter.buffer(copy.background(), access);
    op.run(adapter.connection(), source.region(), copy.from(), target.region(), copy.to(), bytes);
    copy.assertDone(source, target);
  }

  private static Fork.Status forkStatus(Rig rig) {
    rig.require(Fork.status().isPresent(), "a libibverbs with ibv_is_fork_initialized");
    return Fork.status().orElseThrow();
  }

  @ZhpeTest(
      id = "fork-status",
      rule =
          "After a registration, ibv_fork_init succeeds if forks are safe already, and else fails"
              + " with EINVAL; the status stays.",
      sourced = "ibv_fork_init(3), ibv_is_fork_initialized(3)")
  void forkInit(Rig rig, Adapter adapter) {
    Fork.Status status = forkStatus(rig);
    // So it is too late for the call to change the worker for the tests after this one.
    adapter.spare();
    Errno answer = Fork.initialize();
    switch (status) {
      case DISABLED -> assertThat(answer).isEqualTo(Errno.EINVAL);
      case ENABLED -> assertThat(answer).isEqualTo(Errno.OK);
      case UNNEEDED -> assertThat(answer).isIn(Errno.OK, Errno.EINVAL);
    }
    assertThat(Fork.status()).contains(status);
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "fork-transfer",
      rule =
          "After a fork, regions still reach the parent's pages, although it has stored to them.",
      sourced = "ibv_is_fork_initialized(3)")
  void afterFork(@Sweep Move op, Rig rig, Adapter adapter) {
    rig.require(
        forkStatus(rig) != Fork.Status.DISABLED,
        "a kernel that copies pinned pages at a fork, or RDMAV_FORK_SAFE=1");
    Connection connection = adapter.connection();
    GuardedCopy copy = GuardedCopy.of(rig, 3 * PAGE, 3, 31);
    RegisteredBuffer stale = adapter.buffer(rig.background(copy.payload().length()));
    RegisteredBuffer target = adapter.buffer(copy.background());
    rig.step("fork a copy that sleeps");
    Fork.Copy child = rig.own(Fork.sleepingCopy(rig.timeout()));

    // If the pages were shared with the copy, these stores would move the parent to new ones.
    copy.payload().copyTo(stale.memory(), 0);
    copy.background().copyTo(target.memory(), 0);
    if (!child.isAlive()) {
      throw new IllegalStateException("The copy of the process ended before the stores");
    }
    op.run(connection, stale.region(), copy.from(), target.region(), copy.to(), copy.size());

    copy.assertDone(new RegisteredBuffer(stale.memory(), stale.region(), copy.payload()), target);
  }
}
