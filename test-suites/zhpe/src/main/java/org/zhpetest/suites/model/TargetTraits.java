package org.zhpetest.suites.model;

import java.time.Duration;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;

/**
 * What the steps must know of the target.
 *
 * @param timeout how long to wait for a completion, a message or an interrupt
 */
record TargetTraits(
    Rig rig,
    Duration timeout,
    boolean iommu,
    boolean rkeys,
    boolean loadStore,
    boolean haltsOnError) {
  TargetTraits(Rig rig, Duration timeout) {
    this(
        rig,
        timeout,
        rig.has(Need.IOMMU),
        rig.has(Need.RKEYS),
        rig.has(Need.LOAD_STORE),
        !rig.has(Need.QUEUES_SURVIVE_ERRORS));
  }
}
