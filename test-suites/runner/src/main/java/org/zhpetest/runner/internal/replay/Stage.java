package org.zhpetest.runner.internal.replay;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.internal.target.KernelFaults;
import org.zhpetest.api.internal.target.Machine;
import org.zhpetest.api.internal.target.NoTargetException;
import org.zhpetest.api.internal.target.Target;
import org.zhpetest.api.os.ErrnoException;

/** A target whose shape is known, on which cases are played one at a time. */
final class Stage {
  private static final int LOG_LINES_SHOWN = 20;

  final Target target;
  final Shape shape;

  private final Duration patience;

  /** Sees each outcome of a case. */
  interface Listener {
    /** Returns what is wrong, which ends the case. {@code round} counts repeats from 1. */
    Optional<String> played(Step step, int round, Outcome outcome, Bindings bindings);
  }

  Stage(Target target, Duration patience, Consumer<String> notes) {
    this.target = target;
    this.patience = patience;
    Watchdog watchdog = new Watchdog(patience);
    watchdog.starting("asking " + target.description() + " for its shape");
    try {
      shape = watchdog.run(() -> examine(target, notes));
    } catch (Watchdog.Stuck e) {
      throw new NoTargetException(String.valueOf(e.getMessage()));
    }
  }

  private static Shape examine(Target target, Consumer<String> notes) {
    try (Machine machine = target.start(0)) {
      machine
          .whyNoKernelLog()
          .ifPresent(why -> notes.accept("kernel faults and warnings will go unseen: " + why));
      if (machine.lockableBytes() != Long.MAX_VALUE) {
        notes.accept(
            "cases assume no limit on locked memory, but this process has one of "
                + machine.lockableBytes()
                + " bytes; run as root or with ulimit -l unlimited");
      }
      return Shape.probe(machine.host());
    }
  }

  /** Plays a case in a fresh process. */
  Optional<Trouble> play(Recording.Case played, Layout layout, Listener listener) {
    Watchdog watchdog = new Watchdog(patience);
    watchdog.starting(heading(played.place(), played) + "preparing the driver");
    try {
      return watchdog
          .run(() -> playWatchingKernel(played, layout, listener, watchdog))
          .map(message -> new Trouble(Trouble.Kind.FAILED, message));
    } catch (Watchdog.Stuck e) {
      return Optional.of(
          new Trouble(Trouble.Kind.STUCK, e.getMessage() + "\n  no further case can be played"));
    } catch (RuntimeException e) {
      boolean explained = e instanceof ErrnoException || e instanceof BadInputException;
      return Optional.of(
          new Trouble(
              Trouble.Kind.BROKEN,
              watchdog.activity() + ": could not be done: " + (explained ? e.getMessage() : e)));
    }
  }

  private Optional<String> playWatchingKernel(
      Recording.Case played, Layout layout, Listener listener, Watchdog watchdog) {
    try (Machine machine = target.start(layout.seed)) {
      long taint = machine.taint();
      if (target.keepsState()) {
        shape.rewindSlices(machine.host());
      }
      Optional<String> wrong;
      try (Machine.SignalTrap trap = machine.trapOverlapSignal();
          Player player = new Player(machine, shape.gcid(), layout)) {
        wrong = playSteps(played, player, listener, watchdog);
        watchdog.starting(heading(played.place(), played) + "closing the device at the end");
      }
      Optional<String> complaint =
          kernelComplaint(machine, taint).map(text -> heading(played.place(), played) + text);
      return Stream.concat(wrong.stream(), complaint.stream()).reduce((a, b) -> a + "\n" + b);
    }
  }

  private static Optional<String> playSteps(
      Recording.Case played, Player player, Listener listener, Watchdog watchdog) {
    for (Step step : played.steps()) {
      String activity = heading(step.place(), played) + "step:     " + step.text(step.repeat());
      for (int done = 0; done < step.repeat(); done++) {
        watchdog.starting(activity);
        Outcome outcome = step.action().play(player);
        Optional<String> wrong = listener.played(step, done + 1, outcome, player.bindings);
        if (wrong.isPresent()) {
          String round = step.repeat() == 1 ? "" : " (round " + (done + 1) + ")";
          return Optional.of(activity + round + "\n" + wrong.get().indent(2).stripTrailing());
        }
      }
    }
    return Optional.empty();
  }

  private static String heading(String place, Recording.Case played) {
    return place + ": case " + played.name() + "\n  ";
  }

  private static Optional<String> kernelComplaint(Machine machine, long taintBefore) {
    String log =
        machine.newKernelLog().stream()
            .dropWhile(line -> !KernelFaults.isFault(line))
            .limit(LOG_LINES_SHOWN)
            .collect(joining("\n    "));
    if (!log.isEmpty()) {
      return Optional.of("the kernel reported a fault or a warning:\n    " + log);
    }
    long taint = machine.taint();
    return taint == taintBefore
        ? Optional.empty()
        : Optional.of(
            String.format("the kernel's taint changed from %#x to %#x", taintBefore, taint));
  }
}
