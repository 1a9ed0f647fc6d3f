package org.zhpetest.suites.transfer;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.common.Sweeps;
import org.zhpetest.suites.common.Transfer;
import org.zhpetest.suites.internal.Immediate;
import org.zhpetest.suites.internal.Slices;
import org.zhpetest.suites.internal.TransferOp;

/** Sizes and alignments. */
@Tag("transfer")
@ZhpeSuite(value = "transfer", betweenNodes = true)
final class SweepSuite {
  private static final String ANY_RANGE = "edgetest.c do_client_op";

  static final List<Long> SIZES = Sweeps.SIZES;
  static final List<Long> LARGE_SIZES = Sweeps.LARGE_SIZES;
  static final List<Long> SMALL_SIZES = Sweeps.SMALL_SIZES;
  static final List<Long> OFFSETS = Sweeps.OFFSETS;
  static final List<Long> CROSSING_SIZES = Sweeps.CROSSING_SIZES;
  static final List<Long> ROOMS = Sweeps.ROOMS;
  static final List<Integer> IMMEDIATE_LENGTHS = IntStream.rangeClosed(1, 32).boxed().toList();

  @ZhpeTest(
      id = "size",
      rule = "PUT and GET move exactly the bytes asked for, of any length.",
      sourced = ANY_RANGE)
  void sizes(
      @Sweep TransferOp op,
      @Sweep(from = "SIZES") long bytes,
      @Sweep Route via,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    new Transfer(op, bytes, 0, 0, via).check(rig, queue, responder::buffer);
  }

  @ZhpeTest(
      id = "large",
      rule = "One command moves several MiB between unaligned addresses.",
      sourced = "driver.py main")
  void sizesOfSeveralMib(
      @Sweep TransferOp op,
      @Sweep(from = "LARGE_SIZES") long bytes,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    new Transfer(op, bytes, 5, 59, Route.RING).check(rig, queue, responder::buffer);
  }

  @ZhpeTest(
      id = "alignment",
      rule = "Source and target may each start anywhere in a cache line.",
      sourced = ANY_RANGE)
  void alignments(
      @Sweep TransferOp op,
      @Sweep(from = "SMALL_SIZES") long bytes,
      @Sweep(from = "OFFSETS") long source,
      @Sweep(from = "OFFSETS") long target,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    new Transfer(op, bytes, source, target, Route.RING).check(rig, queue, responder::buffer);
  }

  @ZhpeTest(
      id = "page-crossing",
      rule = "A transfer may cross page boundaries at different places on its two sides.",
      sourced = ANY_RANGE)
  void pageCrossings(
      @Sweep TransferOp op,
      @Sweep(from = "CROSSING_SIZES") long bytes,
      @Sweep(from = "ROOMS") long sourceRoom,
      @Sweep(from = "ROOMS") long targetRoom,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    long from = Transfer.beforePageEnd(sourceRoom);
    long to = Transfer.beforePageEnd(targetRoom);
    new Transfer(op, bytes, from, to, Route.RING).check(rig, queue, responder::buffer);
  }

  @ZhpeTest(
      id = "slice",
      rule = "Every slice holds the same translations.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_alloc")
  void slices(@Sweep TransferOp op, @Sweep({0, 1, 2, 3}) int slice, Rig rig, Responder responder) {
    CommandQueue queue =
        rig.sender().commandQueue(new Request.XqAlloc(64, Slices.demand(rig, slice)));
    // Packets are spread over the responder's slices by address.
    for (long line = 0; line < 4; line++) {
      new Transfer(op, 1000, line * 64, line * 64, Route.RING).check(rig, queue, responder::buffer);
    }
  }

  @ZhpeTest(
      id = "put-imm",
      rule = "PUT_IMM writes exactly its 1 to 32 bytes, also across a cache line.",
      sourced = "tests.py test_PUT_IMM")
  void immediatePuts(
      @Sweep(from = "IMMEDIATE_LENGTHS") int bytes,
      @Sweep({0, 61}) long offset,
      @Sweep Route via,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    new Immediate(TransferOp.PUT, bytes, offset, via).check(rig, queue, responder::buffer);
  }

  @ZhpeTest(
      id = "get-imm",
      rule = "GET_IMM returns its 1 to 32 bytes in the completion, also across a cache line.",
      sourced = "tests.py test_GET_IMM")
  void immediateGets(
      @Sweep(from = "IMMEDIATE_LENGTHS") int bytes,
      @Sweep({0, 61}) long offset,
      @Sweep Route via,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    new Immediate(TransferOp.GET, bytes, offset, via).check(rig, queue, responder::buffer);
  }
}
