package org.zhpetest.runner.internal.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class AffinityTest {
  @Test
  void onlyTheCallingThreadIsPinned() throws Exception {
    String all = allowedCpus();
    String last = all.replaceFirst(".*[-,]", "");
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try {
      Future<String> pinned =
          thread.submit(
              () -> {
                Affinity.pinThisThread(Integer.parseInt(last));
                return allowedCpus();
              });

      assertThat(pinned.get(1, TimeUnit.MINUTES)).isEqualTo(last);
      assertThat(allowedCpus()).isEqualTo(all);
    } finally {
      thread.shutdownNow();
    }
  }

  private static String allowedCpus() throws IOException {
    return Files.readString(Path.of("/proc/thread-self/status"))
        .replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
  }
}
