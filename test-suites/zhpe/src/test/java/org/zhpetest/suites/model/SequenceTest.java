package org.zhpetest.suites.model;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.ring.Operation;

/** The stored format. */
class SequenceTest {
  @Test
  void formatOneStaysAsItIs() {
    String text =
        """
        format 1
        seed 0xffffffffffffffff
        register id=1 client=b offset=-1 length=64 access=0x8f
        import-uuid client=a of=fam-2
        atomic queue=5 via=batch fence=true times=70 remote=3 at=8 length=4 op=smin operand=0x8000000000000000 miss=0x0 fetch=false
        settle
        """;

    Sequence sequence = Sequence.parse(text.lines().toList());

    assertThat(sequence.seed()).isEqualTo(-1);
    assertThat(sequence.steps())
        .containsExactly(
            new Step.Register(1, UuidOwner.B, -1, 64, 0x8f),
            new Step.ImportUuid(UuidOwner.A, UuidOwner.FAM_2),
            new Step.Atomic(
                new Step.How(5, Step.Via.BATCH, true, 70),
                new Step.Far(3, 8, 4),
                Operation.SMIN,
                Long.MIN_VALUE,
                0,
                false),
            new Step.Settle());
    assertThat(sequence.fileContents()).isEqualTo(text);
  }

  @Test
  void letterCaseSpacingAndBaseDoNotMatter() {
    assertThat(Sequence.parse(List.of("Format\t1", "SEED  64", "Toggle\tInbox=0x10 ")))
        .isEqualTo(Sequence.parse(List.of("format 1", "seed 0x40", "toggle inbox=16")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          format 2                         | line 1: expected 'format 1'
          format 1;# nothing               | it has no steps
          format 1;;jump                   | line 3: unknown step 'jump'
          format 1;toggle                  | line 2: toggle lacks inbox
          format 1;toggle inbox=1 fast=yes | line 2: toggle has no fast
          format 1;toggle inbox=1 inbox=2  | line 2: 'inbox=2' is not a new NAME=VALUE
          format 1;toggle inbox=9999999999 | line 2: inbox must be a number
          format 1;init client=d           | line 2: client must be one of [a, b, c,
          """)
  void whatIsWrongIsNamed(String lines, String message) {
    assertThatThrownBy(() -> Sequence.parse(List.of(lines.split(";", -1))))
        .hasMessageStartingWith(message);
  }
}
