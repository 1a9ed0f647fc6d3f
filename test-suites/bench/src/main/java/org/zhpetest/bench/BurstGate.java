package org.zhpetest.bench;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.zhpetest.core.process.OnSignal;

/** Lets a signal end this JVM only between bursts, so that it leaves no command in flight. */
final class BurstGate implements AutoCloseable {
  static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

  private final Lock busy = new ReentrantLock(true);
  private final OnSignal onSignal = new OnSignal(this::shut);

  <T> T pass(Supplier<T> burst) {
    busy.lock();
    try {
      return burst.get();
    } finally {
      busy.unlock();
    }
  }

  /** Waits for the burst that is running. No other starts, since the JVM is ending. */
  void shut() {
    try {
      boolean unused = busy.tryLock(LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    onSignal.close();
  }
}
