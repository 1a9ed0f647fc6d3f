package org.zhpetest.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.config.Options;
import org.zhpetest.guest.Guest;
import org.zhpetest.guest.Output;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.PlacedAdapter;
import org.zhpetest.rdma.adapter.SoftRoce;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.SendRequest;

/** That the checks of {@code bench --adapter} can fail, on Soft-RoCE in a guest. */
@Tag("nightly")
class AdapterFaultsTest {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  private static Workload workload(String op) {
    return new Workload(op, 8, 4, 1, 1, Workload.RC, false, 0, 0, null);
  }

  private static BenchPlan plan(AdapterSite site) {
    return site.plan(
        List.of(workload("write")),
        new BenchPlan.Timing(0, LIMIT.toNanos(), 0, LIMIT.toNanos()),
        List.of(),
        1,
        new BenchPlan.Interaction(1, false, false));
  }

  @Test
  void requestsThatGoWrongAreNoticedAndAPanicIsAFailure() {
    try (AdapterSite site = new AdapterSite(new Options(Map.of("adapter", SoftRoce.NAME)))) {
      Guest guest = site.guest();

      Output output = guest.run(LIMIT, guest.java(site.jvmOptions(), WrongRequests.class));

      assertThat(output.stdout())
          .as(output.text())
          .contains(
              "write, none: The destination has the wrong data",
              "read, none: The destination has the wrong data",
              "cas, none: The destination has the wrong data",
              "add, one fewer: The destination has the wrong data",
              "send, one fewer: Message 5 of 5 did not come",
              "send, one more: More messages arrived than the 3",
              "send, empty: Message 1 of 4, which had 8 bytes, ended with")
          .containsPattern("write, bad key: Request 1 of 4 failed: .*REM_ACCESS_ERR");

      Consumer<String> crashOnceSetUp =
          note -> {
            if (note.contains(": pid ")) {
              guest.start(List.of("/bin/sh", "-c", "echo c >/proc/sysrq-trigger"));
            }
          };
      Report report =
          new Benchmark(plan(site), site, 1, Duration.ZERO, LIMIT, crashOnceSetUp)
              .run(Optional.empty());

      assertThat(report.exitStatus()).isOne();
      assertThat(report.findings().get(0)).contains("FAILED write", "sysrq triggered crash");
    }
  }

  /** Runs in the guest. It posts other requests than those that are then verified. */
  static final class WrongRequests {
    public static void main(String[] arguments) {
      BenchPlan.Timing timing = new BenchPlan.Timing(0, 0, 0, 0);
      BenchPlan plan =
          new BenchPlan("", null, Map.of(), Map.of(), null, List.of(), timing, List.of(), 1, null);
      Adapter adapter =
          PlacedAdapter.open(new AdapterLoad(plan).newScope(Duration.ofSeconds(1)).newRig());
      for (String op : List.of("write", "read", "cas")) {
        attempt(adapter, op, "none", null, 0, 4);
      }
      attempt(adapter, "add", "one fewer", null, 4, 5);
      attempt(adapter, "send", "one fewer", null, 4, 5);
      attempt(adapter, "send", "one more", null, 4, 3);
      attempt(adapter, "send", "empty", SendRequest.send(), 4, 4);
      SendRequest stray = SendRequest.write(new RemoteAddress(4096, 1), adapter.spare());
      attempt(adapter, "write", "bad key", stray, 4, 4);
      System.exit(0);
    }

    private static void attempt(
        Adapter adapter, String op, String how, SendRequest instead, int posted, int verified) {
      Connection connection = AdapterLoad.connect(adapter, workload(op));
      RepeatedRequest right = RepeatedRequest.of(workload(op), connection, 1);
      RepeatedRequest used =
          instead == null ? right : new RepeatedRequest(instead, 4, right.reset(), right.verify());
      Pump pump = new RequestPump(workload(op), connection.requester(), used, new Histogram(3));
      try {
        pump.prepare(posted);
        int[] done = {0};
        Deadline.spinUntil(LIMIT, () -> (done[0] += pump.pump()) == posted);
        pump.verify(verified, LIMIT);
      } catch (AssertionError e) {
        System.out.println(op + ", " + how + ": " + e.getMessage());
      }
    }
  }
}
