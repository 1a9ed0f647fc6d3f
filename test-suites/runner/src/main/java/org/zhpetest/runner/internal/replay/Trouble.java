package org.zhpetest.runner.internal.replay;

import java.util.List;
import org.zhpetest.api.internal.target.ExitStatus;

/** Why a case did not pass, or was not kept. */
record Trouble(Kind kind, String message) {
  /** Who is to blame, and whether other cases can still be played. */
  enum Kind {
    /** The driver did wrong. */
    FAILED,
    /** The case could not be set up, which says nothing of the driver. */
    BROKEN,
    /** A call never returned, so the process still holds the device. */
    STUCK
  }

  static int exitStatus(List<Trouble> troubles) {
    if (troubles.isEmpty()) {
      return ExitStatus.PASSED;
    }
    return troubles.stream().allMatch(trouble -> trouble.kind == Kind.BROKEN)
        ? ExitStatus.NO_VERDICT
        : ExitStatus.FAILED;
  }
}
