package org.zhpetest.suites.common;

import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;

/**
 * The arithmetic of one atomic.
 *
 * @param compared what a CAS expects to find
 */
public record AtomicUpdate(Operation operation, Width width, long operand, long compared) {
  public long applyTo(long old) {
    long value = width.cut(operand);
    return width.cut(
        switch (operation) {
          case SWAP -> value;
          case ADD -> old + value;
          case AND -> old & value;
          case OR -> old | value;
          case XOR -> old ^ value;
          case SMIN -> Math.min(signed(old), signed(value));
          case SMAX -> Math.max(signed(old), signed(value));
          case UMIN -> Long.compareUnsigned(old, value) < 0 ? old : value;
          case UMAX -> Long.compareUnsigned(old, value) > 0 ? old : value;
          case CAS -> old == width.cut(compared) ? value : old;
          default -> throw new IllegalStateException(operation + " is no atomic");
        });
  }

  /** Whether the word ends up the same in either order. */
  public boolean commutesWith(AtomicUpdate other) {
    return equals(other)
        || (operation == other.operation
            && width == other.width
            && operation != Operation.SWAP
            && operation != Operation.CAS);
  }

  private long signed(long value) {
    return width == Width.BITS_32 ? (int) value : value;
  }
}
