package org.zhpetest.api.raw;

/** The bits of a region's {@code access}, to be or-ed together. */
public final class Access {
  /** A GET may write this memory. */
  public static final long GET = 1;

  /** A PUT may read this memory. */
  public static final long PUT = 1 << 1;

  public static final long GET_REMOTE = 1 << 2;
  public static final long PUT_REMOTE = 1 << 3;

  /** Three bits that are the program's own; the driver ignores them. */
  public static final long USER_FLAGS = 7 << 4;

  /** The region gets its own responder entry. */
  public static final long INDIVIDUAL = 1 << 7;

  /** An import that can be mapped for loads and stores, write-back unless a mode is added. */
  public static final long REQ_CPU = 1 << 27;

  public static final long REQ_CPU_WC = 1 << 28;
  public static final long REQ_CPU_WT = 2 << 28;
  public static final long REQ_CPU_UC = 3 << 28;

  /** A responder entry that pins nothing, for regions without {@link #INDIVIDUAL} to share. */
  public static final long ZMMU_ONLY = 1L << 31;

  public static final long LOCAL = GET | PUT;
  public static final long REMOTE = GET_REMOTE | PUT_REMOTE;

  private Access() {}
}
