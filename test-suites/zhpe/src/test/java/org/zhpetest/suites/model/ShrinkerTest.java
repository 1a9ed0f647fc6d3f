package org.zhpetest.suites.model;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** The shrinker, on failures that are only conditions on the steps. */
class ShrinkerTest {
  private static Step nop(int queue, int times) {
    return new Step.Nop(new Step.How(queue, Step.Via.BUFFER, true, times));
  }

  private static List<Step> shrink(List<Step> steps, Predicate<List<Step>> fails) {
    return new Shrinker(steps, candidate -> Optional.of(candidate).filter(fails)).shrink();
  }

  @Property(tries = 50, seed = "1")
  void onlyTheStepsThatMatterAreLeft(
      @ForAll @Size(min = 1, max = 6) Set<@IntRange(max = 199) Integer> culprits) {
    List<Step> steps = IntStream.range(0, 200).<Step>mapToObj(Step.Toggle::new).toList();
    List<Step> needed = culprits.stream().sorted().map(steps::get).toList();

    assertThat(shrink(steps, candidate -> candidate.containsAll(needed))).isEqualTo(needed);
  }

  @Test
  void aHundredCommandsBecomeOnePlainStep() {
    List<Step> shrunk =
        shrink(
            Collections.nCopies(100, nop(7, 1)),
            steps -> steps.stream().mapToInt(step -> ((Step.Nop) step).how().times()).sum() >= 100);

    assertThat(shrunk).containsExactly(new Step.Nop(new Step.How(7, Step.Via.RING, false, 128)));
  }

  @Test
  void childrenGoWhereOneProcessWillDo() {
    List<Step> steps =
        List.of(new Step.Init(UuidOwner.B), new Step.ImportUuid(UuidOwner.C, UuidOwner.B));

    assertThat(shrink(steps, candidate -> candidate.size() == 2))
        .containsExactly(new Step.Init(UuidOwner.A), new Step.ImportUuid(UuidOwner.A, UuidOwner.A));
  }
}
