package org.zhpetest.runner.goals;

import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.runner.goals.Row.Unit;
import org.zhpetest.sim.Simulator;

/** The simulator beside what the machine can do. */
record SimulatorRows(Method method, Workshop workshop) {
  private static final Map<String, String> KIND = Map.of("unkind", "0");
  private static final int IDLE_LENGTHS = 5;

  List<Row> ring() {
    try (Simulator simulator = Simulator.start(KIND, 1);
        Loopback loopback = new Loopback(simulator.newProcess(0))) {
      Method.Pair pair = method.compare(loopback.trial("nop"), workshop.cClient().trial("bare"));
      return List.of(
          Row.compared(
              "simulator NOPs per second", Unit.PER_SECOND, "bare ring", pair, Goal.atLeast(0.7)));
    }
  }

  List<Row> embeddedPut() {
    try (Simulator simulator = Simulator.start(KIND, 1);
        Loopback loopback = new Loopback(simulator.newProcess(0))) {
      return List.of(put("embedded", loopback.trial("put"), loopback.trial("memcpy"), 0.95));
    }
  }

  List<Row> daemonPut() {
    Child client = workshop.javaClient();
    return List.of(put("through the daemon", client.trial("put"), client.trial("memcpy"), 0.7));
  }

  List<Row> idle() {
    Workshop.Daemon daemon = workshop.newDaemon("unkind=1");
    try (Child server = daemon.process();
        Child client = workshop.newJavaClient(daemon)) {
      // The client has one queue of its own.
      client.ask("queues", 9);
      Row few = idle("10", server);
      client.ask("queues", 990);
      return List.of(few, idle("1,000", server));
    }
  }

  private Row put(String how, Method.Trial put, Method.Trial memcpy, double goal) {
    return Row.compared(
        "PUT of 1 MiB, " + how,
        Unit.BYTES_PER_SECOND,
        "memcpy",
        method.compare(put, memcpy),
        Goal.atLeast(goal));
  }

  private Row idle(String queues, Child server) {
    Method.Trial share =
        length -> {
          long start = System.nanoTime();
          long before = Meters.cpuNanos(server.pid());
          Deadline end = Deadline.after(length.multipliedBy(IDLE_LENGTHS));
          while (end.remainingNanos() > 0) {
            LockSupport.parkNanos(end.remainingNanos());
          }
          return (double) (Meters.cpuNanos(server.pid()) - before) / (System.nanoTime() - start);
        };
    return Row.single(
        "an idle daemon with " + queues + " queues",
        Unit.PERCENT,
        method.fewer().median(share),
        new Goal("under 2% of a core", value -> value < 0.02));
  }
}
