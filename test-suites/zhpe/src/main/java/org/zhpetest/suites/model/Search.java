package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.zhpetest.harness.Experiments;

/** Plays sequences as experiments, and turns the first that fails into a short report. */
final class Search {
  /** A race may need several plays to show again. */
  static final int PLAYS = 20;

  private static final Duration SHRINKING_TIME = Duration.ofSeconds(60);
  private static final Duration FIRST_PATIENCE = Duration.ofMillis(50);

  /** A longer result may be a race's, so shrinking goes on with more plays of each try. */
  private static final int FEW_STEPS = 8;

  private static final int STEPS_SHOWN = 30;

  /** A sequence up to the step at which it failed. */
  private record Found(Sequence sequence, Experiments.Failure failure) {}

  private final Experiments experiments;
  private final Duration timeout;
  private boolean mayRepeat = true;

  Search(Experiments experiments, Duration timeout) {
    this.experiments = experiments;
    this.timeout = timeout;
  }

  /** Draws and plays this many steps. */
  void explore(Mix mix, long seed, int length) {
    Optional<Found> found =
        experiment(
            seed,
            timeout,
            (stage, played) -> {
              Generator generator = new Generator(stage, mix, seed);
              while (played.size() < length) {
                playIfPossible(stage, generator::next, played);
              }
            });
    if (found.isPresent()) {
      experiments.save(found.get().sequence.fileContents());
      throw report(shrink(found.get()), ", shrunk from " + found.get().sequence.steps().size());
    }
  }

  /** Plays a saved sequence. To leave out a step of it would be to pass without having tried. */
  void replay(Sequence sequence, int plays) {
    for (int play = 0; play < plays; play++) {
      Optional<Found> found =
          experiment(
              sequence.seed() + play,
              timeout,
              (stage, played) -> {
                for (Step step : sequence.steps()) {
                  played.add(step);
                  try {
                    step.playOn(stage);
                  } catch (Unplayable e) {
                    stage
                        .setting
                        .rig()
                        .require(
                            false,
                            e.getMessage()
                                + ", for step "
                                + played.size()
                                + ": "
                                + StepText.of(step));
                  }
                }
              });
      if (found.isPresent()) {
        throw report(found.get(), ", in play " + (play + 1));
      }
    }
  }

  private static void playIfPossible(Player stage, Supplier<Step> next, List<Step> played) {
    int before = played.size();
    try {
      played.add(next.get());
      played.get(before).playOn(stage);
    } catch (Unplayable leftOut) {
      played.subList(before, played.size()).clear();
    }
  }

  private Optional<Found> experiment(
      long seed, Duration patience, BiConsumer<Player, List<Step>> script) {
    // The experiment has a thread of its own, which may still be running if it hung.
    List<Step> played = Collections.synchronizedList(new ArrayList<>());
    Optional<Experiments.Failure> failure =
        experiments.run(
            seed,
            rig -> {
              try (Player stage = new Player(new TargetTraits(rig, patience))) {
                script.accept(stage, played);
                stage.finish();
              }
            });
    failure.ifPresent(each -> mayRepeat &= each.repeatable());
    return failure.map(each -> new Found(new Sequence(seed, played), each));
  }

  private Optional<Found> play(Sequence sequence, Duration patience, int plays) {
    for (int play = 0; play < plays && mayRepeat; play++) {
      Optional<Found> found =
          experiment(
              sequence.seed() + play,
              patience,
              (stage, played) ->
                  sequence.steps().forEach(step -> playIfPossible(stage, () -> step, played)));
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /**
   * To wait out the timeout in each try would take hours. So tries wait less, and the result counts
   * only if it fails with the whole timeout.
   */
  private Found shrink(Found first) {
    Found best = first;
    long end = System.nanoTime() + SHRINKING_TIME.toNanos();
    Duration patience = first.failure.timedOut() ? FIRST_PATIENCE : timeout;
    int plays = 1;
    while (mayRepeat && System.nanoTime() - end < 0) {
      Found shorter = shrink(best, patience, plays, end);
      Optional<Found> confirmed =
          shorter.failure.timedOut() && patience.compareTo(timeout) < 0 && !shorter.equals(best)
              ? play(shorter.sequence, timeout, PLAYS)
              : Optional.of(shorter);
      if (confirmed.isEmpty()) {
        patience = patience.multipliedBy(8);
        continue;
      }
      best = confirmed.get();
      experiments.save(best.sequence.fileContents());
      if (best.sequence.steps().size() <= FEW_STEPS || plays >= PLAYS) {
        break;
      }
      plays *= 5;
    }
    return best;
  }

  private Found shrink(Found start, Duration patience, int plays, long end) {
    AtomicReference<Found> best = new AtomicReference<>(start);
    new Shrinker(
            start.sequence.steps(),
            steps -> {
              Optional<Found> found =
                  System.nanoTime() - end < 0
                      ? play(
                          new Sequence(requireNonNull(best.get()).sequence.seed(), steps),
                          patience,
                          plays)
                      : Optional.empty();
              // With no step played, the machine was already out of order.
              found = found.filter(each -> !each.sequence.steps().isEmpty());
              found.ifPresent(best::set);
              return found.map(each -> each.sequence.steps());
            })
        .shrink();
    return requireNonNull(best.get());
  }

  private static AssertionError report(Found found, String origin) {
    List<Step> steps = found.sequence.steps();
    List<Step> shown = steps.subList(Math.max(0, steps.size() - STEPS_SHOWN), steps.size());
    return new AssertionError(
        String.format(
            "%s%nSequence (%d step%s%s)%s:%n%s%s",
            found.failure.problem(),
            steps.size(),
            steps.size() == 1 ? "" : "s",
            origin,
            shown.size() < steps.size() ? ", of which the last" : "",
            new Sequence(0, shown).listing().indent(2),
            found.failure.details()));
  }
}
