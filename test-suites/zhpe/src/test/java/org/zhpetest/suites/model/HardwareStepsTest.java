package org.zhpetest.suites.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HardwareStepsTest {
  private static final String BAD =
      "malformed queue=1 via=ring fence=false times=1 remote=2 at=0 length=8 fault=";

  private static Step step(String line) {
    return Sequence.parse(List.of("format 1", line)).steps().get(0);
  }

  @ParameterizedTest
  @CsvSource({
    "end client=b by=kill busy=, 63, 0",
    "free-queue client=a queue=1 busy=, 4, 0",
    "import-region id=1 client=a region=2 access=, 0x3800000c, 0x800000c",
    BAD + ", put-source, opcode",
    BAD + ", get-target, opcode",
    BAD + ", atomic-size, atomic-size"
  })
  void whatMayWedgeABridgeIsTakenOut(String start, String drawn, String played) {
    assertThat(HardwareSteps.harmless(step(start + drawn))).isEqualTo(step(start + played));
  }
}
