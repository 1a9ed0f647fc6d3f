package org.zhpetest.runner.internal.defects;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.process.OnSignal;
import org.zhpetest.core.target.SeededDefect;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Header;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.harness.zhpe.Trial;
import org.zhpetest.runner.internal.options.SelectionFlags;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code defects}. */
@CommandLine.Command(
    name = "defects",
    description =
        "Turns on each seeded defect of the simulator, and prints which tests catch it. Exits with"
            + " 1 if any survives.")
public final class DefectsCommand extends Subcommand {
  private static final String DESCRIPTION = "the seeded defects of the simulator, not hardware";

  @Parameters(paramLabel = "NAME", description = "Only these defects.")
  private List<String> names = new ArrayList<>();

  @Mixin private SelectionFlags selection = new SelectionFlags();

  private final Option<Boolean> list = own.toggle("list", "Print the names, and run nothing.");
  private final Option<Boolean> describe =
      own.toggle("describe", "Print what each does, as a Markdown table, and run nothing.");
  private final Option<Boolean> all =
      own.toggle("all", "Find every catching test, not only the first few.");
  private final Option<Boolean> causes =
      own.toggle(
          "causes",
          "Make a whole run against each, and check that its failures read as a few causes.");
  private final Option<Long> seed =
      own.value("seed", "N", "The first seed.", Numbers::bits).byDefault("1");
  private final Option<Integer> repeat =
      own.number("repeat", 1, Integer.MAX_VALUE, "A defect must be caught with each of N seeds.")
          .byDefault("1");
  private final Option<Duration> timeout =
      own.timeout("timeout", "How long a completion or message may take.").byDefault("0.5");
  private final Option<Path> out =
      own.path("out", "DIR", "Where the report goes.").byDefault("zhpe-defects");

  @Override
  public Integer call() throws IOException {

    putLastResultsAside();
    List<SeededDefect> known = TargetChoice.simulator().defects();
    List<SeededDefect> defects =
        names.isEmpty()
            ? known
            : names.stream().map(name -> SeededDefect.named(name, known)).distinct().toList();
    if (get(describe)) {
      say("| defect | in | fix | what happens |\n|---|---|---|---|");
      for (SeededDefect each : defects) {
        String part = each.part().name().toLowerCase(Locale.ROOT);
        say("| `%s` | %s | %s | %s |".formatted(each.name(), part, each.fix(), each.behaviour()));
      }
    } else if (get(list)) {
      defects.forEach(each -> say(each.name()));
    } else if (get(causes)) {
      return sweep(defects);
    } else {
      return hunt(defects);
    }
    return ExitStatus.PASSED;
  }

  private int sweep(List<SeededDefect> defects) throws IOException {
    BadInputException.refuseIf(
        get(all) || get(repeat) > 1,
        "--causes makes one whole run each, so it takes no --all or --repeat");
    // Bad input ends here, before there is a folder.
    selection.among(Trial.ofDriver(Catalog.shipped()));
    Map<String, String> options = new LinkedHashMap<>(selection.given().texts());
    options.putIfAbsent("suite", "zhpe");
    options.put("timeout", Math.max(1, get(timeout).toMillis()) + "ms");
    options.put("seed", get(seed).toString());
    Header header = header(CauseSweep.planOf(defects), options);
    return new CauseSweep(folder(), options, out()).run(header, defects);
  }

  private int hunt(List<SeededDefect> defects) {
    long first = get(seed);
    int seeds = get(repeat);
    Map<String, String> options = Map.of("timeout", get(timeout).toNanos() + "ns");
    List<Case> cases = Trial.ofDriver(selection.among(Trial.ofDriver(Catalog.shipped())));
    Hunt hunt = new Hunt(cases, options, get(all), note -> say("Note: " + note));

    String seedsInWords =
        seeds == 1 ? "seed " + first : "each of the seeds " + first + " to " + (first + seeds - 1);
    say("Hunting " + DESCRIPTION + ", with " + seedsInWords);
    try (HuntRecord record =
            new HuntRecord(folder(), header(defects, seedsInWords), seedsInWords, out());
        OnSignal onSignal = new OnSignal(() -> record.conclude("the hunt was interrupted"))) {
      for (SeededDefect defect : defects) {
        HuntResult hunted = new HuntResult(defect);
        for (int round = 0; round < seeds; round++) {
          hunt.search(defect, first + round, hunted);
        }
        record.add(hunted.result());
      }
      return record.conclude("");
    }
  }

  @Override
  public void putLastResultsAside() {
    if (!get(describe) && !get(list)) {
      folder().putLastRunAside(false);
    }
  }

  private OutputFolder folder() {
    return new OutputFolder(get(out).toAbsolutePath().normalize());
  }

  private Header header(List<SeededDefect> defects, String seeds) {
    Map<String, String> facts = new LinkedHashMap<>(selection.given().texts());
    facts.put("seeds", seeds);
    facts.put("catchers shown", get(all) ? "all" : "the first few");
    return header(defects.stream().map(HuntResult::idOf).toList(), facts);
  }

  private Header header(List<String> plan, Map<String, String> facts) {
    return new Header(
        Header.FORMAT,
        TargetChoice.SIM,
        DESCRIPTION,
        HuntResult.SUITE,
        false,
        get(seed),
        1,
        System.currentTimeMillis(),
        Map.of(),
        facts,
        plan,
        List.of(),
        plan,
        List.of(),
        Map.of(),
        null);
  }
}
