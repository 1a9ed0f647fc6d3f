package org.zhpetest.api.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

  @Test
  void aStartThatHangsHoldsOthersUpOnlyUntilTheirDeadline(@TempDir Path folder) throws Exception {
    File fifo = folder.resolve("fifo").toFile();
    new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor(1, TimeUnit.MINUTES);
    // Opening a FIFO waits for its other end.
    FutureTask<Process> hanging =
        new FutureTask<>(() -> Spawning.start(new ProcessBuilder("true").redirectInput(fifo)));
    new Thread(hanging).start();
    Duration brief = Duration.ofMillis(20);
    String error = "gave up after 20 ms of waiting for [true] to start";

    try {
      assertTimeoutPreemptively(
          Duration.ofSeconds(10),
          () -> {
            assertThatThrownBy(
                    () -> {
                      while (!hanging.isDone()) {
                        Spawning.awaitExec(brief);
                      }
                    })
                .isInstanceOf(Spawning.Stuck.class)
                .hasMessage(error);
            assertThatThrownBy(() -> Spawning.start(new ProcessBuilder("false"), brief))
                .isInstanceOf(IOException.class)
                .hasMessage(error);
          });
    } finally {
      RandomAccessFile otherEnd = new RandomAccessFile(fifo, "rw");
      try (otherEnd) {
        hanging.get(1, TimeUnit.MINUTES);
      }
    }
    Spawning.awaitExec(brief);
  }

  @Test
  void anInterruptIsKept() {
    Thread.currentThread().interrupt();

    Spawning.awaitExec();

    assertThat(Thread.interrupted()).isTrue();
  }
}
