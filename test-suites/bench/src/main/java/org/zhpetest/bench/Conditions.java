package org.zhpetest.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.zhpetest.api.os.ModuleParameters;
import org.zhpetest.core.Text;
import org.zhpetest.core.target.Machine;
import org.zhpetest.core.target.Target;
import org.zhpetest.harness.vm.GuestNodes;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.PlacedAdapter;
import org.zhpetest.rdma.verbs.RdmaCore;

/**
 * What the figures depend on.
 *
 * @param conditions what must be the same for two results to be compared
 * @param subject what is under test, and may differ
 */
record Conditions(boolean simulated, Map<String, String> conditions, Map<String, String> subject)
    implements RunEvent {
  private static final Set<String> MISBEHAVIOUR = Set.of("fault", "defect");

  /** Found in the JVM that has the driver. */
  static Conditions of(BenchPlan plan, Target target, Machine machine) {
    ModuleParameters parameters = machine.host().parameters();
    String platform = parameters.text("platform");
    boolean vm = target instanceof GuestNodes;
    // Carbon is HPE's own simulator, under a real kernel.
    boolean simulated = vm || !target.hasRealKernel() || platform.equals("carbon");
    Map<String, String> conditions = ofAny(plan, simulated);
    conditions.put("platform", platform);
    if (vm) {
      // Figures of commands that a guest submitted cannot be compared with these.
      conditions.put("submitted by", "the host");
    }
    Map<String, String> subject = new TreeMap<>();
    subject.put("driver version", target.driverVersion());
    subject.put("kernel", target.kernelRelease());
    parameters.values().forEach((name, value) -> subject.put("parameter " + name, value));
    for (Map.Entry<String, String> setting : plan.settings().entrySet()) {
      Map<String, String> facts = MISBEHAVIOUR.contains(setting.getKey()) ? subject : conditions;
      facts.put("simulator " + setting.getKey(), setting.getValue());
    }
    return new Conditions(simulated, conditions, subject);
  }

  /** Found in the JVM that has the adapter. */
  static Conditions of(BenchPlan plan, Adapter adapter) {
    boolean simulated = adapter.isIsolated() || PlacedAdapter.isSoftware(adapter);
    Map<String, String> conditions = ofAny(plan, simulated);
    conditions.putAll(plan.settings());
    conditions.put("adapter", PlacedAdapter.driver(adapter) + ", part " + adapter.device().part());
    conditions.put("link layer", adapter.port().linkLayer().toString());
    conditions.put("MTU", Integer.toString(adapter.port().activeMtu().bytes()));
    Map<String, String> subject = new TreeMap<>();
    subject.put("firmware", adapter.device().firmware());
    subject.put("kernel", System.getProperty("os.version"));
    subject.put("rdma-core", RdmaCore.release());
    return new Conditions(simulated, conditions, subject);
  }

  private static Map<String, String> ofAny(BenchPlan plan, boolean simulated) {
    BenchPlan.Timing timing = plan.timing();
    String duration = Text.seconds(Duration.ofNanos(timing.durationNanos()));
    Map<String, String> conditions = new TreeMap<>();
    conditions.put("target", plan.target() + (simulated ? ", simulated" : ""));
    conditions.put("far side", plan.far().kind());
    conditions.put("CPU", cpuModel());
    conditions.put("CPUs", Integer.toString(Runtime.getRuntime().availableProcessors()));
    conditions.put("pinned to", plan.cpus().isEmpty() ? "none" : plan.cpus().toString());
    conditions.put("Java", Integer.toString(Runtime.version().feature()));
    conditions.put("length", timing.commands() > 0 ? timing.commands() + " commands" : duration);
    // The tool's own speed is in every figure. Count this up when that changes.
    conditions.put("method", "3");
    conditions.put("warm-up", Text.seconds(Duration.ofNanos(timing.warmUpNanos())));
    return conditions;
  }

  /** Each fact of either that the other does not share. */
  static List<String> differences(Map<String, String> before, Map<String, String> now) {

    return Stream.concat(before.keySet().stream(), now.keySet().stream())
        .distinct()
        .sorted()
        .filter(name -> !Objects.equals(before.get(name), now.get(name)))
        .map(name -> name + " was " + shown(before, name) + " and is " + shown(now, name))
        .toList();
  }

  private static String shown(Map<String, String> facts, String name) {
    return facts.getOrDefault(name, "not set");
  }

  private static String cpuModel() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse("unknown");
    } catch (IOException | UncheckedIOException e) {
      return "unknown";
    }
  }
}
