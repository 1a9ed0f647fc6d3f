package org.zhpetest.runner.internal.defects;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.process.OnSignal;
import org.zhpetest.core.target.SeededDefect;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Header;
import org.zhpetest.harness.zhpe.Trial;
import org.zhpetest.runner.internal.options.ReplacesResults;
import org.zhpetest.runner.internal.options.SelectionFlags;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code defects}. */
@CommandLine.Command(
    name = "defects",
    description =
        "Turns on each seeded defect of the simulator, and prints which tests catch it. Exits with"
            + " 1 if any survives.",
    sortOptions = false)
public final class DefectsCommand implements Callable<Integer>, ReplacesResults {
  private static final String DESCRIPTION = "the seeded defects of the simulator, not hardware";

  @Spec private @Nullable CommandSpec spec;

  @Parameters(paramLabel = "NAME", description = "Only these defects.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--list", description = "Print the names, and run nothing.")
  private boolean list;

  @Option(
      names = "--describe",
      description = "Print what each does, as a Markdown table, and run nothing.")
  private boolean describe;

  @Mixin private SelectionFlags selection = new SelectionFlags();

  @Option(names = "--all", description = "Find every catching test, not only the first few.")
  private boolean all;

  @Option(names = "--seed", paramLabel = "N", description = "The first seed. Default: 1.")
  private String seed = "1";

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "A defect must be caught with each of N seeds. Default: 1.")
  private String repeat = "1";

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long a completion or message may take. Default: 0.5.")
  private String timeout = "0.5";

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where the report goes. Default: zhpe-defects.")
  private Path out = Path.of("zhpe-defects");

  @Override
  public Integer call() {
    PrintWriter console = requireNonNull(spec).commandLine().getOut();
    putLastResultsAside();
    List<SeededDefect> defects = chosen();
    if (describe) {
      console.println("| defect | in | fix | what happens |\n|---|---|---|---|");
      defects.forEach(
          each ->
              console.printf(
                  "| `%s` | %s | %s | %s |%n",
                  each.name(),
                  each.part().name().toLowerCase(Locale.ROOT),
                  each.fix(),
                  each.behaviour()));
    } else if (list) {
      defects.forEach(each -> console.println(each.name()));
    } else {
      return hunt(defects, console);
    }
    return ExitStatus.PASSED;
  }

  private List<SeededDefect> chosen() {
    List<SeededDefect> known = TargetChoice.simulator().defects();
    return names.isEmpty()
        ? known
        : names.stream().map(name -> SeededDefect.named(name, known)).distinct().toList();
  }

  private int hunt(List<SeededDefect> defects, PrintWriter console) {
    long first = Numbers.bits("--seed", seed);
    int seeds = (int) Numbers.parse("--repeat", repeat, 1, Integer.MAX_VALUE);
    Map<String, String> options = Map.of("timeout", timeout);
    Hunt hunt =
        new Hunt(
            Trial.ofDriver(selection.among(Trial.ofDriver(Catalog.shipped()))),
            options,
            all,
            note -> console.println("Note: " + note));
    // Refuses a bad option while the folder is still untouched.
    Trial unused = new Trial(options);

    String seedsInWords =
        seeds == 1 ? "seed " + first : "each of the seeds " + first + " to " + (first + seeds - 1);
    console.println("Hunting " + DESCRIPTION + ", with " + seedsInWords);
    try (HuntRecord record =
            new HuntRecord(folder(), header(defects, first, seedsInWords), seedsInWords, console);
        OnSignal onSignal = new OnSignal(() -> record.conclude("the hunt was interrupted"))) {
      for (SeededDefect defect : defects) {
        HuntResult finding = new HuntResult(defect);
        for (int round = 0; round < seeds; round++) {
          finding.add(first + round, hunt.search(defect, first + round, finding.catchers()));
        }
        record.add(finding);
      }
      return record.conclude("");
    }
  }

  @Override
  public void putLastResultsAside() {
    if (!describe && !list) {
      folder().putLastRunAside(false);
    }
  }

  private OutputFolder folder() {
    return new OutputFolder(out.toAbsolutePath().normalize());
  }

  private Header header(List<SeededDefect> defects, long first, String seeds) {
    Map<String, String> facts = new LinkedHashMap<>(selection.given().texts());
    facts.put("seeds", seeds);
    facts.put("catchers shown", all ? "all" : "the first few");
    return new Header(
        Header.FORMAT,
        TargetChoice.SIM,
        DESCRIPTION,
        HuntResult.SUITE,
        false,
        first,
        1,
        System.currentTimeMillis(),
        Map.of(),
        facts,
        defects.stream().map(HuntResult::idOf).toList(),
        List.of(),
        defects.stream().map(HuntResult::idOf).toList(),
        List.of(),
        Map.of());
  }
}
