package org.zhpetest.runner.internal;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.zhpetest.api.os.Libc;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.input.Choices;
import org.zhpetest.core.process.Cache;
import org.zhpetest.guest.debug.BuildRunner;
import org.zhpetest.guest.debug.DebugKernel;
import org.zhpetest.guest.debug.Flavour;
import org.zhpetest.guest.debug.KernelBuildException;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;

/** {@code kernel}. */
@CommandLine.Command(
    name = "kernel",
    description =
        "Builds and caches a small debug kernel for guests, says how to build a module against it,"
            + " and prints its image's path as the last line.")
final class KernelCommand extends Subcommand {
  private final Option<Flavour> flavour =
      own.value(
              "flavour",
              "kasan|kcsan",
              "kasan has KASAN, lockdep, sleeping-in-atomic checks, kmemleak, fault"
                  + " injection and gcov. kcsan finds data races, on the vm target only.",
              (flag, text) -> Choices.parse(flag, text, List.of(Flavour.values())))
          .byDefault("kasan");
  private final Option<Path> source =
      own.path(
          "source",
          "DIR",
          "A clean tree of Linux's source, which is only read. Default: apt's linux-source.");
  private final Option<Boolean> update =
      own.toggle("update", "Take apt's present linux-source, even if the cache has an older one.");
  private final Option<Integer> jobs =
      own.number("jobs", 1, 1024, "Compilers at once. Default: one for each processor.")
          .orElse(Runtime.getRuntime().availableProcessors());
  private final Option<Duration> timeout =
      own.timeout("timeout", "When to give up; the next call goes on from there.").byDefault("6h");

  @Override
  public Integer call() {
    refuseIf(
        get(update) && find(source).isPresent(), "--update is for apt's source, not for --source");
    DebugKernel.Request request =
        new DebugKernel.Request(get(flavour), find(source), get(update), get(jobs));
    boolean onTerminal =
        Libc.isTerminal(2) && !System.getenv().getOrDefault("TERM", "dumb").equals("dumb");
    DebugKernel kernel;
    try (BuildProgress progress = new BuildProgress(err(), onTerminal)) {
      BuildRunner runner = new BuildRunner(System.getenv(), get(timeout), progress);
      kernel = DebugKernel.build(request, Cache.root(), runner);
    } catch (KernelBuildException e) {
      warn(String.valueOf(e.getMessage()));
      return ExitStatus.NO_VERDICT;
    }
    kernel.warning().ifPresent(this::warn);
    say(advice(kernel, get(flavour)));
    say(kernel.image().toString());
    return ExitStatus.PASSED;
  }

  private static String advice(DebugKernel kernel, Flavour flavour) {
    String both =
        """
        Build your module against this kernel, in the module's folder:
          make -C %1$s M="$PWD" modules
        Then test it:
          zhpe-test run --target vm --module zhpe.ko --kernel %2$s
        """;
    String ofKasan =
        """
        For coverage, add GCOV_PROFILE=y to make's line, and --coverage to the run's.
        For the verbs and knem suites, give the image to --guest-kernel.
        """;
    return (both + (flavour == Flavour.KASAN ? ofKasan : "") + "The image:")
        .formatted(
            Text.shellWord(kernel.tree().toString()), Text.shellWord(kernel.image().toString()));
  }
}
