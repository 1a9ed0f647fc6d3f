package org.zhpetest.api.internal.target;

/** The exit statuses of every command. */
public final class ExitStatus {
  public static final int PASSED = 0;
  public static final int FAILED = 1;
  public static final int BAD_INPUT = 2;

  /** Nothing could be judged; {@code git bisect run} skips a commit on this status. */
  public static final int NO_VERDICT = 125;

  private ExitStatus() {}
}
