package org.zhpetest.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.Device;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.sim.Simulator;

class QueuePumpTest {
  private static final int RING = 64;
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Each step is what a pump took, and what was outstanding after it. */
  @ParameterizedTest
  @CsvSource({
    "8, 0, 18, 0/8 4/8 4/8 4/6 6/0",
    "8, 2, 12, 0/2 0/4 0/6 0/8 2/8 2/8 8/0",
    "1, 0, 2, 0/1 1/1 1/0",
    "8, 0, 3, 0/3 3/0"
  })
  void theQueueIsRefilledBeforeEveryCompletionIsTaken(
      int depth, int window, int commands, String steps) {
    try (Simulator simulator = Simulator.start(Map.of("unkind", "0"), 1);
        Device device = Device.open(simulator.newProcess(0))) {
      XdmQueue queue = device.xdmQueue(RING);
      Workload workload = new Workload("nop", 0, depth, 1, 1, "ring", false, window, RING, null);
      QueuePump pump = new QueuePump(workload, queue, () -> new Command().nop(), new Histogram(3));
      pump.prepare(commands);

      List<String> seen = new ArrayList<>();
      for (int done = 0; done < commands && seen.size() <= commands; ) {
        int taken = pump.pump();
        done += taken;
        seen.add(taken + "/" + queue.outstanding());
        awaitCompletions(queue, done + queue.outstanding());
      }

      assertThat(String.join(" ", seen)).isEqualTo(steps);
    }
  }

  /** Takes none of them, so that the next pump finds them all waiting. */
  private static void awaitCompletions(XdmQueue queue, int count) {
    assertThat(
            Deadline.spinUntil(
                TIMEOUT, () -> Hw.Xdm.COMPLETION_TAIL.read(queue.registers()) == count))
        .as("%d commands completed", count)
        .isTrue();
    // The tail moves before the entries are written, and a stop waits for those.
    assertThat(queue.stop(TIMEOUT)).isTrue();
    queue.start();
  }
}
