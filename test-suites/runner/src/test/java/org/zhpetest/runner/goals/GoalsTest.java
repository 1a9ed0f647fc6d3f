package org.zhpetest.runner.goals;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.zhpetest.sim.Simulator;
import picocli.CommandLine;

/** That ci/bench works. No speed is judged here. */
class GoalsTest {
  private final StringWriter output = new StringWriter();

  private int bench(String arguments) {
    PrintWriter writer = new PrintWriter(output, true);
    return new CommandLine(new Goals())
        .setOut(writer)
        .setErr(writer)
        .execute(arguments.split(" ", -1));
  }

  @Test
  void theCClientDrivesTheDaemonAndTheBareRing() throws Exception {
    try (Workshop workshop = new Workshop()) {
      for (String what : new String[] {"nop", "put-imm", "latency", "alone", "bare"}) {
        assertThat(workshop.cClient().ask(what, 1)).as(what).isPositive().isFinite();
      }
    }
  }

  @Test
  void theTableHasTheChosenRowsAndSaysWhatDidNotRun() {
    assertThat(bench("--repetitions 1 --millis 1 put ops.py")).as("%s", output).isZero();

    assertThat(output.toString())
        .containsPattern("PUT of 1 MiB, embedded +\\| [\\d.]+ GB/s +\\| memcpy: [\\d.]+ GB/s")
        .containsPattern("needs --hpe-driver DIR.* not run")
        .contains(" 1 not run, ")
        .doesNotContain("sha256");
  }

  @Test
  void badInputIsRefusedBeforeAnythingRuns() {
    assertThat(bench("put pot")).isEqualTo(2);
    assertThat(bench("--hpe-driver nowhere")).isEqualTo(2);

    assertThat(output.toString())
        .contains("no row is named pot", "nowhere/tests/ops.py does not exist")
        .doesNotContain("Measuring");
  }

  @Test
  void aRowIsJudgedByTheRatioOfItsMedians() {
    Method.Pair pair = new Method(3, Duration.ZERO).compare(length -> 9, length -> 10);

    assertThat(Row.compared("", Row.Unit.NANOS, "C", pair, Goal.atLeast(0.95)).cells())
        .containsExactly("", "9 ns", "C: 10 ns", "0.9 (0.9 to 0.9)", "at least 0.95", "**missed**");
    assertThat(Goal.atMost(1.05).judge(pair.ratio())).isEqualTo(Row.Verdict.MET);
  }

  @Test
  void submittingAndWaitingAllocateNothing() {
    try (Simulator simulator = Simulator.start(Map.of("unkind", "0"), 1);
        Loopback loopback = new Loopback(simulator.newProcess(0))) {
      Method.Trial bytesPerCommand = loopback.trial("allocation");

      assertThat(new Method(21, Duration.ofMillis(1)).median(bytesPerCommand)).isZero();
    }
  }
}
