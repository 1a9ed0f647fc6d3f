package org.zhpetest.suites.model;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.harness.Bytes;

/** The comparisons of what happened with what the reference model expects. */
final class Checks {
  private Checks() {}

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  static void check(boolean holds, String format, Object... arguments) {
    if (!holds) {
      throw new AssertionError(String.format(format, arguments));
    }
  }

  static void checkStatus(Errno expected, Errno actual, Object call) {
    check(expected.equals(actual), "Expected %s but got %s from %s", expected, actual, call);
  }

  /** Makes a call that must fail, and closes what it gives if it does not. */
  static void checkRefused(Errno expected, String call, Callable<AutoCloseable> attempt) {
    try {
      attempt.call().close();
    } catch (ErrnoException e) {
      checkStatus(expected, e.errno(), call);
      return;
    } catch (Exception e) {
      throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    }
    checkStatus(expected, Errno.OK, call);
  }

  static void checkBytes(byte[] expected, byte[] actual, Object what) {
    if (!Arrays.equals(expected, actual)) {
      try {
        assertThat(Bytes.of(actual)).hasSameBytesAs(Bytes.of(expected));
      } catch (AssertionError difference) {
        throw new AssertionError("In " + what + ": " + difference.getMessage(), difference);
      }
    }
  }

  static byte[] noise(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }
}
