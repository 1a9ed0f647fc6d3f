package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.target.Preload;
import org.zhpetest.core.target.SimulatorProvider;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.sim.internal.unix.UnixSocket;

/**
 * A socket has one daemon. Threads stand for the commands, since they can start more nearly at
 * once.
 */
class OneDaemonTest {
  private static final int ROUNDS = 40;

  private final SimulatorProvider simulator = TargetChoice.simulator();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @TempDir Path folder;

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  private Path socket() {
    return folder.resolve("fabric");
  }

  private Optional<SimulatorProvider.Service> serve() {
    try {
      return Optional.of(
          simulator.serve(Map.of("nodes", "1"), 1, Optional.of(socket()), warning -> {}));
    } catch (BadInputException refused) {
      assertThat(refused).hasMessageContaining("already answers");
      return Optional.empty();
    }
  }

  @Test
  void ofThoseStartedTogetherExactlyOneRuns() throws Exception {
    CyclicBarrier together = new CyclicBarrier(3);
    Callable<Optional<SimulatorProvider.Service>> start =
        () -> {
          together.await();
          return serve();
        };
    for (int round = 0; round < ROUNDS; round++) {
      List<SimulatorProvider.Service> running = new ArrayList<>();
      try {
        for (Future<Optional<SimulatorProvider.Service>> each :
            threads.invokeAll(Collections.nCopies(3, start))) {
          each.get().ifPresent(running::add);
        }
        assertThat(running).hasSize(1);
        assertThat(simulator.answersAt(socket())).isTrue();
      } finally {
        running.forEach(SimulatorProvider.Service::close);
      }
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void oneThatStopsLeavesItsSuccessorAlone() throws Exception {
    SimulatorProvider.Service daemon = serve().orElseThrow();
    try {
      for (int round = 0; round < ROUNDS; round++) {
        Future<?> stopped = threads.submit(daemon::close);
        Optional<SimulatorProvider.Service> next = serve();
        stopped.get();
        daemon = next.or(this::serve).orElseThrow();

        assertThat(simulator.answersAt(socket())).isTrue();
        assertThat(Preload.filesOf(socket()).resolve(Preload.LIBRARY)).exists();
      }
    } finally {
      daemon.close();
    }
  }

  @Test
  void aDaemonThatTakesNoConnectionsIsNotWaitedForEver() {
    try (UnixSocket stopped = UnixSocket.listen(socket())) {
      assertTimeoutPreemptively(
          ToolProcess.TIMEOUT.dividedBy(4),
          () ->
              assertThatThrownBy(
                      () -> {
                        // Each connection stays in the backlog, until that is full.
                        while (simulator.answersAt(socket())) {}
                      })
                  .hasMessageContaining("takes no connections"));
    }
  }
}
