package org.zhpetest.suites.model;

/**
 * A step cannot be played now: what it names is missing, its outcome is not known, or it would meet
 * a known defect of HPE's driver.
 */
final class Unplayable extends RuntimeException {
  private static final long serialVersionUID = 1;

  Unplayable(String need) {
    super(need, null, false, false);
  }

  static void require(boolean met, String need) {
    if (!met) {
      throw new Unplayable(need);
    }
  }
}
