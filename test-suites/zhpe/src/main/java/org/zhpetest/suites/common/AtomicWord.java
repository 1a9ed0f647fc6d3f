package org.zhpetest.suites.common;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;

/** A word on the far side, among guard bytes, to run atomics on. */
public final class AtomicWord {
  public static final List<Operation> OPERATIONS =
      Arrays.stream(Operation.values()).filter(Operation::isAtomic).toList();
  public static final int BUFFER_BYTES = 192;

  private static final long GUARD_BYTES = 64;

  private final FarBuffer far;
  private final RemoteRegion remote;
  private final CommandQueue queue;
  private final Width width;
  private final long offset;

  /**
   * {@code far} has {@link #BUFFER_BYTES}; the word is {@code offsetInLine} into its middle cache
   * line.
   */
  public AtomicWord(
      Sender sender, FarBuffer far, CommandQueue queue, Width width, long offsetInLine) {
    this.far = far;
    this.remote = sender.importRegion(far);
    this.queue = queue;
    this.width = width;
    this.offset = GUARD_BYTES + offsetInLine;
  }

  /** The values at which signs flip and carries run out, and one pattern with no symmetry. */
  public static List<Long> boundaries(Width width) {
    long signBit = 1L << (width.bytes() * Byte.SIZE - 1);
    long lowHalf = width.cut(-1) >>> (width.bytes() * Byte.SIZE / 2);
    return Stream.of(
            0L, 1L, lowHalf, lowHalf + 1, signBit - 1, signBit, -1L, 0xa1b2_c3d4_5e6f_7081L)
        .map(width::cut)
        .toList();
  }

  public void set(long value) {
    far.write(offset, Bytes.littleEndian(value, width.bytes()));
  }

  /** For CAS, {@code operand} is compared and its complement is stored. */
  public Command command(Operation operation, long operand) {
    return operation == Operation.CAS
        ? compareAndSwap(operand, ~operand)
        : new Command().atomic(operation, width, remote.at(offset), operand);
  }

  public Command compareAndSwap(long expected, long replacement) {
    return new Command().compareAndSwap(width, remote.at(offset), expected, replacement);
  }

  /** Checks the word and its neighbours. */
  public void assertHolds(long value) {
    queue.sync();
    assertThat(far).changedOnlyTo(offset, Bytes.littleEndian(value, width.bytes()));
  }

  /** Sets the word, runs one atomic on it, and checks what it returned and what it left. */
  public void check(Operation operation, long before, long operand, boolean fetch, Route route) {
    set(before);
    Command command = command(operation, operand);
    Completion completion = queue.run(route, fetch ? command.fetching() : command);
    if (fetch) {
      assertThat(completion).returned(width, before);
    }
    assertHolds(expected(operation, before, operand));
  }

  /**
   * Each operation's meaning, in whole numbers, so that no machine arithmetic is taken on trust.
   */
  private long expected(Operation operation, long before, long operand) {
    BigInteger old = unsigned(before);
    BigInteger given = unsigned(operand);
    BigInteger after =
        switch (operation) {
          case SWAP -> given;
          case ADD -> old.add(given);
          case AND -> old.and(given);
          case OR -> old.or(given);
          case XOR -> old.xor(given);
          case SMIN -> signed(old).min(signed(given));
          case SMAX -> signed(old).max(signed(given));
          case UMIN -> old.min(given);
          case UMAX -> old.max(given);
          case CAS -> old.equals(given) ? given.not() : old;
          default -> throw new IllegalArgumentException(operation + " is not an atomic");
        };
    return after.mod(modulus()).longValue();
  }

  private BigInteger modulus() {
    return BigInteger.TWO.pow(width.bytes() * Byte.SIZE);
  }

  private BigInteger unsigned(long value) {
    return BigInteger.valueOf(value).mod(modulus());
  }

  private BigInteger signed(BigInteger unsigned) {
    return unsigned.shiftLeft(1).compareTo(modulus()) < 0 ? unsigned : unsigned.subtract(modulus());
  }
}
