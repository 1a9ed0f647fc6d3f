package org.zhpetest.api;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/** The open handles of one device. */
final class Handles {
  private static final int FIRST_SWEEP = 64;

  private record Entry(Runnable close, BooleanSupplier isClosed) {}

  private final Deque<Entry> entries = new ArrayDeque<>();
  private int sweepAt = FIRST_SWEEP;
  private volatile boolean closed;

  <H extends Handle> H add(H handle) {
    add(handle::close, handle::isClosed);
    return handle;
  }

  synchronized void add(Runnable close, BooleanSupplier isClosed) {
    if (entries.size() >= sweepAt) {
      entries.removeIf(entry -> entry.isClosed.getAsBoolean());
      sweepAt = FIRST_SWEEP + 2 * entries.size();
    }
    entries.push(new Entry(close, isClosed));
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the device is closed");
    }
  }

  synchronized void closeAll() {
    RuntimeException failure = null;
    while (!entries.isEmpty()) {
      try {
        entries.pop().close.run();
      } catch (RuntimeException e) {
        if (failure == null) {
          failure = e;
        } else {
          failure.addSuppressed(e);
        }
      }
    }
    closed = true;
    if (failure != null) {
      throw failure;
    }
  }
}
