package org.zhpetest.bench;

/** A workload cannot run on this machine, which is no fault of the driver's. */
final class UnmetNeed extends RuntimeException {
  UnmetNeed(String need) {
    super("needs " + need);
  }
}
