package org.zhpetest.bench;

import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Bytes;

/** An atomic that returns the old value, on a word of its queue's own. */
final class RepeatedAtomic implements RepeatedCommand {
  // In both widths the signed order of these two is the opposite of the unsigned one.
  private static final long NEGATIVE = 0x8765_4321_f234_5678L;
  private static final long POSITIVE = 0x1357_9bdf_2468_ace1L;

  private final Operation operation;
  private final Width width;
  private final Area.Guarded word;
  final long initial;
  final long operand;

  RepeatedAtomic(Workload workload, Area.Guarded word) {
    this.word = word;
    operation = workload.operation();
    width = workload.bytes() == Integer.BYTES ? Width.BITS_32 : Width.BITS_64;
    // So that the first command always changes the word.
    boolean negativeWins = operation == Operation.SMIN || operation == Operation.UMAX;
    initial = negativeWins ? POSITIVE : NEGATIVE;
    operand = negativeWins ? NEGATIVE : POSITIVE;
  }

  @Override
  public Command prepare() {
    reset();
    long address = word.area().address();
    return (operation == Operation.CAS
            ? new Command().compareAndSwap(width, address, initial, operand)
            : new Command().atomic(operation, width, address, operand))
        .fetching();
  }

  @Override
  public void verify(long commands, Completion last) {
    verify(commands, last.value(width));
  }

  /** {@code fetched} is what the last of them returned. */
  void verify(long commands, long fetched) {
    word.verify(Bytes.littleEndian(after(commands), width.bytes()));
    // Commands may complete in any order, so the last need not have been the last to act.
    for (long before = commands - 1; before >= 0; before--) {
      if (fetched == after(before)) {
        return;
      }
    }
    String why =
        "The last of %s atomics returned %#x, which the word never held before one; it began as"
            + " %#x";
    throw new AssertionError(why.formatted(commands, fetched, after(0)));
  }

  void reset() {
    word.reset();
    word.area().fill(Bytes.littleEndian(initial, width.bytes()));
  }

  private long after(long commands) {
    return width.cut(
        commands == 0
            ? initial
            : switch (operation) {
              case ADD -> initial + commands * operand;
              case XOR -> commands % 2 == 0 ? initial : initial ^ operand;
              case AND -> initial & operand;
              case OR -> initial | operand;
              default -> operand;
            });
  }
}
