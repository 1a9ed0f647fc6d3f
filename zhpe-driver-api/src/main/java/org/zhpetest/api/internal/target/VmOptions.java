package org.zhpetest.api.internal.target;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.zhpetest.api.value.Numbers;

/**
 * What the {@code vm} target boots and loads.
 *
 * @param headers where the kernel's headers are, if not in a usual place
 * @param parameters the module's
 * @param cpus each guest's processors
 */
public record VmOptions(
    Path kernel, Optional<Path> headers, Path module, Map<String, String> parameters, int cpus) {
  private static final int MOST_CPUS = 8;

  public static final List<String> NAMES =
      List.of("kernel", "headers", "module", "param", "guest-cpus");

  static VmOptions parse(Map<String, String> options) {
    return new VmOptions(
        required(options, "kernel", "IMAGE, the kernel that the module was built for"),
        Optional.ofNullable(options.get("headers")).map(Path::of),
        required(options, "module", "FILE, the zhpe.ko to test"),
        TargetChoice.pairs(options, "param"),
        (int) Numbers.parse("--guest-cpus", options.getOrDefault("guest-cpus", "2"), 1, MOST_CPUS));
  }

  private static Path required(Map<String, String> options, String name, String what) {
    String value = options.get(name);
    if (value == null) {
      throw new BadInputException("--target vm needs --" + name + " " + what);
    }
    return Path.of(value);
  }
}
