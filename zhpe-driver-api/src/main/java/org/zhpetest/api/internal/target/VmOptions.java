package org.zhpetest.api.internal.target;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the {@code vm} target boots and loads.
 *
 * @param headers where the kernel's headers are, if not in a usual place
 * @param parameters the module's
 */
public record VmOptions(
    Path kernel, Optional<Path> headers, Path module, Map<String, String> parameters) {
  static final List<String> NAMES = List.of("kernel", "headers", "module", "param");

  static VmOptions parse(Map<String, String> options) {
    return new VmOptions(
        required(options, "kernel", "IMAGE, the kernel that the module was built for"),
        Optional.ofNullable(options.get("headers")).map(Path::of),
        required(options, "module", "FILE, the zhpe.ko to test"),
        TargetChoice.pairs(options, "param"));
  }

  private static Path required(Map<String, String> options, String name, String what) {
    String value = options.get(name);
    if (value == null) {
      throw new BadInputException("--target vm needs --" + name + " " + what);
    }
    return Path.of(value);
  }
}
