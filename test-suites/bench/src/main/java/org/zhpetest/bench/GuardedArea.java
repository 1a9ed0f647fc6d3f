package org.zhpetest.bench;

import org.zhpetest.harness.ByteSources;
import org.zhpetest.harness.Bytes;

/** The bytes that a command writes, and some after them that it must leave alone. */
record GuardedArea(Area area, long bytes, long seed) {
  static final int GUARD_BYTES = 64;

  /** No byte of it equals one of a payload, whose parity is even. */
  private Bytes background() {
    return new ByteSources.Noise(~seed, bytes + GUARD_BYTES, true);
  }

  void reset() {
    area.fill(background());
  }

  void verify(Bytes expected) {
    Verifier.same(
        "The destination has the wrong data", area.contents().range(0, bytes), expected, 0);
    Verifier.same(
        "Bytes after the destination have changed",
        area.contents().range(bytes, GUARD_BYTES),
        background().range(bytes, GUARD_BYTES),
        bytes);
  }
}
