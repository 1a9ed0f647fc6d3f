package org.zhpetest.runner.internal.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;

/** A run in a JVM of its own. It reads its plan from one line, and prints a line for each event. */
public final class SessionMain {
  /** Tells events from whatever else the JVM prints. */
  static final String MARK = "zhpe-bench-event ";

  private SessionMain() {}

  public static void main(String[] arguments) throws IOException {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    Plan plan =
        Json.MAPPER.readValue(
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), Plan.class);
    // The JSON library sets itself up at first use, which must not fall into a measurement.
    out.println(MARK + Json.line(new Event.Beat(0)));
    Session.run(plan, event -> out.println(MARK + Json.line(event)));
    System.exit(0);
  }
}
