package org.zhpetest.api.internal;

/** Which {@link UserSpace} a thread is in. The threads that it starts are in the same one. */
public final class CurrentUserSpace {
  private static final ThreadLocal<UserSpace> CURRENT =
      new InheritableThreadLocal<>() {
        @Override
        protected UserSpace initialValue() {
          return JvmUserSpace.INSTANCE;
        }
      };

  /** Puts its thread back where it was. */
  public interface Visit extends AutoCloseable {
    @Override
    void close();
  }

  private CurrentUserSpace() {}

  public static UserSpace get() {
    return CURRENT.get();
  }

  public static Visit enter(UserSpace space) {
    UserSpace before = CURRENT.get();
    CURRENT.set(space);
    return () -> CURRENT.set(before);
  }
}
