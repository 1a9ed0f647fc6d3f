package org.zhpetest.runner.goals;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.zhpetest.runner.goals.Row.Unit;

/** Runs on the simulator, from their start to their report, beside those of the last release. */
record RunRows(Method method, Workshop workshop) {
  private static final List<String> ONE_TEST = List.of("--target=sim", "--test=transfer/datafile");

  private static final List<String> ONE_RUN =
      Stream.concat(Stream.of("run"), ONE_TEST.stream()).toList();

  /** What a default run takes where there is no hardware. Named, they have to run. */
  private static final List<String> STAND_INS =
      List.of(
          "-Dzhpe.target=sim",
          "-Dzhpe.adapter=soft-roce",
          "-Dzhpe.ib-port=ibsim",
          "-Dzhpe.knem=stand-in");

  List<Row> suites() {
    Checkout old = workshop.released();
    Checkout now = workshop.current();
    // Each launcher fills its cache.
    run(old.launcher(ONE_TEST));
    run(now.launcher(ONE_TEST));
    List<String> whole = List.of("--target=sim", "--suite=zhpe");
    List<String> shared = new ArrayList<>();
    Method.Trial theirs =
        length -> {
          TimedRun run = run(old.launcher(whole)).having(shared);
          shared.clear();
          shared.addAll(run.ran());
          return run.nanos();
        };
    Method.Trial ours =
        length ->
            run(now.launcher(List.of("--target=sim", "--test-list=" + workshop.listOf(shared))))
                .having(shared)
                .nanos();
    Method.Pair pair = method.atMost(3).inTurns(ours, theirs);
    TimedRun all = run(now.launcher(whole)).having(shared);
    return List.of(
        beside(
            "`run --suite zhpe`, the %,d cases that both run".formatted(shared.size()),
            pair,
            Goal.atMost(0.4)),
        Row.single(
            "the same with all of today's %,d".formatted(all.ran().size()),
            Unit.SECONDS,
            all.nanos(),
            Goal.NONE));
  }

  List<Row> oneTest() {
    Checkout old = workshop.released();
    Checkout now = workshop.current();
    Method.Trial theirs = length -> run(old.jar(ONE_RUN)).nanos();
    Method.Pair pair = method.atMost(11).compare(length -> run(now.jar(ONE_RUN)).nanos(), theirs);
    Method.Pair first =
        method
            .atMost(3)
            .inTurns(length -> run(now.jar(ONE_RUN), "cache" + System.nanoTime()).nanos(), theirs);
    return List.of(
        beside("one test, through `java -jar`", pair, Goal.atMost(0.5)),
        beside("the first such run, which fills the cache", first, Goal.NONE));
  }

  List<Row> maven() {
    Checkout old = workshop.released();
    Checkout now = workshop.current();
    old.compile();
    now.compile();
    ProcessBuilder withUnitTests = old.mavenTest(STAND_INS);
    // One of that release's own tests fails now and then, which can no longer be mended.
    withUnitTests.command().add("-Dmaven.test.failure.ignore=true");
    TimedRun theirs = workshop.timed(withUnitTests);
    TimedRun whole = workshop.timed(now.mavenTest(STAND_INS)).having(theirs.ran());
    ProcessBuilder onShared = now.mavenTest(STAND_INS);
    onShared.command().add("-Dzhpe.test-list=" + workshop.listOf(theirs.ran()));
    TimedRun shared = workshop.timed(onShared).having(theirs.ran());
    return List.of(
        once(
            "`mvn test`, with %,d cases".formatted(whole.ran().size()),
            whole,
            theirs.nanos(),
            Goal.atMost(0.3)),
        once(
            "the same on the %,d that both run".formatted(theirs.ran().size()),
            shared,
            theirs.nanos(),
            Goal.NONE));
  }

  private TimedRun run(ProcessBuilder command) {
    return run(command, "cache");
  }

  /** The simulator needs nothing from the user's cache, which is spared these jars' classes. */
  private TimedRun run(ProcessBuilder command, String cache) {
    command.environment().put("ZHPE_TEST_CACHE", workshop.file(cache).toString());
    return workshop.timed(command);
  }

  static Row beside(String what, Method.Pair pair, Goal goal) {
    return Row.compared(what, Unit.SECONDS, Checkout.RELEASE, pair, goal);
  }

  static Row once(String what, TimedRun ours, double theirNanos, Goal goal) {
    return Row.once(what, Unit.SECONDS, Checkout.RELEASE, ours.nanos(), theirNanos, goal);
  }
}
