package org.zhpetest.suites.common;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;

/** A word on the far side, among guard bytes, to run atomics on. */
public record AtomicWord(
    FarBuffer far, RemoteRegion remote, CommandQueue queue, Width width, long offset) {
  public static final List<Operation> OPERATIONS =
      Arrays.stream(Operation.values()).filter(Operation::isAtomic).toList();
  public static final int BUFFER_BYTES = 192;

  private static final long GUARD_BYTES = 64;

  /** The word is {@code inLine} bytes into the middle cache line of a new far buffer. */
  public static AtomicWord of(
      Rig rig, Function<Bytes, FarBuffer> farSide, CommandQueue queue, Width width, long inLine) {
    FarBuffer far = farSide.apply(rig.background(BUFFER_BYTES));
    return new AtomicWord(far, rig.sender().importRegion(far), queue, width, GUARD_BYTES + inLine);
  }

  /** The values at which signs flip and carries run out, and one pattern with no symmetry. */
  public static List<Long> boundaries(Width width) {
    long signBit = 1L << (width.bytes() * Byte.SIZE - 1);
    long lowHalf = width.cut(-1) >>> (width.bytes() * Byte.SIZE / 2);
    long pattern = 0xa1b2_c3d4_5e6f_7081L;
    List<Long> values = List.of(0L, 1L, lowHalf, lowHalf + 1, signBit - 1, signBit, -1L, pattern);
    return values.stream().map(width::cut).toList();
  }

  public void set(long value) {
    far.write(offset, Bytes.littleEndian(value, width.bytes()));
  }

  /** For CAS, {@code operand} is compared and its complement is stored. */
  public Command command(Operation operation, long operand) {
    return update(operation, operand).at(remote.at(offset));
  }

  public Command compareAndSwap(long expected, long replacement) {
    return new Command().compareAndSwap(width, remote.at(offset), expected, replacement);
  }

  /** Runs an atomic that must return {@code old}. */
  public void assertFetches(long old, Route route, Command atomic) {
    assertThat(queue.run(route, atomic.fetching())).returned(width, old);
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
    if (fetch) {
      assertFetches(before, route, command);
    } else {
      queue.run(route, command);
    }
    assertHolds(update(operation, operand).applyTo(before));
  }

  private AtomicUpdate update(Operation operation, long operand) {
    return new AtomicUpdate(
        operation, width, operation == Operation.CAS ? ~operand : operand, operand);
  }
}
