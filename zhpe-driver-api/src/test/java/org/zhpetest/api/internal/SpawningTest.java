package org.zhpetest.api.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SpawningTest {
  @Test
  void aPipeHangsUpAlthoughProcessesAreStarting() throws Exception {
    FutureTask<Void> starter =
        new FutureTask<>(
            () -> {
              for (int i = 0; i < 100; i++) {
                Spawning.start(new ProcessBuilder("true")).waitFor(1, TimeUnit.MINUTES);
              }
              return null;
            });
    new Thread(starter).start();

    int stillRead = 0;
    while (!starter.isDone()) {
      int[] ends = Libc.pipe();
      Libc.close(ends[0]);
      Spawning.awaitExec();
      stillRead += Libc.C.write(ends[1], new byte[1], 1) == 1 ? 1 : 0;
      Libc.close(ends[1]);
    }

    starter.get();
    assertThat(stillRead).isZero();
  }
}
