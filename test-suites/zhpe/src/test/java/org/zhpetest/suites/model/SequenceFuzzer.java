package org.zhpetest.suites.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

/** A saved sequence is refused with its line, or is saved as text that reads back. */
public final class SequenceFuzzer {
  private SequenceFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Sequence sequence;
    try {
      sequence = Sequence.parse(new String(input, UTF_8).lines().toList());
    } catch (IllegalArgumentException refused) {
      assertThat(refused.getMessage()).matches("(?s)line \\d+: .*|it has no steps");
      return;
    }
    assertThat(Sequence.parse(sequence.fileContents().lines().toList())).isEqualTo(sequence);
  }
}
