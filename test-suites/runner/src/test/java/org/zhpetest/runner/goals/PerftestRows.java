package org.zhpetest.runner.goals;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.zhpetest.bench.AdapterSite;
import org.zhpetest.bench.BenchPlan;
import org.zhpetest.bench.Benchmark;
import org.zhpetest.bench.Report;
import org.zhpetest.bench.Workload;
import org.zhpetest.core.config.Options;
import org.zhpetest.guest.Guest;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.harness.results.Json;
import org.zhpetest.rdma.adapter.SoftRoce;

/** {@code bench --adapter} beside perftest, on Soft-RoCE in one boot of a guest. */
record PerftestRows(Method method) {
  private static final Duration LIMIT = Duration.ofMinutes(3);
  private static final Row.Unit THOUSANDS = new Row.Unit(" k/s", 1e3);

  /**
   * What {@code bench} does too: GID 1 is that of IPv4, and nothing is inline. The server has the
   * lowest priority, since that of SEND spins on the guest's one processor.
   */
  private static final String BOTH_SIDES =
      """
      run="$* -d rxe0 -x 1 -F --use_old_post_send"
      nice -n 19 $run >/dev/shm/server 2>&1 &
      until grep -qs ':4853 0*:0000 0A' /proc/net/tcp /proc/net/tcp6; do kill -0 $!; sleep 0.05; done
      $run 127.0.0.1
      wait $!
      """;

  /**
   * One row. {@code requests} is perftest's count, which lasts about as long as a run of ours.
   *
   * <p>ib_write_lat and ib_send_lat give half of a ping-pong between two spinning processes. A rate
   * at depth 1 is of the same round trip as ours, from the post to the completion.
   */
  private record Match(String op, int bytes, int depth, int requests, String program) {
    boolean isLatency() {
      return program.endsWith("_lat");
    }

    Workload workload() {
      return new Workload(op, bytes, depth, 1, 1, Workload.RC, false, 0, 0, null);
    }

    String command() {
      boolean atomic = op.equals("add");
      return program
          + (" -n " + requests)
          + (atomic ? "" : " -s " + bytes)
          + (atomic || op.equals("read") ? " -o 16" : " -I 0")
          + (isLatency() ? "" : " -N -Q 1 -t " + depth)
          + (op.equals("send") ? " -r " + requests : "");
    }
  }

  private static final List<Match> MATCHES =
      List.of(
          new Match("read", 64, 1, 4000, "ib_read_lat"),
          new Match("add", 8, 1, 4000, "ib_atomic_lat"),
          new Match("write", 64, 1, 4000, "ib_write_bw"),
          new Match("send", 64, 1, 4000, "ib_send_bw"),
          new Match("write", 64, 64, 4000, "ib_write_bw"),
          new Match("write", 65536, 64, 256, "ib_write_bw"),
          new Match("read", 65536, 64, 256, "ib_read_bw"),
          new Match("send", 65536, 64, 256, "ib_send_bw"));

  List<Row> all() {
    if (Programs.lookUp("ib_write_bw", System.getenv()).isEmpty()) {
      return List.of(Row.notRun("verbs", "needs perftest (ci/install --nightly)", Goal.NONE));
    }
    double[][] ours = new double[MATCHES.size()][method.repetitions()];
    double[][] theirs = new double[MATCHES.size()][method.repetitions()];
    try (AdapterSite site = new AdapterSite(new Options(Map.of("adapter", SoftRoce.NAME)))) {
      for (int turn = 0; turn < method.repetitions(); turn++) {
        JsonNode results = bench(site);
        for (int i = 0; i < MATCHES.size(); i++) {
          Match match = MATCHES.get(i);
          String figure = match.isLatency() ? "latencyNanos/p50" : "opsPerSecond";
          ours[i][turn] = results.requiredAt("/" + i + "/figures/" + figure).asDouble();
          theirs[i][turn] = perftest(site.guest(), match);
        }
      }
    }
    return IntStream.range(0, MATCHES.size())
        .mapToObj(i -> row(MATCHES.get(i), Method.pair(ours[i], theirs[i])))
        .toList();
  }

  private static Row row(Match match, Method.Pair pair) {
    String what =
        "Soft-RoCE: %s of %s bytes at depth %s"
            .formatted(match.op.toUpperCase(Locale.ROOT), match.bytes, match.depth);
    Row.Unit unit = match.isLatency() ? Row.Unit.MICROS : THOUSANDS;
    return Row.compared(what, unit, match.program, pair, Goal.NONE);
  }

  /** One run, in a new JVM. */
  private JsonNode bench(AdapterSite site) {
    long nanos = method.length().toNanos();
    BenchPlan plan =
        site.plan(
            MATCHES.stream().map(Match::workload).toList(),
            new BenchPlan.Timing(nanos / 3, nanos, 0, LIMIT.toNanos()),
            List.of(),
            1,
            new BenchPlan.Interaction(0, false, false));
    Report report =
        new Benchmark(plan, site, 1, Duration.ZERO, LIMIT, note -> {}).run(Optional.empty());
    if (report.exitStatus() != 0) {
      throw new IllegalStateException(String.join("\n", report.findings()));
    }
    return Json.MAPPER.valueToTree(report).required("results");
  }

  /** The median latency in nanoseconds, or requests a second. */
  private static double perftest(Guest guest, Match match) {
    Output output = guest.shell(LIMIT, "set -- " + match.command() + "\n" + BOTH_SIDES);
    // The columns are: bytes, iterations, and then min, max, typical; or peak, MiB/s, Mpps.
    Matcher line =
        Pattern.compile(
                "(?m)^ *%s +%s +\\S+\\s+\\S+\\s+(\\S+)".formatted(match.bytes, match.requests))
            .matcher(output.stdout());
    if (output.status() != 0 || !line.find()) {
      throw new IllegalStateException(match.command() + " failed:\n" + output.text());
    }
    return Double.parseDouble(line.group(1)) * (match.isLatency() ? 1e3 : 1e6);
  }
}
