package org.zhpetest.suites.model;

import static org.zhpetest.suites.model.ClientProcess.PAGE;
import static org.zhpetest.suites.model.Unplayable.require;

import java.util.List;
import java.util.SplittableRandom;

/** Random choices that favour the edges. */
final class Dice {
  private static final long[] EDGES = {
    0, 1, -1, (1L << 31) - 1, 1L << 31, (1L << 32) - 1, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE
  };

  private final SplittableRandom random;
  private int lastId;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  int newId() {
    return ++lastId;
  }

  boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  int oneOf(int... values) {
    return values[below(values.length)];
  }

  long bitsOf(long... values) {
    return values[below(values.length)];
  }

  <T> T pick(List<T> values) {
    require(!values.isEmpty(), "something to choose from");
    return values.get(below(values.size()));
  }

  <T extends Enum<T>> T pick(Class<T> type) {
    return pick(List.of(type.getEnumConstants()));
  }

  /** From 1 to {@code most}: of any magnitude, and often at or beside a power of two. */
  int size(int most) {
    int power = 1 << below(Integer.SIZE - Integer.numberOfLeadingZeros(most));
    int size = oneOf(power, power + oneOf(-1, 1), power + below(power), 1 + below(most), most);
    return Math.max(1, Math.min(most, size));
  }

  /** From 0 to {@code most}. */
  int offset(int most) {
    int any = below(most + 1);
    return oneOf(0, most, any, any, any & -8, any & -64, Math.max(0, (any & -PAGE) - below(16)));
  }

  long operand() {
    return oneIn(2) ? random.nextLong() : bitsOf(EDGES);
  }

  long data() {
    return below(1 << 16);
  }
}
