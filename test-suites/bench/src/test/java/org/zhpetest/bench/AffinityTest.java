package org.zhpetest.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class AffinityTest {
  @Test
  void aPinnedThreadHasItsCpuToItselfUntilTheEnd() throws Exception {
    String all = allowedCpus();
    String last = all.replaceFirst(".*[-,]", "");
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try (Affinity affinity = new Affinity(List.of(Integer.parseInt(last)))) {
      Future<String> pinned =
          thread.submit(
              () -> {
                Affinity.pinThisThread(Integer.parseInt(last));
                return allowedCpus();
              });

      assertThat(pinned.get(1, TimeUnit.MINUTES)).isEqualTo(last);
      // With one CPU there is nowhere else to go.
      assertThat(allowedCpus().replaceFirst(".*[-,]", "").equals(last)).isEqualTo(all.equals(last));
    } finally {
      thread.shutdownNow();
    }
    assertThat(allowedCpus()).isEqualTo(all);
  }

  private static String allowedCpus() throws IOException {
    return Files.readString(Path.of("/proc/thread-self/status"))
        .replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
  }
}
