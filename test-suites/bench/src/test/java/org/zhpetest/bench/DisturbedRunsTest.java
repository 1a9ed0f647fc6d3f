package org.zhpetest.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A benchmark that may become a baseline, on a machine whose cores move apart. */
class DisturbedRunsTest {
  private static final Workload NOP = new Workload("nop", 0, 1, 1, 1, "ring", false, 0, 1024, null);

  /** Each run has the next of some round trips, and the last one stays. */
  private static final class MovingCores extends BenchSite {
    private final Deque<String> roundTrips;

    MovingCores(String roundTrips) {
      this.roundTrips = new ArrayDeque<>(List.of(roundTrips.split(" ")));
    }

    @Override
    String name() {
      return "sim";
    }

    @Override
    String description() {
      return "made-up runs";
    }

    @Override
    Optional<ForkedRun> start(BenchPlan plan, Consumer<RunEvent> listener) {
      long nanos = Long.parseLong(roundTrips.size() > 1 ? roundTrips.pop() : roundTrips.peek());
      listener.accept(new Conditions(true, Map.of(), Map.of()));
      listener.accept(Measurement.of(100, 1, nanos, List.of(), Measurement.newHistogram()));
      listener.accept(new RunEvent.Ended());
      return Optional.empty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "80 90 80 90 80 85, 60, 80 90 80 90 80, false",
    "80 90 350 90 80 340 330 85, 60, 80 90 350 90 80 85, false",
    "80 90 350 90 80 85, 0, 80 90 350 90 80, false",
    "80 90 80 90 350, 60, 80 90 80 90 350, true",
    "80 350 350 350 350 85, 60, 80 350 350 350 350 85 85 85 85, false",
    "0, 60, 0 0 0 0 0, false"
  })
  void runsAreAddedUntilFiveAreAlikeAndNoDisturbedOneIs(
      String roundTrips, int recheck, String kept, boolean warns) {
    BenchPlan plan =
        new BenchPlan(
            "sim", null, Map.of(), Map.of(), null, List.of(NOP), null, List.of(), 1, null);
    List<String> notes = new ArrayList<>();

    Report report =
        new Benchmark(
                plan,
                new MovingCores(roundTrips),
                5,
                Duration.ofSeconds(recheck),
                Duration.ofMinutes(1),
                notes::add)
            .run(Optional.empty());

    assertThat(report.results().get(0).figures().runs())
        .map(run -> Long.toString(run.roundTripNanos()))
        .containsExactly(kept.split(" "));
    assertThat(notes.stream().anyMatch(note -> note.contains("did not calm down")))
        .isEqualTo(warns);
  }
}
