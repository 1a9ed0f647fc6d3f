package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** {@code --fault} reaches a program under {@code sim exec}. */
class FaultOptionTest {
  private static Tool openWith(String fault) {
    return Tool.call(
        "sim",
        "exec",
        "--fault",
        "delay:1ms",
        "--fault",
        fault,
        "--",
        "bash",
        "-c",
        "{ exec 3<>/dev/zhpe; } 2>/dev/null || exit 7");
  }

  @Test
  void onlyTheVanishedNodeRefusesAnOpen() {
    assertThat(openWith("vanish:0xa5001").status()).isEqualTo(7);
    assertThat(openWith("vanish:0xa5002").status()).isZero();
  }

  @Test
  void aWrongFaultIsBadInput() {
    Tool tool = openWith("vanish:9");

    assertThat(tool.status()).isEqualTo(2);
    assertThat(tool.err()).contains("fault 'vanish:9': no component has the GCID 0x9");
  }
}
