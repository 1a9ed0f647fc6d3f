package org.zhpetest.suites.internal;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.zhpetest.harness.Rig;

/** A system call made by a second thread of the test's process. */
public final class OtherThread<T> {
  /** Long enough, as a rule, for the thread to have gone to sleep in the driver. */
  private static final long SETTLING_MILLIS = 50;

  private final String what;
  private final FutureTask<T> task;
  private final Thread thread;

  public OtherThread(String what, Callable<T> call) {
    this.what = what;
    this.task = new FutureTask<>(call);
    thread = new Thread(task, "zhpe-test " + what);
    // A faulty driver may never let it go.
    thread.setDaemon(true);
    thread.start();
  }

  public void assertWaiting(Rig rig) throws InterruptedException {
    Thread.sleep(SETTLING_MILLIS);
    if (task.isDone()) {
      throw new AssertionError("Expected " + what + " to wait but it returned " + result(rig));
    }
  }

  public boolean isDone() {
    return task.isDone();
  }

  /** For a call that may take longer than {@link Rig#timeout}. */
  public boolean endsWithin(Duration time) throws InterruptedException {
    thread.join(time.toMillis());
    return isDone();
  }

  /** What the call returned; what it threw is thrown here. */
  public T result(Rig rig) {
    try {
      return task.get(rig.timeout().toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw rig.timedOut(what + " did not return", "on its own thread");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
