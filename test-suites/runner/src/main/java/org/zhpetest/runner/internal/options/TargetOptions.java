package org.zhpetest.runner.internal.options;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.run.OptionLayers;
import org.zhpetest.runner.internal.Cli;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say where to run. */
public final class TargetOptions {
  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(
      names = "--lab",
      paramLabel = "FILE",
      description = "A file that describes this node. Flags and -Dzhpe.* properties override it.")
  private @Nullable String lab;

  @Option(
      names = "--target",
      paramLabel = "T",
      description = "sim, device or vm. Default: device if /dev/zhpe exists, else sim.")
  private @Nullable String target;

  @Option(names = "--devfile", paramLabel = "FILE", description = "The device, if not /dev/zhpe.")
  private @Nullable String devfile;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "How long to wait for a device that another run has. Default: 0.")
  private @Nullable String wait;

  @Option(
      names = "--fam",
      paramLabel = "GCID[:SIZE]",
      description = "A FAM module whose first SIZE bytes (default 2M) may be overwritten.")
  private List<String> famModules = new ArrayList<>();

  @Option(
      names = "--sim",
      paramLabel = "NAME=VALUE",
      description = "A setting or module parameter of the simulator, such as platform=carbon.")
  private List<String> settings = new ArrayList<>();

  @Option(
      names = "--defect",
      paramLabel = "NAME",
      description = "Makes the simulator misbehave; defects --list shows the names.")
  private @Nullable String defect;

  @Option(
      names = "--kernel",
      paramLabel = "IMAGE",
      description = "The kernel that the vm target boots.")
  private @Nullable String kernel;

  @Option(
      names = "--headers",
      paramLabel = "DIR",
      description = "That kernel's headers or build tree, if they are not beside it.")
  private @Nullable String headers;

  @Option(
      names = "--module",
      paramLabel = "FILE",
      description = "The zhpe.ko that the vm target loads.")
  private @Nullable String module;

  @Option(names = "--param", paramLabel = "NAME=VALUE", description = "A parameter of that module.")
  private List<String> parameters = new ArrayList<>();

  @Option(
      names = "--guest-cpus",
      paramLabel = "N",
      description = "The processors of each of the vm target's guests. Default: 2.")
  private @Nullable String guestCpus;

  public TargetOptions() {}

  public TargetChoice choice() {
    return OptionLayers.target(Cli.overProperties(requireNonNull(command), byName()));
  }

  /** The options that were given, under the names of their Maven properties. */
  public Map<String, String> byName() {
    Map<String, String> options = new LinkedHashMap<>();
    put(options, "lab", lab);
    put(options, "target", target);
    put(options, "wait", wait);
    put(options, "devfile", devfile);
    put(options, "fam", famModules);
    put(options, "sim", settings);
    put(options, "defect", defect);
    put(options, "kernel", kernel);
    put(options, "headers", headers);
    put(options, "module", module);
    put(options, "param", parameters);
    put(options, "guest-cpus", guestCpus);

    return options;
  }

  public static void put(Map<String, String> options, String name, @Nullable String value) {
    if (value != null) {
      options.put(name, value);
    }
  }

  /** A switch takes an optional value, so that it can undo the lab file's. */
  public static void put(Map<String, String> options, String name, @Nullable Boolean value) {
    put(options, name, value == null ? null : value.toString());
  }

  public static void put(Map<String, String> options, String name, List<String> values) {
    put(options, name, values.isEmpty() ? null : String.join(",", values));
  }
}
