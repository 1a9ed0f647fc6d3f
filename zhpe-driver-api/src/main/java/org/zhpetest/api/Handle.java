package org.zhpetest.api;

import java.util.concurrent.atomic.AtomicBoolean;

/** Something that the driver gave out and must get back, once. */
abstract class Handle {
  private final AtomicBoolean closed = new AtomicBoolean();

  public abstract void close();

  final boolean isClosed() {
    return closed.get();
  }

  final void checkOpen() {
    if (isClosed()) {
      throw new IllegalStateException(this + " is closed");
    }
  }

  /** True only for the first caller, who must then give the handle back. */
  final boolean markClosed() {
    return closed.compareAndSet(false, true);
  }
}
