package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.harness.Bytes;

/** The comparisons of what happened with what was expected. */
public final class Checks {
  private Checks() {}

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static void check(boolean holds, String format, Object... arguments) {
    if (!holds) {
      throw new AssertionError(String.format(format, arguments));
    }
  }

  /** Makes a call that must fail. */
  public static void checkRefused(Errno expected, String call, Runnable attempt) {
    Errno actual = Errno.OK;
    try {
      attempt.run();
    } catch (ErrnoException e) {
      actual = e.errno();
    }
    check(expected.equals(actual), "Expected %s but got %s from %s", expected, actual, call);
  }

  public static void checkBytes(byte[] expected, byte[] actual, Object what) {
    if (!Arrays.equals(expected, actual)) {
      try {
        assertThat(Bytes.of(actual)).hasSameBytesAs(Bytes.of(expected));
      } catch (AssertionError difference) {
        throw new AssertionError("In " + what + ": " + difference.getMessage(), difference);
      }
    }
  }

  public static byte[] noise(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }
}
