package org.zhpetest.suites.internal;

/** The dimensions that all bridges share, from zhpe_uapi.h. */
public final class Hardware {
  public static final int SLICES = 4;
  public static final int QUEUES_PER_SLICE = 256;
  public static final int VECTORS_PER_SLICE = 32;
  public static final int ENTRY_BYTES = 64;

  private Hardware() {}
}
