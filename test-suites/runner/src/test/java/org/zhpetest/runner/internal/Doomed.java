package org.zhpetest.runner.internal;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.zhpetest.harness.puppet.Puppet;

/** A puppet that is killed, from another thread, a little after a number of calls. */
final class Doomed implements Puppet {
  private final Puppet puppet;
  private final Duration delay;
  private int callsLeft;

  Doomed(Puppet puppet, int calls, Duration delay) {
    this.puppet = puppet;
    this.callsLeft = calls;
    this.delay = delay;
  }

  @Override
  public Answer call(Op op, byte[] data, long... arguments) {
    if (callsLeft-- == 0) {
      new Thread(
              () -> {
                LockSupport.parkNanos(delay.toNanos());
                kill();
              })
          .start();
    }
    return puppet.call(op, data, arguments);
  }

  @Override
  public int kill() {
    return puppet.kill();
  }

  @Override
  public int awaitEnd() {
    return puppet.awaitEnd();
  }

  @Override
  public boolean isGone() {
    return puppet.isGone();
  }

  @Override
  public void close() {
    puppet.close();
  }
}
