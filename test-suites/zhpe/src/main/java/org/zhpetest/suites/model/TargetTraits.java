package org.zhpetest.suites.model;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;

/**
 * What steps must know of the target.
 *
 * @param patience how long to wait for a completion, a message or an interrupt
 */
record TargetTraits(
    Rig rig,
    Duration patience,
    boolean iommu,
    boolean rkeys,
    boolean loadStore,
    boolean haltsOnError) {
  TargetTraits(Rig rig, Duration patience) {
    this(
        rig,
        patience,
        rig.has(Need.IOMMU),
        rig.has(Need.RKEYS),
        rig.has(Need.LOAD_STORE),
        !rig.has(Need.QUEUES_SURVIVE_ERRORS));
  }

  void await(BooleanSupplier condition, String whatDidNotHappen, String details) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      // Looks once more: this thread may have been off the CPU for the whole time.
      if (System.nanoTime() - start > patience.toNanos() && !condition.getAsBoolean()) {
        throw rig.timedOut(whatDidNotHappen, details);
      }
      LockSupport.parkNanos(20_000);
    }
  }
}
