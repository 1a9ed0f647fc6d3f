package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.zhpetest.api.os.Memory;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.GidFamily;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.Mtu;
import org.zhpetest.rdma.verbs.QpAttribute;
import org.zhpetest.suites.common.GuardedCopy;
import org.zhpetest.suites.common.Sweeps;
import org.zhpetest.suites.common.Transfer;

/** WRITE, READ and SEND on RC, at the sizes and alignments of the zhpe suites. */
@VerbsTests
@Needs(Feature.RC)
@AlsoThrough(Api.EX)
final class TransferSuite {
  static final List<Long> SIZES = Sweeps.SIZES;
  static final List<Long> LARGE_SIZES = Sweeps.LARGE_SIZES;
  static final List<Long> SMALL_SIZES = Sweeps.SMALL_SIZES;
  static final List<Long> CROSSING_SIZES = Sweeps.CROSSING_SIZES;

  @ZhpeTest(
      id = "rc-size",
      rule = "WRITE, READ and SEND move exactly the bytes asked for, of any length.",
      sourced = Sources.POST_SEND)
  void sizes(@Sweep Move op, @Sweep(from = "SIZES") long bytes, Rig rig, Adapter adapter) {
    op.check(adapter.connection(), GuardedCopy.of(rig, bytes, 0, 0));
  }

  @ZhpeTest(
      id = "rc-large",
      rule = "One request moves several MiB between unaligned addresses.",
      sourced = Sources.POST_SEND)
  void large(@Sweep Move op, @Sweep(from = "LARGE_SIZES") long bytes, Rig rig, Adapter adapter) {
    // The larger ones would add a fifth to the time of the suite under emulation.
    rig.require(
        bytes == LARGE_SIZES.get(0) || !adapter.isIsolated(),
        "an adapter of this machine, since this size is slow in a guest");
    op.check(adapter.connection(), GuardedCopy.of(rig, bytes, 5, 59));
  }

  @ZhpeTest(
      id = "rc-alignment",
      rule = "Source and target may each start anywhere in a cache line.",
      sourced = Sources.POST_SEND)
  void alignments(
      @Sweep Move op, @Sweep(from = "SMALL_SIZES") long bytes, Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    for (long source : Sweeps.OFFSETS) {
      for (long target : Sweeps.OFFSETS) {
        op.check(connection, GuardedCopy.of(rig, bytes, source, target));
      }
    }
  }

  @ZhpeTest(
      id = "rc-page-crossing",
      rule = "A transfer may cross page boundaries at different places on its two sides.",
      sourced = Sources.POST_SEND)
  void pageCrossings(
      @Sweep Move op, @Sweep(from = "CROSSING_SIZES") long bytes, Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    for (long sourceRoom : Sweeps.ROOMS) {
      for (long targetRoom : Sweeps.ROOMS) {
        long from = Transfer.beforePageEnd(sourceRoom);
        long to = Transfer.beforePageEnd(targetRoom);
        op.check(connection, GuardedCopy.of(rig, bytes, from, to));
      }
    }
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "rc-mtu",
      rule =
          "At every path MTU up to the port's, messages of one and of several packets arrive"
              + " whole.",
      sourced = Sources.MODIFY_QP)
  void mtus(@Sweep Move op, @Sweep GidFamily gid, Rig rig, Adapter any) {
    Adapter adapter = any.over(gid);
    for (Mtu mtu : EnumSet.range(Mtu.MTU_256, adapter.port().activeMtu())) {
      Connection connection = adapter.connection(Map.of(QpAttribute.PATH_MTU, mtu.value()));
      for (long bytes : new long[] {mtu.bytes(), mtu.bytes() + 1L, 3L * mtu.bytes() - 1}) {
        op.check(connection, GuardedCopy.of(rig, bytes, 0, 0));
      }
    }
  }

  @Needs(Feature.INFINIBAND_TRANSPORT)
  @ZhpeTest(
      id = "rc-psn-wrap",
      rule = "Packet numbers may wrap in the middle of a message.",
      sourced = Sources.MODIFY_QP)
  void psnWrap(@Sweep Move op, Rig rig, Adapter adapter) {
    Connection connection =
        adapter.connection(Map.of(QpAttribute.SQ_PSN, 0xfffffd, QpAttribute.RQ_PSN, 0xfffffd));

    op.check(connection, GuardedCopy.of(rig, 6L * adapter.port().activeMtu().bytes(), 0, 0));
    op.check(connection, GuardedCopy.of(rig, 100, 0, 0));
  }

  @ZhpeTest(
      id = "rc-empty",
      rule = "A request without data succeeds and changes nothing.",
      sourced = Sources.TRANSPORT)
  void empty(@Sweep Move op, Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    RegisteredBuffer target = adapter.buffer(rig.background(100));
    connection.responder().postReceive(1, target.whole());
    connection.requester().run(op.request(target.remote(10)));

    if (op == Move.SEND) {
      assertThat(connection.responder().received()).is(CompletionOpcode.RECV).hasLength(0);
    }
    connection.responder().assertIdle();
    assertThat(target).isUnchanged();
  }

  @ZhpeTest(
      id = "rc-datafile",
      rule = "The datafile arrives with its own sha256.",
      sourced = Sources.POST_SEND,
      needs = Need.DATAFILE)
  void datafile(@Sweep Move op, Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    Bytes file = rig.datafile();
    for (long at = 0; at < file.length(); at += Memory.HUGE_PAGE_BYTES) {
      long size = Math.min(Memory.HUGE_PAGE_BYTES, file.length() - at);
      GuardedCopy copy =
          new GuardedCopy(file.range(at, size), 0, rig.background(size + 128), 64, size);
      op.check(connection, copy);
    }
  }
}
