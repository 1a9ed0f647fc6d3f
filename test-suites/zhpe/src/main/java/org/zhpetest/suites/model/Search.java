package org.zhpetest.suites.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.harness.Experiments;

/** Plays sequences as experiments, and turns the first that fails into a short report. */
final class Search {
  /** A race may need several plays to show again. */
  static final int PLAYS = 20;

  private static final Duration SHRINKING_TIME = Duration.ofSeconds(60);
  private static final Duration FIRST_LIMIT = Duration.ofMillis(50);

  /** A longer result may be a race's, so shrinking goes on with more plays of each try. */
  private static final int FEW_STEPS = 8;

  private static final int STEPS_SHOWN = 30;

  /** A sequence up to the step at which it failed. */
  private record Found(Sequence sequence, Experiments.Failure failure) {
    List<Step> steps() {
      return sequence.steps();
    }
  }

  /** Adds each step to {@code played} before it plays it. */
  private interface Script {
    void run(Player player, List<Step> played);
  }

  private final Experiments experiments;
  private final Duration timeout;
  private boolean mayRepeat = true;

  Search(Experiments experiments, Duration timeout) {
    this.experiments = experiments;
    this.timeout = timeout;
  }

  /** Draws and plays this many steps. */
  void explore(Mix mix, long seed, int length) {
    Script draw =
        (player, played) -> {
          boolean hardware = player.rig.isOnHardware();
          Supplier<Step> any = mix.generator(player, seed);
          Supplier<Step> generator = hardware ? new HardwareSteps(player, any) : any;
          while (played.size() < length) {
            playIfPossible(player, generator, played);
          }
          for (UuidOwner client : hardware ? UuidOwner.CLIENTS : List.<UuidOwner>of()) {
            HardwareSteps.freesOf(player, client)
                .forEach(free -> playIfPossible(player, () -> free, played));
          }
        };
    Optional<Found> found = experiment(seed, timeout, draw);
    if (found.isPresent()) {
      experiments.save(found.get().sequence.fileContents());
      throw report(shrink(found.get()), ", shrunk from " + found.get().steps().size());
    }
  }

  /** Plays a saved sequence. To leave out a step of it would be to pass without having tried. */
  void replay(Sequence sequence, int plays) {
    Script all =
        (player, played) -> sequence.steps().forEach(step -> playOrSkipTest(player, step, played));
    for (int play = 0; play < plays; play++) {
      Optional<Found> found = experiment(sequence.seed() + play, timeout, all);
      if (found.isPresent()) {
        throw report(found.get(), ", in play " + (play + 1));
      }
    }
  }

  private static void playOrSkipTest(Player player, Step step, List<Step> played) {
    played.add(step);
    try {
      player.play(step);
    } catch (Unplayable e) {
      String where = ", for step " + played.size() + ": " + StepText.of(step);
      player.rig.require(false, e.getMessage() + where);
    }
  }

  private static void playIfPossible(Player player, Supplier<Step> next, List<Step> played) {
    int before = played.size();
    try {
      played.add(next.get());
      player.play(played.get(before));
    } catch (Unplayable leftOut) {
      played.subList(before, played.size()).clear();
    }
  }

  private Optional<Found> experiment(long seed, Duration limit, Script script) {
    // The experiment has a thread of its own, which may still be running if it hung.
    List<Step> played = Collections.synchronizedList(new ArrayList<>());
    Optional<Experiments.Failure> failure =
        experiments.run(
            seed,
            rig -> {
              try (Player player = new Player(rig, limit)) {
                script.run(player, played);
                player.finish();
              }
            });
    failure.ifPresent(each -> mayRepeat &= each.repeatable());
    return failure.map(each -> new Found(new Sequence(seed, played), each));
  }

  private Optional<Found> play(Sequence sequence, Duration limit, int plays) {
    Script playable =
        (player, played) ->
            sequence.steps().forEach(step -> playIfPossible(player, () -> step, played));
    for (int play = 0; play < plays && mayRepeat; play++) {
      Optional<Found> found = experiment(sequence.seed() + play, limit, playable);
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
    Deadline end = Deadline.after(SHRINKING_TIME);
    Duration limit = first.failure.timedOut() ? FIRST_LIMIT : timeout;
    int plays = 1;
    while (mayRepeat && end.remainingNanos() > 0) {
      Found shorter = shrink(best, limit, plays, end);
      boolean hurried = shorter.failure.timedOut() && limit.compareTo(timeout) < 0;
      Optional<Found> confirmed =
          hurried && !shorter.equals(best)
              ? play(shorter.sequence, timeout, PLAYS)
              : Optional.of(shorter);
      if (confirmed.isEmpty()) {
        limit = limit.multipliedBy(8);
        continue;
      }
      best = confirmed.get();
      experiments.save(best.sequence.fileContents());
      if (best.steps().size() <= FEW_STEPS || plays >= PLAYS) {
        break;
      }
      plays *= 5;
    }
    return best;
  }

  private Found shrink(Found start, Duration limit, int plays, Deadline end) {
    List<Found> failures = new ArrayList<>(List.of(start));
    Function<List<Step>, Optional<List<Step>>> attempt =
        steps -> {
          if (end.remainingNanos() == 0) {
            return Optional.empty();
          }
          long seed = failures.get(failures.size() - 1).sequence.seed();
          // With no step played, the machine was already out of order.
          Optional<Found> found =
              play(new Sequence(seed, steps), limit, plays).filter(each -> !each.steps().isEmpty());
          found.ifPresent(failures::add);
          return found.map(Found::steps);
        };
    new Shrinker(start.steps(), attempt).shrink();
    return failures.get(failures.size() - 1);
  }

  private static AssertionError report(Found found, String origin) {
    List<Step> steps = found.steps();
    List<Step> shown = steps.subList(Math.max(0, steps.size() - STEPS_SHOWN), steps.size());
    String count = steps.size() + (steps.size() == 1 ? " step" : " steps") + origin;
    String cut = shown.size() < steps.size() ? ", of which the last" : "";
    String listing = new Sequence(0, shown).listing().indent(2);
    return new AssertionError(
        "%s%nSequence (%s)%s:%n%s%s"
            .formatted(found.failure.problem(), count, cut, listing, found.failure.details()));
  }
}
