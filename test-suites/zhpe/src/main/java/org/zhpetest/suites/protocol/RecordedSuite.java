package org.zhpetest.suites.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.harness.Recordings;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;

/** Replays what HPE's driver answered. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class RecordedSuite {
  static final List<String> TOPICS =
      List.of(
          "imports",
          "init",
          "memlock",
          "mmap",
          "overlap",
          "poll-devices",
          "random",
          "rdm-queues",
          "registration",
          "transport",
          "uuids",
          "xdm-queues");

  @ZhpeTest(
      id = "recorded",
      rule =
          "Every request, mapping and open of a recording gets the answer that HPE's driver gave.",
      recorded = "each topic's file")
  void replay(@Sweep(from = "TOPICS") String topic, Rig rig) {
    assertThat(Recordings.replay(topic, rig)).as("cases that were answered otherwise").isEmpty();
  }
}
