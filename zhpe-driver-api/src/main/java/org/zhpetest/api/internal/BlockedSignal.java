package org.zhpetest.api.internal;

/** Keeps a signal pending on the calling thread, where a delivered SIGBUS would end the JVM. */
public final class BlockedSignal implements AutoCloseable {
  private static final int SIG_BLOCK = 0;
  private static final int SIG_SETMASK = 2;
  private static final int SIGSET_WORDS = 16;

  private final long[] signals = new long[SIGSET_WORDS];
  private final long[] previous = new long[SIGSET_WORDS];

  /** Blocks {@code signal}, or nothing if it is 0. */
  public BlockedSignal(int signal) {
    signals[0] = signal == 0 ? 0 : 1L << (signal - 1);
    Libc.C.pthread_sigmask(SIG_BLOCK, signals, previous);
  }

  /** Takes the signal if it is pending. */
  public boolean take() {
    return Libc.C.sigtimedwait(signals, null, new long[2]) > 0;
  }

  @Override
  public void close() {
    while (take()) {
      Thread.onSpinWait();
    }
    Libc.C.pthread_sigmask(SIG_SETMASK, previous, new long[SIGSET_WORDS]);
  }
}
