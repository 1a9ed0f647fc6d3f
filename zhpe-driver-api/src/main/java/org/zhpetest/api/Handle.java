package org.zhpetest.api;

import java.util.concurrent.atomic.AtomicBoolean;

/** Something that the driver gave out and must get back, once. */
abstract class Handle {
  private final AtomicBoolean closed = new AtomicBoolean();

  abstract void free();

  final boolean isClosed() {
    return closed.get();
  }

  final void checkOpen() {
    if (isClosed()) {
      throw new IllegalStateException(this + " is closed");
    }
  }

  final void freeOnce() {
    if (closed.compareAndSet(false, true)) {
      free();
    }
  }
}
