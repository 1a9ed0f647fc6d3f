package org.zhpetest.runner.goals;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.zhpetest.core.process.ProcFiles;
import org.zhpetest.core.process.Threads;
import org.zhpetest.guest.Tether;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.runner.goals.Row.Unit;

/** Commands on ten times today's number of cases, beside the same on today's. */
record GrowthRows(Workshop workshop) {
  private static final int TESTS = 50;
  private static final int FACTOR = 10;
  private static final Goal GOAL = Goal.atMost(FACTOR);
  private static final Duration TIMEOUT = Duration.ofMinutes(30);

  /** One case in a hundred fails, so that there are causes to find. */
  private static final String TEST =
      """
      @ZhpeTest(id = "put%1$d", rule = "PUT changes only the addressed bytes.", inferred = "a benchmark")
      void put%1$d(@Sweep(from = "SIZES") long bytes, Rig rig, Sender sender, Responder responder, CommandQueue queue) {
        LocalBuffer letter = sender.buffer(rig.payload(bytes));
        FarBuffer mailbox = responder.buffer(rig.background(bytes + 100));
        queue.run(new Command().put(letter.at(0), sender.importRegion(mailbox).at(bytes == 100 ? 14 : 13), bytes));
        queue.sync();
        ZhpeAssertions.assertThat(mailbox).changedOnlyTo(13, letter.initial());
      }
      """;

  private static final String SUITE =
      """
      package growth;
      import org.zhpetest.api.ring.Command;
      import org.zhpetest.harness.*;
      @ZhpeSuite("growth")
      final class Part%d {
        static final java.util.List<Long> SIZES = java.util.stream.LongStream.rangeClosed(1, 100).boxed().toList();
        %s
      }
      """;

  /** The time from start to end, and the most that was resident. */
  private record Cost(double nanos, double bytes) {}

  List<Row> all() {
    Map<String, Cost> few = costs(TESTS);
    List<Row> rows = new ArrayList<>();
    costs(TESTS * FACTOR)
        .forEach(
            (command, many) -> {
              String what = "`%s` of 50,000 cases: ".formatted(command);
              Cost usual = few.get(command);
              rows.add(
                  Row.once(what + "time", Unit.SECONDS, "5,000", many.nanos, usual.nanos, GOAL));
              rows.add(
                  Row.once(
                      what + "memory", Unit.MEGABYTES, "5,000", many.bytes, usual.bytes, GOAL));
            });
    return rows;
  }

  private Map<String, Cost> costs(int tests) {
    String classes = "--tests=" + compile(tests);
    String out = workshop.file("growth" + tests).toString();
    Map<String, Cost> costs = new LinkedHashMap<>();
    costs.put(
        "run",
        cost(
            1,
            "run",
            classes,
            "--target=sim",
            "--sim=unkind=0",
            "--test=growth/*",
            "--out=" + out));
    int ran = Summary.read(Path.of(out)).tests().size();
    if (ran != tests * 100) {
      throw new IllegalStateException("the run of " + tests + " tests has " + ran + " cases");
    }
    costs.put("report", cost(1, "report", out));
    costs.put("compare", cost(0, "compare", classes, out, out));
    return costs;
  }

  private Path compile(int tests) {
    try {
      Path folder = Files.createDirectory(workshop.file("growth-classes" + tests));
      List<String> arguments =
          new ArrayList<>(List.of("-parameters", "-proc:none", "-d", folder.toString()));
      for (int part = 0; part < tests / 10; part++) {
        String methods =
            IntStream.range(part * 10, part * 10 + 10).mapToObj(TEST::formatted).collect(joining());
        arguments.add(
            Files.writeString(
                    folder.resolve("Part" + part + ".java"), SUITE.formatted(part, methods))
                .toString());
      }
      if (ToolProvider.getSystemJavaCompiler()
              .run(null, null, null, arguments.toArray(String[]::new))
          != 0) {
        throw new IllegalStateException("the generated tests do not compile");
      }
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Cost cost(int status, String... arguments) {
    ProcessBuilder command = workshop.current().jar(List.of(arguments));
    Path said = workshop.file("growth.txt");
    long start = System.nanoTime();
    Process process = Tether.start(command.redirectErrorStream(true).redirectOutput(said.toFile()));
    long most = 0;
    while (!Threads.ended(process, Duration.ofMillis(20))
        && System.nanoTime() - start < TIMEOUT.toNanos()) {
      most = Math.max(most, Meters.mostResidentBytes(process.pid()));
    }
    long nanos = System.nanoTime() - start;
    if (process.isAlive() || process.exitValue() != status) {
      process.destroyForcibly();
      throw new IllegalStateException(
          command.command() + " went wrong: " + ProcFiles.read(said).orElse(""));
    }
    return new Cost(nanos, most);
  }
}
