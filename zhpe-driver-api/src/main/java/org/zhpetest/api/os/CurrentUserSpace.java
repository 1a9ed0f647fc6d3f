package org.zhpetest.api.os;

import java.util.function.Supplier;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Which {@link UserSpace} a thread is in. */
@API(status = API.Status.INTERNAL)
public final class CurrentUserSpace {
  private static final ThreadLocal<@Nullable Scope> OF_THREAD = new InheritableThreadLocal<>();

  private static volatile Supplier<UserSpace> ofOtherThreads = () -> JvmUserSpace.INSTANCE;

  /** A thread's time in a user space. The threads that it starts meanwhile are in it too. */
  public static final class Scope implements AutoCloseable {
    private final UserSpace space;
    private final @Nullable Scope before = OF_THREAD.get();
    private volatile boolean over;

    private Scope(UserSpace space) {
      this.space = space;
    }

    @Override
    public void close() {
      over = true;
      OF_THREAD.set(before);
    }
  }

  private CurrentUserSpace() {}

  public static UserSpace get() {
    Scope scope = OF_THREAD.get();
    return scope == null || scope.over ? ofOtherThreads.get() : scope.space;
  }

  /** The same thread must close the result. */
  public static Scope enter(UserSpace space) {
    Scope scope = new Scope(space);
    OF_THREAD.set(scope);
    return scope;
  }

  /** Sets the user space of threads that have entered none, such as a pool's; returns the undo. */
  public static Runnable setDefault(Supplier<UserSpace> space) {
    Supplier<UserSpace> before = ofOtherThreads;
    ofOtherThreads = space;
    return () -> ofOtherThreads = before;
  }
}
