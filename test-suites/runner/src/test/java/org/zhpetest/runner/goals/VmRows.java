package org.zhpetest.runner.goals;

import static org.zhpetest.runner.goals.RunRows.once;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.zhpetest.harness.results.Summary;
import picocli.CommandLine.Option;

/** Runs of the user's module on the vm target, beside those of the last release. */
record VmRows(Method method, Workshop workshop, Guests guests) {
  private static final String NEEDS_MODULE = "needs --kernel and --module";
  private static final String ONE_TEST = "`vm`: one test";
  private static final String SHARED = "`vm`: the cases that pass at " + Checkout.RELEASE;
  private static final String WHOLE = "`vm`: the whole run";
  private static final String DEBUG = "`vm`: the whole run on the debug kernel";
  private static final Goal ONE_TEST_GOAL = Goal.atMost(0.25);
  private static final Goal SHARED_GOAL = Goal.atMost(0.1);
  private static final Goal WHOLE_GOAL = Goal.atMost(0.33);
  private static final Goal DEBUG_GOAL = Goal.atMost(1);

  /** The options of ci/bench for these rows. */
  static final class Guests {
    @Option(
        names = "--kernel",
        paramLabel = "IMAGE",
        description = "A distribution's, for the vm rows.")
    Path kernel;

    @Option(names = "--module", paramLabel = "FILE", description = "A zhpe.ko for that kernel.")
    Path module;

    @Option(names = "--debug-kernel", paramLabel = "IMAGE", description = "From zhpe-test kernel.")
    Path debugKernel;

    @Option(names = "--debug-module", paramLabel = "FILE", description = "A zhpe.ko for that one.")
    Path debugModule;

    @Option(names = "--sim", paramLabel = "NAME=VALUE", description = "Shapes the guests' bridge.")
    String shape;

    @Option(
        names = "--vm-tests",
        paramLabel = "GLOBS",
        description = "What stands for the whole run, for a driver that cannot pass that.")
    String tests;

    Optional<String> mistake() {
      if ((kernel == null) != (module == null) || (debugKernel == null) != (debugModule == null)) {
        return Optional.of("a kernel and its module go together");
      }
      return Stream.of(kernel, module, debugKernel, debugModule)
          .filter(file -> file != null && !Files.isRegularFile(file))
          .map(file -> file + " does not exist")
          .findFirst();
    }

    private List<String> options(boolean debug, String selection) {
      List<String> options = new ArrayList<>(List.of("--target=vm", "--suite=zhpe"));
      options.add("--kernel=" + (debug ? debugKernel : kernel).toAbsolutePath());
      options.add("--module=" + (debug ? debugModule : module).toAbsolutePath());
      if (shape != null) {
        options.add("--sim=" + shape);
      }
      if (selection != null) {
        options.add(selection);
      }
      return options;
    }

    private List<String> whole(boolean debug) {
      return options(debug, tests == null ? null : "--test=" + tests);
    }

    private List<String> oneTest(boolean debug) {
      return options(debug, "--test=transfer/datafile");
    }
  }

  List<Row> oneTest() {
    if (guests.kernel == null) {
      return List.of(Row.notRun(ONE_TEST, NEEDS_MODULE, ONE_TEST_GOAL));
    }
    List<String> options = guests.oneTest(false);
    Checkout old = workshop.released();
    Checkout now = workshop.current();
    Method.Pair pair =
        method
            .atMost(3)
            .compare(
                length -> workshop.timed(now.launcher(options)).nanos(),
                length -> workshop.timed(old.launcher(options)).nanos());
    return List.of(RunRows.beside(ONE_TEST, pair, ONE_TEST_GOAL));
  }

  List<Row> whole() {
    if (guests.kernel == null) {
      return List.of(
          Row.notRun(SHARED, NEEDS_MODULE, SHARED_GOAL),
          Row.notRun(WHOLE, NEEDS_MODULE, WHOLE_GOAL),
          Row.notRun(DEBUG, NEEDS_MODULE, DEBUG_GOAL));
    }
    Checkout old = workshop.released();
    Checkout now = workshop.current();
    // These build the guests' modules and take their snapshots.
    workshop.timed(old.launcher(guests.oneTest(false)));
    workshop.timed(now.launcher(guests.oneTest(false)));

    TimedRun theirs = workshop.timed(old.launcher(guests.whole(false)));
    List<String> passed = theirs.passed().stream().map(Summary.Entry::id).toList();
    double inThose = theirs.passed().stream().mapToLong(Summary.Entry::millis).sum() * 1e6;
    List<String> onShared = guests.options(false, "--test-list=" + workshop.listOf(passed));
    TimedRun shared = workshop.timed(now.launcher(onShared)).having(passed);
    TimedRun whole = workshop.timed(now.launcher(guests.whole(false))).having(passed);
    return List.of(
        once(sized(SHARED, shared), shared, inThose, SHARED_GOAL),
        once(sized(WHOLE, whole), whole, theirs.nanos(), WHOLE_GOAL),
        onTheDebugKernel(theirs, passed));
  }

  private Row onTheDebugKernel(TimedRun theirs, List<String> passed) {
    if (guests.debugKernel == null) {
      return Row.notRun(DEBUG, "needs --debug-kernel and --debug-module", DEBUG_GOAL);
    }
    Checkout now = workshop.current();
    workshop.timed(now.launcher(guests.oneTest(true)));
    TimedRun run = workshop.timed(now.launcher(guests.whole(true))).having(passed);
    return once(sized(DEBUG, run), run, theirs.nanos(), DEBUG_GOAL);
  }

  private String sized(String what, TimedRun run) {
    return "%s (%,d%s)"
        .formatted(what, run.ran().size(), guests.tests == null ? "" : ", of --vm-tests only");
  }
}
