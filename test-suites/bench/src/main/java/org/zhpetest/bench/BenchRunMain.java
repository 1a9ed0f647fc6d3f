package org.zhpetest.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;

/** A run in a JVM of its own. It reads its plan from one line, and prints a line for each event. */
public final class BenchRunMain {
  /** Tells events from whatever else the JVM prints. */
  static final String MARK = "zhpe-bench-event ";

  private BenchRunMain() {}

  public static void main(String[] arguments) throws IOException {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    BenchPlan plan =
        BenchJson.MAPPER.readValue(
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(),
            BenchPlan.class);
    // The JSON library sets itself up at first use, which must not fall into a measurement.
    out.println(MARK + BenchJson.line(new RunEvent.Beat(0)));
    BenchRun.run(plan, event -> out.println(MARK + BenchJson.line(event)));
    System.exit(0);
  }
}
