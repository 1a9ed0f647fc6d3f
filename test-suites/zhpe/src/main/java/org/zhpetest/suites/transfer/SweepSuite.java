package org.zhpetest.suites.transfer;

import java.util.List;
import java.util.stream.LongStream;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.common.Direction;
import org.zhpetest.suites.common.Transfer;

/** Sizes and alignments. */
@ZhpeSuite("transfer")
final class SweepSuite {
  private static final long MIB = 1 << 20;

  /**
   * Each power of two is the size of something: a word, an immediate, a line, a packet, a page, a
   * huge page.
   */
  static final List<Long> SIZES =
      LongStream.of(2, 8, 32, 64, 128, 256, 1024, 4096, 8192, 65536, MIB, 2 * MIB)
          .flatMap(boundary -> LongStream.of(boundary - 1, boundary, boundary + 1))
          .boxed()
          .toList();

  @ZhpeTest(
      id = "size",
      rule = "PUT and GET move exactly the bytes asked for, of any length.",
      sourced = "edgetest.c do_client_op")
  void sizes(
      @Sweep Direction op,
      @Sweep(from = "SIZES") long bytes,
      @Sweep Route via,
      Rig rig,
      Sender sender,
      Responder responder,
      CommandQueue queue) {
    new Transfer(op, bytes, 0, 0, via).check(rig, sender, queue, responder::buffer);
  }
}
