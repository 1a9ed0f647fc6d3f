package org.zhpetest.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.process.Threads;

class BurstGateTest {
  private static final Duration LIMIT = Duration.ofSeconds(5);

  @Test
  void aSignalWaitsForTheBurst() {
    try (BurstGate gate = new BurstGate()) {
      Thread signal = Threads.daemon("signal", gate::shut);

      boolean waited =
          gate.pass(
              () -> {
                signal.start();
                return Deadline.spinUntil(
                    LIMIT, () -> signal.getState() == Thread.State.TIMED_WAITING);
              });
      Threads.join(signal, LIMIT);

      assertThat(waited).isTrue();
      assertThat(signal.isAlive()).isFalse();
    }
  }
}
