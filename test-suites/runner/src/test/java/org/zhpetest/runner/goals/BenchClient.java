package org.zhpetest.runner.goals;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import org.zhpetest.runner.internal.Cli;

/** Answers the lines of ring_client.c with the bench command, whose files go to the argument. */
final class BenchClient {
  private static final String STREAM = " --depth 768 --window 256";

  private BenchClient() {}

  public static void main(String[] arguments) throws IOException {
    try (Scanner input = new Scanner(System.in, UTF_8)) {
      while (input.hasNext()) {
        System.out.println(measure(input.next(), input.nextInt(), arguments[0]));
      }
    }
  }

  private static double measure(String what, int millis, String folder) throws IOException {
    String rate = "/opsPerSecond";
    return switch (what) {
      case "nop" -> bench("--op nop" + STREAM, rate, millis, folder);
      case "put-imm" -> bench("--op put_imm --len 8" + STREAM, rate, millis, folder);
      case "latency" -> bench("--op nop --depth 1", "/latencyNanos/p50", millis, folder);
      default -> throw new IllegalArgumentException("unknown measurement " + what);
    };
  }

  private static double bench(String workload, String figure, int millis, String folder)
      throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of(("bench --target device --json --runs 1 " + workload).split(" ")));
    arguments.addAll(
        List.of(
            "--duration",
            "" + Math.max(1, millis) / 1e3,
            "--out",
            folder,
            "--cpu",
            "" + Cpus.CLIENT));
    StringWriter json = new StringWriter();
    StringWriter errors = new StringWriter();
    int status =
        Cli.execute(
            new PrintWriter(json), new PrintWriter(errors), arguments.toArray(String[]::new));
    if (status != 0) {
      throw new IllegalStateException(arguments + " failed:\n" + errors + json);
    }
    JsonNode result = new ObjectMapper().readTree(json.toString());
    return result.requiredAt("/results/0/figures" + figure).asDouble();
  }
}
