package org.zhpetest.runner.goals;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.zhpetest.guest.UnavailableException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The program of ci/bench. */
@Command(
    name = "ci/bench",
    description = "Measures this tool beside its peers, and says which goals it meets.",
    showDefaultValues = true)
final class Goals implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "ROW",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "Those to run, as docs/performance.md names them; by default all.")
  List<String> chosen = new ArrayList<>();

  @Option(
      names = "--hpe-driver",
      paramLabel = "DIR",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "A checkout of HPE's zhpe-driver, for ops.py.")
  Optional<Path> checkout = Optional.empty();

  @Mixin VmRows.Guests guests = new VmRows.Guests();

  @Option(
      names = "--without",
      paramLabel = "ROW",
      split = ",",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "Rows to leave out.")
  List<String> without = new ArrayList<>();

  @Option(names = "--repetitions", paramLabel = "N", description = "Of each side of a row.")
  int repetitions = 31;

  @Option(names = "--millis", paramLabel = "N", description = "The length of a repetition.")
  int millis = 150;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Goals()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    require(repetitions > 0 && millis > 0, "--repetitions and --millis must be at least 1");
    checkout
        .map(folder -> folder.resolve("tests/ops.py"))
        .ifPresent(script -> require(Files.isRegularFile(script), script + " does not exist"));
    guests.mistake().ifPresent(mistake -> require(false, mistake));
    List<Row> rows = new ArrayList<>();
    try (Workshop workshop = new Workshop()) {
      Map<String, Supplier<List<Row>>> all = benchmarks(workshop);
      for (String name : Stream.concat(chosen.stream(), without.stream()).toList()) {
        require(all.containsKey(name), "no row is named " + name + "; there are " + all.keySet());
      }
      for (String name : chosen.isEmpty() ? all.keySet() : chosen) {
        rows.addAll(measure(name, all.get(name)));
      }
    }
    print(rows, spec.commandLine().getOut());
    return rows.stream().anyMatch(row -> row.verdict() == Row.Verdict.BROKEN) ? 1 : 0;
  }

  /** Some take many minutes, so one that breaks must not cost the others. */
  private List<Row> measure(String name, Supplier<List<Row>> benchmark) {
    if (without.contains(name)) {
      return List.of(Row.notRun(name, "left out by --without", Goal.NONE));
    }
    PrintWriter err = spec.commandLine().getErr();
    err.println("Measuring " + name);
    try {
      List<Row> rows = benchmark.get();
      rows.forEach(row -> err.println("  " + String.join(" | ", row.cells())));
      return rows;
    } catch (UnavailableException e) {
      return List.of(Row.notRun(name, e.getMessage(), Goal.NONE));
    } catch (RuntimeException e) {
      e.printStackTrace(err);
      return List.of(new Row(name, "", "see the error above", "", Goal.NONE, Row.Verdict.BROKEN));
    }
  }

  private Map<String, Supplier<List<Row>>> benchmarks(Workshop workshop) {
    Method method = new Method(repetitions, Duration.ofMillis(millis));
    ApiRows api = new ApiRows(method, workshop);
    SimulatorRows simulator = new SimulatorRows(method, workshop);
    ScaleRows scale = new ScaleRows(method, workshop);
    Map<String, Supplier<List<Row>>> all = new LinkedHashMap<>();
    RunRows runs = new RunRows(method, workshop);
    all.put("suites", runs::suites);
    all.put("one-test", runs::oneTest);
    all.put("mvn", runs::maven);
    all.put("growth", new GrowthRows(workshop)::all);
    VmRows vm = new VmRows(method, workshop, guests);
    all.put("vm-test", vm::oneTest);
    all.put("vm", vm::whole);
    all.put("nop", api::nop);
    all.put("put-imm", api::putImmediate);
    all.put("latency", api::latency);
    all.put("alone", api::alone);
    all.put("ops.py", () -> api.opsPy(checkout));
    all.put("allocation", api::allocation);
    all.put("ring", simulator::ring);
    all.put("put", simulator::embeddedPut);
    all.put("daemon-put", simulator::daemonPut);
    all.put("sha256", new HashRows(method)::sha256);
    all.put("regions", scale::regions);
    all.put("mappings", scale::mappings);
    all.put("queues", scale::queues);
    all.put("idle", simulator::idle);
    all.put("perftest", new PerftestRows(method.fewer())::all);
    return all;
  }

  /** In Markdown, as docs/performance.md holds it. */
  private static void print(List<Row> rows, PrintWriter out) {
    List<List<String>> lines =
        Stream.concat(Stream.of(Row.HEADINGS), rows.stream().map(Row::cells)).toList();
    int[] widths =
        IntStream.range(0, Row.HEADINGS.size())
            .map(i -> lines.stream().mapToInt(line -> line.get(i).length()).max().orElseThrow())
            .toArray();
    out.println(aligned(Row.HEADINGS, widths, " "));
    out.println(aligned(Row.HEADINGS.stream().map(heading -> "").toList(), widths, "-"));
    rows.forEach(row -> out.println(aligned(row.cells(), widths, " ")));
    out.printf(
        "%n%d met, %d missed, %d not run, %d broken, on %d CPUs with JDK %d. No figure is of"
            + " hardware.%n",
        count(rows, Row.Verdict.MET),
        count(rows, Row.Verdict.MISSED),
        count(rows, Row.Verdict.NOT_RUN),
        count(rows, Row.Verdict.BROKEN),
        Runtime.getRuntime().availableProcessors(),
        Runtime.version().feature());
    out.flush();
  }

  private static String aligned(List<String> cells, int[] widths, String filler) {
    return IntStream.range(0, widths.length)
        .mapToObj(i -> filler + cells.get(i) + filler.repeat(widths[i] - cells.get(i).length() + 1))
        .collect(joining("|", "|", "|"));
  }

  private static long count(List<Row> rows, Row.Verdict verdict) {
    return rows.stream().filter(row -> row.verdict() == verdict).count();
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ParameterException(spec.commandLine(), otherwise);
    }
  }
}
