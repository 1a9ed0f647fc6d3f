package org.zhpetest.runner.internal.replay;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs work on a thread of its own, and gives up on it when it stops making progress. */
final class Watchdog {
  private static final long CHECK_MILLIS = 100;

  private final Duration patience;
  private volatile long lastProgress = System.nanoTime();
  private volatile String activity = "";

  /** The thread has been abandoned, with whatever it holds of the driver. */
  static final class Stuck extends RuntimeException {
    private Stuck(String message) {
      super(message);
    }
  }

  Watchdog(Duration patience) {
    this.patience = patience;
  }

  /** Called by the work before each thing that might not return. */
  void starting(String next) {
    activity = next;
    lastProgress = System.nanoTime();
  }

  String activity() {
    return activity;
  }

  <T> T run(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "zhpe-case");
    thread.setDaemon(true);
    thread.start();
    while (true) {
      try {
        return task.get(CHECK_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillRunning) {
        if (System.nanoTime() - lastProgress > patience.toNanos()) {
          throw new Stuck(activity + ": still not done after " + patience.toSeconds() + " s");
        }
      } catch (ExecutionException e) {
        throw e.getCause() instanceof RuntimeException failure
            ? failure
            : new IllegalStateException(e.getCause());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException(e);
      }
    }
  }
}
