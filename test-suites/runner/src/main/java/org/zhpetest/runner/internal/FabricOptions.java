package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.core.target.TargetOptions;
import picocli.CommandLine.Option;

/** The options that shape a daemon's fabric. */
final class FabricOptions {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Settings as NAME=VALUE lines. Options override them.")
  private @Nullable Path config;

  @Option(names = "--nodes", paramLabel = "N", description = "How many nodes. Default: 2.")
  private @Nullable String nodes;

  @Option(
      names = "--gcid",
      paramLabel = "GCID",
      description = "The GCID of the next node. The others count up.")
  private List<String> gcids = new ArrayList<>();

  @Option(
      names = "--fam",
      paramLabel = "GCID[:SIZE]",
      description = "A FAM module, or none. Default: 0x40:8G.")
  private List<String> famModules = new ArrayList<>();

  @Option(
      names = "--platform",
      paramLabel = "NAME",
      description = "wildcat, pfslice or carbon. Default: wildcat.")
  private @Nullable String platform;

  @Option(
      names = "--sim",
      paramLabel = "NAME=VALUE",
      description = "Any setting or module parameter of the simulator.")
  private List<String> settings = new ArrayList<>();

  @Option(names = "--defect", paramLabel = "NAME", description = "Makes the simulator misbehave.")
  private @Nullable String defect;

  @Option(
      names = "--fault",
      paramLabel = "FAULT",
      description = {
        "A fault for the programs to meet; may be repeated. FROM and UNTIL are counts of commands,"
            + " or times such as 2s:",
        "link-down:GCID[@FROM[..UNTIL]]",
        "delay:TIME[:GCID][@FROM[..UNTIL]]",
        "vanish:GCID[@FROM]",
        "no-memory[:REQUEST]@N[..LAST]"
      })
  private List<String> faults = new ArrayList<>();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides UUIDs and reordering. Default: 1.")
  private @Nullable String seed;

  boolean areGiven() {
    return config != null || seed != null || !settings().isEmpty();
  }

  Map<String, String> settings() {
    Options general = new Options(Map.of()).with(TargetOptions.SETTINGS, joined(settings));
    Map<String, String> all = new LinkedHashMap<>(TargetChoice.of(general).simulatorSettings());
    BiConsumer<String, @Nullable String> put =
        (name, value) -> all.compute(name, (any, before) -> value == null ? before : value);
    put.accept("nodes", nodes);
    put.accept("genz_gcid", joined(gcids));
    put.accept("fam", joined(famModules));
    put.accept("platform", platform);
    put.accept("defect", defect);
    put.accept("fault", joined(faults));
    return config == null ? all : FabricFile.read(config, all);
  }

  long seed() {
    return seed == null ? 1 : Numbers.bits("--seed", seed);
  }

  private static @Nullable String joined(List<String> values) {
    return values.isEmpty() ? null : String.join(",", values);
  }
}
