package org.zhpetest.runner.goals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.zhpetest.core.process.Cache;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;

/** A run that was green and left its report, with its wall time. */
record TimedRun(double nanos, Summary summary) {
  private static final Duration TIMEOUT = Duration.ofHours(2);

  /** Runs a command of {@link Checkout}, with its results in a new folder {@code out}. */
  static TimedRun of(ProcessBuilder command, Path out) {
    boolean maven = command.command().get(0).equals("mvn");
    command.command().add((maven ? "-Dzhpe.out=" : "--out=") + out);
    long start = System.nanoTime();
    Child.run(command, TIMEOUT);
    TimedRun run = new TimedRun(System.nanoTime() - start, Summary.read(out));
    if (run.summary.tests().stream().anyMatch(test -> test.status().isRed())) {
      throw new IllegalStateException(command.command() + " was red");
    } else if (run.passed().isEmpty() || !Files.exists(out.resolve("report/index.html"))) {
      throw new IllegalStateException(command.command() + " passed no test, or left no report");
    }
    try {
      Cache.delete(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return run;
  }

  List<Summary.Entry> passed() {
    return summary.tests().stream().filter(test -> test.status() == Verdict.PASSED).toList();
  }

  /** The cases that ran: those that passed, and the known failures. */
  List<String> ran() {
    return summary.tests().stream()
        .filter(test -> test.status() != Verdict.NOT_RUN)
        .map(Summary.Entry::id)
        .toList();
  }

  /** Fails unless this run, too, ran each of these cases. */
  TimedRun having(List<String> ids) {
    Set<String> own = Set.copyOf(ran());
    List<String> missing = ids.stream().filter(id -> !own.contains(id)).toList();
    if (!missing.isEmpty()) {
      throw new IllegalStateException(
          missing.size() + " case(s) ran on one side only, such as " + missing.get(0));
    }
    return this;
  }
}
