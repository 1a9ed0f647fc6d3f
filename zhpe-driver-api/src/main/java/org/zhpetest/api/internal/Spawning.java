package org.zhpetest.api.internal;

import java.io.IOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Until it has called exec, a new process holds a copy of every descriptor of this JVM, so closing
 * one meanwhile does not hang up its other end.
 */
public final class Spawning {
  private static final Lock STARTING = new ReentrantLock(true);

  private Spawning() {}

  public static Process start(ProcessBuilder builder) throws IOException {
    STARTING.lock();
    try {
      return builder.start();
    } finally {
      STARTING.unlock();
    }
  }

  /** Returns once no process of {@link #start} holds a descriptor that was closed before. */
  @SuppressWarnings("LockNotBeforeTry") // Getting the lock is all that it does.
  public static void awaitExec() {
    STARTING.lock();
    STARTING.unlock();
  }
}
