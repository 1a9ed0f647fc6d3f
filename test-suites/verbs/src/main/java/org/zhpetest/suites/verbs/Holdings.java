package org.zhpetest.suites.verbs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.zhpetest.api.os.Memory;
import org.zhpetest.core.process.ProcFiles;

/** What this process holds of the RDMA subsystem, as /proc shows it. */
record Holdings(long descriptors, long mappings, long pinnedPages) {
  static Holdings now() throws IOException {
    try (Stream<String> status = Files.lines(Path.of("/proc/self/status"));
        Stream<String> maps = Files.lines(Path.of("/proc/self/maps"));
        Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return new Holdings(
          descriptors.filter(Holdings::isRdma).count(),
          maps.filter(line -> line.contains("/dev/infiniband/")).count(),
          ProcFiles.bytes(status, "VmPin:").orElseThrow() / Memory.PAGE_BYTES);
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
