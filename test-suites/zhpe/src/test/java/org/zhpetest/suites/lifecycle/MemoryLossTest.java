package org.zhpetest.suites.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;

class MemoryLossTest {
  private static final long RING = 100;
  private static final int ROUNDS = 20;

  private long available = 1_000_000;
  private int rounds;
  private int readings;

  @Test
  void aQuietMachineGivesAVerdict() {
    assertThat(measure(0, ROUNDS, reading -> 0)).contains(new MemoryLoss(0, 0));
    assertThat(new MemoryLoss(0, 0)).matches(MemoryLoss::isNone).matches(loss -> !loss.isLeak());
    assertThat(new MemoryLoss(1, 1)).matches(MemoryLoss::isLeak).matches(loss -> !loss.isNone());
  }

  @Test
  void aLeakThatExhaustsMemoryIsStillMeasured() {
    assertThat(measure(RING, 3, reading -> 0)).contains(new MemoryLoss(1, 1));
  }

  @Test
  void nothingIsMeasuredIfTheFirstRoundIsRefused() {
    assertThat(measure(RING, 0, reading -> 0)).isEmpty();
  }

  @Test
  void aBurstOfFreeingElsewhereHidesNoLeak() {
    MemoryLoss loss =
        measure(RING, ROUNDS, reading -> reading == 7 ? -RING * ROUNDS : 0).orElseThrow();

    assertThat(loss).isEqualTo(new MemoryLoss(0, 1)).matches(each -> !each.isNone());
  }

  @Test
  void steadyGrowthElsewhereIsNoLeak() {
    MemoryLoss loss = measure(0, ROUNDS, reading -> RING).orElseThrow();

    assertThat(loss).isEqualTo(new MemoryLoss(2, 0)).matches(each -> !each.isLeak());
  }

  private Optional<MemoryLoss> measure(long leak, int granted, IntToLongFunction takenElsewhere) {
    return MemoryLoss.measure(
        RING * ROUNDS,
        () -> {
          if (rounds++ >= granted) {
            return OptionalLong.empty();
          }
          available -= leak;
          return OptionalLong.of(RING);
        },
        () -> available -= takenElsewhere.applyAsLong(readings++));
  }
}
