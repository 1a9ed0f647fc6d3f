package org.zhpetest.suites.verbs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.zhpetest.api.os.Memory;

/** What this process holds of the RDMA subsystem, as /proc shows it. */
record Holdings(long descriptors, long mappings, long pinnedPages) {
  static Holdings now() throws IOException {
    long pinnedKib =
        Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(line -> line.startsWith("VmPin:"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .findFirst()
            .orElseThrow();
    long mappings =
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.contains("/dev/infiniband/"))
            .count();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return new Holdings(
          descriptors.filter(Holdings::isRdma).count(),
          mappings,
          pinnedKib * 1024 / Memory.PAGE_BYTES);
    }
  }

  private static boolean isRdma(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().contains("infiniband");
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
