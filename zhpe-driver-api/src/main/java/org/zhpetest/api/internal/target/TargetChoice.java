package org.zhpetest.api.internal.target;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.zhpetest.api.value.Choices;
import org.zhpetest.api.value.Numbers;
import org.zhpetest.api.value.Times;

/**
 * What the user said about where to run.
 *
 * @param name {@code sim}, {@code device} or {@code vm}; empty to take what this machine has
 * @param simulatorSettings the shape of the simulator
 * @param vmOptions those that only the vm target takes, as they were given
 * @param patience how long to wait for a device that another run has
 */
public record TargetChoice(
    Optional<String> name,
    Optional<Path> devfile,
    List<Target.Fam> famModules,
    Map<String, String> simulatorSettings,
    Map<String, String> vmOptions,
    Duration patience) {
  public static final String SIM = "sim";
  public static final String DEVICE = "device";
  public static final String VM = "vm";

  private static final List<String> TARGETS = List.of(SIM, DEVICE, VM);

  /** The names of the options that {@link #parse} reads. */
  public static final List<String> OPTIONS =
      Stream.concat(
              Stream.of("target", "devfile", "wait", "fam", "sim", "defect"),
              VmOptions.NAMES.stream())
          .toList();

  /** A choice that does not wait for a device. */
  public TargetChoice(
      Optional<String> name,
      Optional<Path> devfile,
      List<Target.Fam> famModules,
      Map<String, String> simulatorSettings,
      Map<String, String> vmOptions) {
    this(name, devfile, famModules, simulatorSettings, vmOptions, Duration.ZERO);
  }

  /** Reads options by name. One that may be repeated has its values joined by commas. */
  public static TargetChoice parse(Map<String, String> options) {
    Map<String, String> settings = new LinkedHashMap<>();
    pairs(options, "sim").forEach((name, value) -> settings.put(settingName(name), value));
    Map<String, String> vmOptions = new LinkedHashMap<>(options);
    vmOptions.keySet().retainAll(VmOptions.NAMES);
    Optional.ofNullable(options.get("defect")).ifPresent(defect -> settings.put("defect", defect));
    return new TargetChoice(
        Optional.ofNullable(options.get("target"))
            .map(name -> Choices.find(name, TARGETS).orElse(name)),
        Optional.ofNullable(options.get("devfile")).map(Path::of),
        values(options, "fam", ",").stream().map(TargetChoice::fam).toList(),
        settings,
        vmOptions,
        Times.parse(
            "--wait",
            options.getOrDefault("wait", "0"),
            ChronoUnit.SECONDS,
            Duration.ZERO,
            Duration.ofDays(7)));
  }

  /** The name of a simulator's setting or a module parameter, as it is known. */
  public static String settingName(String typed) {
    return typed.toLowerCase(Locale.ROOT).replace('-', '_');
  }

  /** In {@code 0x40,2M} the size would pass for a second module, which would be overwritten. */
  private static Target.Fam fam(String text) {
    if (Numbers.isSize(text)) {
      throw new BadInputException("a FAM is GCID or GCID:SIZE, but '" + text + "' is only a size");
    }
    return Target.Fam.parse(text);
  }

  /** The same choice with another shape of simulator. */
  public TargetChoice withSettings(Map<String, String> settings) {
    return new TargetChoice(name, devfile, famModules, settings, vmOptions, patience);
  }

  static Map<String, String> pairs(Map<String, String> options, String name) {
    Map<String, String> pairs = new LinkedHashMap<>();
    // A value may hold commas too, as page grids do.
    for (String pair : values(options, name, ",(?=\\s*[\\w-]+=)")) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2) {
        throw new BadInputException("--" + name + " takes NAME=VALUE, not '" + pair + "'");
      }
      pairs.put(parts[0].strip(), parts[1].strip());
    }
    return pairs;
  }

  private static List<String> values(Map<String, String> options, String name, String separator) {
    String text = options.get(name);
    return text == null ? List.of() : List.of(text.split(separator, -1));
  }

  /** Finds the target. No target ever stands in for another. */
  public Target resolve() {
    return resolve(Path.of("/"));
  }

  /** As {@link #resolve()}, with /dev, /proc and /sys under {@code root}. */
  public Target resolve(Path root) {
    return resolve(root, false);
  }

  /** As {@link #resolve()}, for programs that may share a device with each other, but no run. */
  public Target resolveShared() {
    return resolve(Path.of("/"), true);
  }

  Target resolve(Path root, boolean shared) {
    if (!isVm() && !vmOptions.isEmpty()) {
      throw new BadInputException(
          "--" + vmOptions.keySet().iterator().next() + " is for the vm target; add --target vm");
    }
    if (!isVm() && !isSimulator(root)) {
      if (!simulatorSettings.isEmpty()) {
        throw new BadInputException(
            "--sim and --defect shape the simulator, but the target is the device; add --target"
                + " sim");
      }
      return PreloadedTarget.standsBehind(devicePath(root))
          ? new PreloadedTarget(famModules)
          : new DeviceTarget(root, devicePath(root), famModules, shared, patience);
    }
    if (devfile.isPresent()) {
      throw new BadInputException(
          "--devfile names a device, but the target is the " + (isVm() ? "vm" : "simulator"));
    }
    Map<String, String> settings = new LinkedHashMap<>(simulatorSettings);
    if (!famModules.isEmpty()) {
      settings.put(
          "fam",
          famModules.stream().map(fam -> fam.gcid() + ":" + fam.bytes()).collect(joining(",")));
    }
    return isVm()
        ? service(VmProvider.class).create(VmOptions.parse(vmOptions), settings)
        : simulator().create(settings);
  }

  public boolean isVm() {
    return name.equals(Optional.of(VM));
  }

  /** Whether {@link #resolve()} gives the simulator. */
  public boolean isSimulator() {
    return isSimulator(Path.of("/"));
  }

  private boolean isSimulator(Path root) {
    if (name.isPresent()) {
      return switch (name.get()) {
        case SIM -> true;
        case DEVICE, VM -> false;
        default ->
            throw new BadInputException(
                "unknown target '"
                    + name.get()
                    + "'"
                    + Nearest.hint(name.get(), TARGETS)
                    + "; the targets are sim, device and vm");
      };
    }
    if (devfile.isPresent() || Files.exists(devicePath(root))) {
      return false;
    }
    Optional<Path> bridge = findBridge(root);
    if (bridge.isPresent()) {
      throw new NoTargetException(
          "this machine has a zhpe bridge at "
              + bridge.get().getFileName()
              + " but no "
              + devicePath(root)
              + "; load the driver, or ask for the simulator with --target sim");
    }
    return true;
  }

  private Path devicePath(Path root) {
    return devfile.orElse(root.resolve("dev/zhpe"));
  }

  public static SimulatorProvider simulator() {
    return service(SimulatorProvider.class);
  }

  private static <T> T service(Class<T> type) {
    return ServiceLoader.load(type)
        .findFirst()
        .orElseThrow(() -> new NoTargetException("zhpe-simulator is not on the class path"));
  }

  private static Optional<Path> findBridge(Path root) {
    Path bus = root.resolve("sys/bus/pci/devices");
    if (!Files.isDirectory(bus)) {
      return Optional.empty();
    }
    try (DirectoryStream<Path> functions = Files.newDirectoryStream(bus)) {
      for (Path function : functions) {
        if (Files.readString(function.resolve("vendor")).strip().equals("0x1590")
            && Files.readString(function.resolve("device")).strip().equals("0x0290")) {
          return Optional.of(function);
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      throw new NoTargetException(
          "cannot tell whether this machine has a zhpe bridge ("
              + e
              + "); name the target with --target");
    }
  }
}
