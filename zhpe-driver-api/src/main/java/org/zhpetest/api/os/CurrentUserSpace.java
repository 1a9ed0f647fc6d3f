package org.zhpetest.api.os;

import java.util.function.Supplier;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Which {@link UserSpace} a thread is in. */
@API(status = API.Status.INTERNAL)
public final class CurrentUserSpace {
  private static final ThreadLocal<@Nullable Visit> OF_THREAD = new InheritableThreadLocal<>();

  private static volatile Supplier<UserSpace> ofOtherThreads = () -> JvmUserSpace.INSTANCE;

  /** A stay in one, which the threads that are started during it share until it ends. */
  public static final class Visit implements AutoCloseable {
    private final UserSpace space;
    private final @Nullable Visit before = OF_THREAD.get();
    private volatile boolean over;

    private Visit(UserSpace space) {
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
    Visit visit = OF_THREAD.get();
    return visit == null || visit.over ? ofOtherThreads.get() : visit.space;
  }

  /** The same thread must close the result. */
  public static Visit enter(UserSpace space) {
    Visit visit = new Visit(space);
    OF_THREAD.set(visit);
    return visit;
  }

  /**
   * Says where the threads are that are on no visit, such as a pool's. Returns what undoes that.
   */
  public static Runnable setDefault(Supplier<UserSpace> space) {
    Supplier<UserSpace> before = ofOtherThreads;
    ofOtherThreads = space;
    return () -> ofOtherThreads = before;
  }
}
