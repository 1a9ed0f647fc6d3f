package org.zhpetest.suites.common;

import java.math.BigInteger;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;

/**
 * The arithmetic of one atomic.
 *
 * @param compared what a CAS expects to find
 */
public record AtomicUpdate(Operation operation, Width width, long operand, long compared) {
  public Command at(long remoteAddress) {
    return operation == Operation.CAS
        ? new Command().compareAndSwap(width, remoteAddress, compared, operand)
        : new Command().atomic(operation, width, remoteAddress, operand);
  }

  /** Each operation's meaning, in whole numbers, so as to take no machine arithmetic on trust. */
  public long applyTo(long before) {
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
          case CAS -> old.equals(unsigned(compared)) ? given : old;
          default -> throw new IllegalArgumentException(operation + " is not an atomic");
        };
    return after.mod(modulus()).longValue();
  }

  /** Whether the word ends up the same in either order. */
  public boolean commutesWith(AtomicUpdate other) {
    boolean overwrites = operation == Operation.SWAP || operation == Operation.CAS;
    return equals(other) || (operation == other.operation && width == other.width && !overwrites);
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
