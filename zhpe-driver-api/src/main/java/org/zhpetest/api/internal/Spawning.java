package org.zhpetest.api.internal;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Until it has called exec, a new process holds a copy of every descriptor of this JVM, so closing
 * one meanwhile does not hang up its other end.
 */
public final class Spawning {
  /** How long another thread's start may hold this one up. */
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Lock STARTING = new ReentrantLock(true);
  private static volatile List<String> latest = List.of();

  /** A process is taking too long to start, as on a file system that does not answer. */
  public static final class Stuck extends IllegalStateException {
    public Stuck(List<String> command, Duration waited) {
      super("gave up after " + waited.toMillis() + " ms of waiting for " + command + " to start");
    }
  }

  private Spawning() {}

  public static Process start(ProcessBuilder builder) throws IOException {
    return start(builder, PATIENCE);
  }

  static Process start(ProcessBuilder builder, Duration patience) throws IOException {
    try {
      lock(patience);
    } catch (Stuck other) {
      throw new IOException(other.getMessage(), other);
    }
    try {
      latest = List.copyOf(builder.command());
      return builder.start();
    } finally {
      STARTING.unlock();
    }
  }

  /**
   * Returns once no process of {@link #start} holds a descriptor that was closed before.
   *
   * @throws Stuck if that takes longer than {@link #PATIENCE}
   */
  public static void awaitExec() {
    awaitExec(PATIENCE);
  }

  static void awaitExec(Duration patience) {
    lock(patience);
    STARTING.unlock();
  }

  /** An interrupt is kept for later, since a thread that is cleaning up needs the lock too. */
  private static void lock(Duration patience) {
    Deadline deadline = Deadline.after(patience);
    boolean interrupted = false;
    try {
      while (true) {
        try {
          if (STARTING.tryLock(deadline.remainingNanos(), TimeUnit.NANOSECONDS)) {
            return;
          }
          throw new Stuck(latest, patience);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
