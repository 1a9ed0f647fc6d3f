package org.zhpetest.api.internal;

/** RLIMIT_MEMLOCK, and CAP_IPC_LOCK, which overrides it. */
public final class LockedMemory {
  private static final int RLIMIT_MEMLOCK = 8;
  private static final int CAP_IPC_LOCK = 1 << 14;
  private static final int CAPABILITY_VERSION_3 = 0x20080522;

  private LockedMemory() {}

  /** How many bytes the calling thread may pin. */
  public static long limit() {
    long soft = limits()[0];
    return soft < 0 || (capabilities()[0] & CAP_IPC_LOCK) != 0 ? Long.MAX_VALUE : soft;
  }

  /** Lowers the soft limit and drops the calling thread's privilege. Returns what undoes both. */
  public static Runnable restrict(long bytes) {
    long[] limits = limits();
    int[] capabilities = capabilities();
    boolean withinHardLimit = Long.compareUnsigned(bytes, limits[1]) <= 0;
    setLimits(new long[] {bytes, withinHardLimit ? limits[1] : bytes});
    int[] reduced = capabilities.clone();
    reduced[0] &= ~CAP_IPC_LOCK;
    setCapabilities(reduced);
    return () -> {
      setCapabilities(capabilities);
      setLimits(limits);
    };
  }

  private static long[] limits() {
    long[] limits = new long[2];
    Libc.check(Libc.C.getrlimit(RLIMIT_MEMLOCK, limits), "getrlimit");
    return limits;
  }

  private static void setLimits(long[] limits) {
    Libc.check(
        Libc.C.setrlimit(RLIMIT_MEMLOCK, limits),
        "limiting locked memory to " + limits[0] + " bytes");
  }

  /** Two sets of effective, permitted and inheritable bits. */
  private static int[] capabilities() {
    int[] data = new int[6];
    Libc.check(Libc.C.capget(new int[] {CAPABILITY_VERSION_3, 0}, data), "capget");
    return data;
  }

  private static void setCapabilities(int[] data) {
    Libc.check(Libc.C.capset(new int[] {CAPABILITY_VERSION_3, 0}, data), "capset");
  }
}
