package org.zhpetest.suites.common;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import org.zhpetest.harness.Buffer;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;

/** What a copy's two buffers start with, and what they must hold after it, on any transport. */
public record GuardedCopy(Bytes payload, long from, Bytes background, long to, long size) {
  /** A multiple of a cache line, so that the offsets alone decide the alignment. */
  static final long GUARD_BYTES = 128;

  public static GuardedCopy of(Rig rig, long size, long sourceOffset, long targetOffset) {
    long from = GUARD_BYTES + sourceOffset;
    long to = GUARD_BYTES + targetOffset;
    Bytes payload = rig.payload(from + size + GUARD_BYTES);
    return new GuardedCopy(payload, from, rig.background(to + size + GUARD_BYTES), to, size);
  }

  /** Checks the target, its guards and the source. */
  public void assertDone(Buffer source, Buffer target) {
    assertThat(target).changedOnlyTo(to, payload.range(from, size));
    assertThat(source).isUnchanged();
  }
}
