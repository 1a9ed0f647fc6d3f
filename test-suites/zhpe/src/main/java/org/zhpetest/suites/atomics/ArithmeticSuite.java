package org.zhpetest.suites.atomics;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.common.AtomicWord;

/** What each atomic computes. */
@Tag("atomics")
@ZhpeSuite(value = "atomics", betweenNodes = true)
final class ArithmeticSuite {
  static final List<Operation> OPERATIONS = AtomicWord.OPERATIONS;

  private static final String OPCODES = "zhpe_uapi.h zhpe_hw_opcode";

  @ZhpeTest(
      id = "boundaries",
      rule =
          "Each atomic is right for every pair of sign and overflow boundaries, and returns the old"
              + " value if asked.",
      sourced = OPCODES)
  void boundaries(
      @Sweep(from = "OPERATIONS") Operation op,
      @Sweep Width bits,
      @Sweep boolean fetch,
      @Sweep Route via,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    AtomicWord word = AtomicWord.of(rig, responder::buffer, queue, bits, 8);
    for (long before : AtomicWord.boundaries(bits)) {
      for (long operand : AtomicWord.boundaries(bits)) {
        word.check(op, before, operand, fetch, via);
      }
    }
  }

  @ZhpeTest(
      id = "neighbours",
      rule = "An atomic changes only its own word, wherever that is in a cache line.",
      sourced = "zhpe_uapi.h zhpe_hw_atomic")
  void neighbours(
      @Sweep(from = "OPERATIONS") Operation op,
      @Sweep Width bits,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    for (long offset : new long[] {0, bits.bytes(), 32 - bits.bytes(), 64 - bits.bytes()}) {
      AtomicWord word = AtomicWord.of(rig, responder::buffer, queue, bits, offset);
      // A carry, a borrow or a sign that spread beyond the word would show in the guards.
      word.check(op, -1, -1, true, Route.RING);
      word.check(op, 1, -2, true, Route.RING);
      word.check(op, -2, 1, true, Route.RING);
    }
  }

  @ZhpeTest(
      id = "sequence-32",
      rule = "SWAP, CAS and ADD give the values of HPE's 32-bit sequence.",
      sourced = "driver.py main")
  void sequence32(@Sweep Route via, Rig rig, Responder responder, CommandQueue queue) {
    AtomicWord word = AtomicWord.of(rig, responder::buffer, queue, Width.BITS_32, 0);

    queue.run(via, word.command(Operation.SWAP, 0x12345678).fetching());
    word.assertFetches(0x12345678, via, word.command(Operation.SWAP, 0xdeadbeefL));
    word.assertFetches(0xdeadbeefL, via, word.compareAndSwap(0xdeadbeefL, 0xbda11fedL));
    word.assertFetches(0xbda11fedL, via, word.command(Operation.ADD, 0x12345678));
    word.assertFetches(0xcfd57665L, via, word.command(Operation.SWAP, 0));
    word.assertHolds(0);
  }

  @ZhpeTest(
      id = "sequence-64",
      rule = "SWAP, a CAS that misses and ADD give the values of HPE's 64-bit sequence.",
      sourced = "driver.py main")
  void sequence64(@Sweep Route via, Rig rig, Responder responder, CommandQueue queue) {
    AtomicWord word = AtomicWord.of(rig, responder::buffer, queue, Width.BITS_64, 0);

    queue.run(via, word.command(Operation.SWAP, 0xdeadbeefeda11abL).fetching());
    word.assertFetches(0xdeadbeefeda11abL, via, word.command(Operation.SWAP, 0x123456789abcdef1L));
    word.assertFetches(
        0x123456789abcdef1L, via, word.compareAndSwap(0x12356789abcdef12L, 0xbaddecafbaddecafL));
    word.assertFetches(0x123456789abcdef1L, via, word.command(Operation.ADD, 0x1111111111111111L));
    word.assertFetches(0x23456789abcdf002L, via, word.command(Operation.SWAP, 0));
    word.assertHolds(0);
  }

  @ZhpeTest(
      id = "cas-miss",
      rule =
          "A CAS that differs in any one bit succeeds, returns the old value and stores nothing.",
      inferred = "Does a CAS that does not match complete with status 0?")
  void casMiss(
      @Sweep Width bits, @Sweep Route via, Rig rig, Responder responder, CommandQueue queue) {
    AtomicWord word = AtomicWord.of(rig, responder::buffer, queue, bits, 16);
    long value = rig.random().nextLong();
    word.set(value);

    for (int bit = 0; bit < bits.bytes() * Byte.SIZE; bit++) {
      word.assertFetches(value, via, word.compareAndSwap(value ^ (1L << bit), ~value));
    }

    word.assertHolds(value);
  }
}
