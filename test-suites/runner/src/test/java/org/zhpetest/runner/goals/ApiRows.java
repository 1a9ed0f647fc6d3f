package org.zhpetest.runner.goals;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.zhpetest.runner.goals.Row.Unit;

/** Our API beside other clients of one daemon. */
record ApiRows(Method method, Workshop workshop) {
  private static final int FEW_COMMANDS = 4096;
  private static final int MANY_COMMANDS = 1_000_000;

  List<Row> nop() {
    return List.of(besideC("NOP per second", "nop", Unit.PER_SECOND, Goal.atLeast(0.98)));
  }

  List<Row> putImmediate() {
    return List.of(
        besideC("8-byte PUT_IMM per second", "put-imm", Unit.PER_SECOND, Goal.atLeast(0.95)));
  }

  List<Row> latency() {
    return List.of(besideC("round trip at depth 1", "latency", Unit.MICROS, Goal.atMost(1.05)));
  }

  List<Row> alone() {
    Method.Pair pair =
        method.compare(workshop.javaClient().trial("alone"), workshop.cClient().trial("alone"));
    return List.of(
        Row.compared("submitting and reaping alone", Unit.NANOS, "C", pair, Goal.atMost(1.5)));
  }

  List<Row> opsPy(Optional<Path> checkout) {
    String what = "NOP per second";
    Goal goal = Goal.atLeast(20);
    if (checkout.isEmpty()) {
      return List.of(Row.notRun(what, "ops.py: needs --hpe-driver DIR", goal));
    }
    // It times nothing itself, so its start-up is taken off.
    Method.Trial script =
        length ->
            MANY_COMMANDS
                / (seconds(checkout.get(), FEW_COMMANDS + MANY_COMMANDS)
                    - seconds(checkout.get(), FEW_COMMANDS));
    Method.Pair pair = method.fewer().compare(workshop.benchClient().trial("nop"), script);
    return List.of(Row.compared(what, Unit.PER_SECOND, "ops.py", pair, goal));
  }

  List<Row> allocation() {
    return List.of(
        Row.single(
            "allocation per command",
            Unit.BYTES,
            method.median(workshop.javaClient().trial("allocation")),
            new Goal("0 bytes", bytes -> bytes == 0)));
  }

  private Row besideC(String what, String trial, Unit unit, Goal goal) {
    Method.Pair pair =
        method.compare(workshop.benchClient().trial(trial), workshop.cClient().trial(trial));
    return Row.compared(what, unit, "C", pair, goal);
  }

  private double seconds(Path checkout, int commands) {
    ProcessBuilder script =
        workshop
            .kindDaemon()
            .client(
                List.of(
                    "taskset",
                    "-c",
                    "" + Cpus.CLIENT,
                    "python3",
                    "-B",
                    "ops.py",
                    "-o",
                    "nop",
                    "-c",
                    "" + commands))
            .directory(checkout.resolve("tests").toFile());
    long start = System.nanoTime();
    Child.run(script);
    return (System.nanoTime() - start) / 1e9;
  }
}
