package org.zhpetest.api.internal.target;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.zhpetest.api.internal.kernel.Subject;

/** Finds in sysfs how this machine's kernel would name what is under test. */
final class Subjects {
  /** This program's threads are called zhpe-test, and may be running when any driver fails. */
  private static final String ZHPE = "zhpe(?!-test)|iommu_v2|\\[1590:02(?:8f|90)\\]";

  private static final String RDMA =
      "infiniband|rdma|uverbs|knem|mlx[45]|mthca|hfi1|i40iw|bnxt_re|qedr|cxgb4|usnic|hns_roce"
          + "|(?<![a-z])(?:ib|iw|rxe|siw|qib|efa)(?![a-z])";

  private static final Set<String> BRIDGE_FUNCTIONS = Set.of("0x028f", "0x0290");
  private static final String IOMMU_CLASS = "0x0806";

  private Subjects() {}

  /** The zhpe driver and its bridge. */
  static Subject zhpe(Path root) {
    List<Path> functions =
        list(root.resolve("sys/bus/pci/devices")).stream()
            .filter(function -> read(function.resolve("vendor")).equals("0x1590"))
            .filter(function -> BRIDGE_FUNCTIONS.contains(read(function.resolve("device"))))
            .toList();
    return new Subject(Pattern.compile(ZHPE), withTheirPaths(root, functions));
  }

  /** The RDMA core, knem, and each adapter with its drivers. */
  static Subject rdma(Path root) {
    List<Path> functions = new ArrayList<>();
    for (Path adapter : list(root.resolve("sys/class/infiniband"))) {
      // Soft-RoCE has no device of its own, and sends through a network interface's.
      String parent = read(adapter.resolve("parent"));
      Path owner = parent.isEmpty() ? adapter : root.resolve("sys/class/net").resolve(parent);
      functions.add(owner.resolve("device"));
    }
    functions.removeIf(function -> !Files.exists(function));
    StringBuilder names = new StringBuilder(RDMA);
    for (Path function : functions) {
      if (Files.exists(function.resolve("driver"))) {
        String driver = String.valueOf(real(function.resolve("driver")).getFileName());
        names.append("|(?<![a-z])").append(Pattern.quote(driver)).append("(?![a-z])");
      }
    }
    return new Subject(Pattern.compile(names.toString()), withTheirPaths(root, functions));
  }

  /** A function's real path in sysfs names every port between it and its root complex. */
  private static Set<String> withTheirPaths(Path root, List<Path> functions) {
    Set<String> addresses = new HashSet<>();
    functions.forEach(function -> real(function).forEach(part -> addresses.add(part.toString())));
    if (!functions.isEmpty()) {
      list(root.resolve("sys/bus/pci/devices")).stream()
          .filter(function -> read(function.resolve("class")).startsWith(IOMMU_CLASS))
          .forEach(iommu -> addresses.add(String.valueOf(iommu.getFileName())));
    }
    return addresses;
  }

  // What sysfs does not show stays unknown, and a fault that cannot be placed is the subject's.
  private static List<Path> list(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    } catch (IOException | UncheckedIOException unknown) {
      return List.of();
    }
  }

  private static String read(Path attribute) {
    try {
      return Files.readString(attribute).strip();
    } catch (IOException unknown) {
      return "";
    }
  }

  private static Path real(Path link) {
    try {
      return link.toRealPath();
    } catch (IOException unknown) {
      return link;
    }
  }
}
