package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a failing sequence shorter and plainer, for as long as it still fails. */
final class Shrinker {
  /** The values to try for a field, plainest first. */
  private static final Map<String, List<String>> PLAINER =
      Map.of(
          "times", List.of("1", "2", "8", "64", "128"),
          "busy", List.of("0"),
          "via", List.of("ring"),
          "fence", List.of("false"),
          "by", List.of("close"),
          "other-thread", List.of("false"),
          "slices", List.of("0x0"),
          "at", List.of("0"),
          "offset", List.of("0"),
          "length", List.of("1", "8", "64", "4096"));

  /** The fields that name what an earlier step made, and the verbs that make such things. */
  private static final Map<String, String> MADE_BY =
      Map.of(
          "region", "register",
          "remote", "import-region",
          "queue", "new-queue",
          "inbox", "new-inbox");

  private final Function<List<Step>, Optional<List<Step>>> attempt;
  private List<Step> best;

  /**
   * Starts from {@code failing}.
   *
   * @param attempt plays steps, and if they fail gives those that were played
   */
  Shrinker(List<Step> failing, Function<List<Step>, Optional<List<Step>>> attempt) {
    this.attempt = attempt;
    best = failing;
  }

  List<Step> shrink() {
    tryIt(neededByLast(best));
    tryIt(neededByLast(best).stream().map(Shrinker::asManyPings).toList());
    int before;
    do {
      removeSteps();
      before = best.size();
      blankCommands();
      merge();

      concentrate();
    } while (best.size() < before);
    simplify();
    removeSteps();
    return best;
  }

  /** A first guess: the last step, the steps that made what it names, and all UUID imports. */
  private static List<Step> neededByLast(List<Step> steps) {
    Deque<Step> needed = new ArrayDeque<>();
    Set<String> ids = new HashSet<>();
    for (int i = steps.size() - 1; i >= 0; i--) {
      Step step = steps.get(i);
      Map<String, String> fields = StepText.of(step).fields();
      if (needed.isEmpty() || ids.contains(fields.get("id")) || step instanceof Step.ImportUuid) {
        needed.addFirst(step);
        MADE_BY.keySet().stream().filter(fields::containsKey).map(fields::get).forEach(ids::add);
      }
    }
    return List.copyOf(needed);
  }

  /** Each message that finds its ring empty interrupts, so one step can stand for many rounds. */
  private static Step asManyPings(Step step) {
    return step instanceof Step.Send
        ? new StepText("ping", StepText.of(step).fields()).with("times", "128").toStep()
        : step;
  }

  /** Whole verbs first, then ever shorter runs of steps. */
  private void removeSteps() {
    for (Class<?> verb : best.stream().map(Step::getClass).distinct().toList()) {
      tryIt(best.stream().filter(step -> !verb.isInstance(step)).toList());
    }
    int before;
    do {
      before = best.size();
      for (int run = Math.max(1, best.size() / 2); run > 0; run /= 2) {
        for (int end = best.size(); end > 0; end = Math.min(end - run, best.size())) {
          List<Step> fewer = new ArrayList<>(best);
          fewer.subList(Math.max(0, end - run), end).clear();
          tryIt(fewer);
        }
      }
    } while (best.size() < before);
  }

  /** Where any command will do, a NOP needs no memory and no import. */
  private void blankCommands() {
    for (int i = 0; i < best.size(); i++) {
      Map<String, String> fields = new LinkedHashMap<>(textAt(i).fields());
      if (fields.containsKey("times")) {
        fields.keySet().retainAll(Set.of("queue", "via", "fence", "times"));
        tryInstead(i, new StepText("nop", fields));
      }
    }
  }

  /** Lets one client do another's steps, and one thing stand in for another of its kind. */
  private void merge() {
    rename(Set.of("client", "of"), "c", "b");
    rename(Set.of("client", "of"), "c", "a");
    rename(Set.of("client", "of"), "b", "a");
    for (String field : new TreeSet<>(MADE_BY.keySet())) {
      List<String> ids =
          best.stream()
              .map(StepText::of)
              .filter(text -> text.verb().equals(MADE_BY.get(field)))
              .map(text -> requireNonNull(text.fields().get("id")))
              .toList();
      for (int later = 1; later < ids.size(); later++) {
        rename(Set.of(field), ids.get(later), ids.get(0));
      }
    }
    removeSteps();
  }

  private void rename(Set<String> fields, String from, String to) {
    List<Step> renamed = new ArrayList<>();
    for (Step step : best) {
      StepText text = StepText.of(step);
      for (String field : fields) {
        text = from.equals(text.fields().get(field)) ? text.with(field, to) : text;
      }
      renamed.add(text.toStep());
    }
    tryIt(renamed);
  }

  /** A failure that takes many commands may do with one step that repeats often. */
  private void concentrate() {
    String most = Integer.toString(CommandSteps.MOST_TIMES);
    for (int kept = best.size() - 1; kept >= 0; kept--) {
      List<Step> fewer = new ArrayList<>();
      for (int i = 0; i < best.size(); i++) {
        StepText text = textAt(i);
        if (i == kept || !text.fields().containsKey("times")) {
          fewer.add(text.with("times", most).toStep());
        }
      }
      boolean repeats = textAt(kept).fields().containsKey("times");
      if (repeats && fewer.size() < best.size() && tryIt(fewer)) {
        return;
      }
    }
  }

  private void simplify() {
    for (int i = 0; i < best.size(); i++) {
      for (String field : textAt(i).fields().keySet()) {
        for (String value : PLAINER.getOrDefault(field, List.of())) {
          if (i >= best.size()
              || !isPlainer(value, textAt(i).fields().get(field))
              || tryInstead(i, textAt(i).with(field, value))) {
            break;
          }
        }
      }
    }
  }

  private static boolean isPlainer(String value, @Nullable String present) {
    if (present == null || value.equals(present)) {
      return false;
    }
    return !present.matches("[0-9]+") || Integer.parseInt(value) < Integer.parseInt(present);
  }

  private StepText textAt(int index) {
    return StepText.of(best.get(index));
  }

  private boolean tryInstead(int index, StepText replacement) {
    List<Step> changed = new ArrayList<>(best);
    changed.set(index, replacement.toStep());
    return tryIt(changed);
  }

  private boolean tryIt(List<Step> candidate) {
    if (candidate.isEmpty() || candidate.equals(best)) {
      return false;
    }
    Optional<List<Step>> played = attempt.apply(candidate);
    played.ifPresent(steps -> best = steps);
    return played.isPresent();
  }
}
