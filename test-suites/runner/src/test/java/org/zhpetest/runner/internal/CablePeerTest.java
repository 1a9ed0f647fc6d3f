package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.Text;
import org.zhpetest.guest.Guest;
import org.zhpetest.guest.GuestSpec;
import org.zhpetest.guest.Kernel;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.UnavailableException;
import org.zhpetest.harness.peer.KeyFile;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.rdma.adapter.SecondAdapter;
import org.zhpetest.rdma.adapter.SoftRoce;
import org.zhpetest.runner.Main;

/**
 * {@code peer} and {@code run --peer} as a lab types them, in a guest whose two Soft-RoCE devices
 * stand for the adapters of two nodes.
 */
@Tag("nightly")
class CablePeerTest {
  private static final Duration LIMIT = Duration.ofMinutes(20);
  private static final String KEY = "/run/peer.key";

  /** Between them they make every call of the service. */
  private static final String CASES =
      "verbs/peer-cable verbs/peer-atomic[direction=in] verbs/peer-cm[direction=in]"
          + " verbs/peer-ud[gid=ipv6,direction=out] verbs/peer-gone[direction=out]"
          + " verbs/peer-immediate[type=uc,direction=in]"
          + " verbs/peer-remote-key[op=read,direction=out]";

  @TempDir Path folder;

  @Test
  void theCasesPassOverTlsAndSshUntilAPeerDies() throws IOException {
    Path key = folder.resolve("key");
    new KeyFile(key).makeIfAbsent();
    Path out = folder.resolve("out");
    Output run;
    try (Guest guest = boot(key)) {
      String launch =
          guest.java(List.of(), Main.class).stream().map(Text::shellWord).collect(joining(" "));
      script("zhpe-test", "exec " + launch + " \"$@\"");
      script("ssh", "for last do :; done; exec sh -c \"$last\"");
      String path = "PATH=" + folder + ":/usr/bin:/bin";
      String said = folder.resolve("peer.txt").toString();
      String listen = "exec zhpe-test peer --timeout 120 --peer-key " + KEY + " >\"$0\" 2>&1";
      Process peer = guest.start(List.of("env", path, "sh", "-c", listen, said));
      await(peer, Path.of(said), "Listening at 127.0.0.1:42042");
      assertThat(Path.of(said)).content().contains("Lends the adapters rxe0, rxe1");

      List<String> command = new ArrayList<>(List.of("env", path, "zhpe-test", "run"));
      command.addAll(List.of("--peer", "127.0.0.1", "--peer", "ssh://stand-in.invalid"));
      command.addAll(
          List.of(
              "--adapter-address",
              "192.0.2.1",
              "--peer-key",
              KEY,
              "--timeout",
              "120",
              "--watchdog",
              "600"));
      command.addAll(List.of("--test", CASES, "--repeat", "2", "--out", out.toString()));
      Process running = guest.start(command);
      await(running, out.resolve("journal.jsonl"), "\"round\":2");
      peer.destroyForcibly();
      run = Programs.finish(running, LIMIT).orElseThrow();
    }

    assertThat(run.status()).as(run.text()).isEqualTo(125);
    assertThat(run.text()).contains(" 0 failed", "cannot reach the peer at 127.0.0.1:42042");
    Summary summary = Summary.read(out);
    assertThat(summary.tests())
        .hasSize(7)
        .allSatisfy(
            test -> {
              // Only in the second round.
              assertThat(test.failingSeeds()).as(test.message()).isSubsetOf(2L);
              assertThat(test.status() == Verdict.PASSED || test.isBrokenByEnvironment())
                  .as(test.message())
                  .isTrue();
            });
    assertThat(out.resolve("journal.jsonl"))
        .content()
        .contains("MTU 4096) on the peer at 127.0.0.1:42042", "MTU 4096) on the peer at ssh://");
  }

  /** The key must belong to the guest's root. */
  private Guest boot(Path key) {
    try {
      GuestSpec spec = new GuestSpec(Kernel.distribution()).memoryMib(2048).share(folder);
      return Guest.boot(
          SecondAdapter.ofRoce(SoftRoce.in(spec))
              .setUp("install -m 600 " + Text.shellWord(key.toString()) + " " + KEY));
    } catch (UnavailableException e) {
      assumeTrue(System.getProperty("zhpe.require") != null, e.getMessage());
      throw e;
    }
  }

  private void script(String name, String text) throws IOException {
    Path file = Files.writeString(folder.resolve(name), "#!/bin/sh\n" + text + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }

  private static void await(Process writer, Path file, String text) {
    Deadline deadline = Deadline.after(LIMIT);
    while (!contentOf(file).contains(text) && writer.isAlive() && deadline.remainingNanos() > 0) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
    assertThat(contentOf(file))
        .as(() -> Programs.finish(writer, Duration.ofSeconds(1)).map(Output::text).orElse(""))
        .contains(text);
  }

  private static String contentOf(Path file) {
    return Files.exists(file) ? new String(Uncheck.get(() -> Files.readAllBytes(file)), UTF_8) : "";
  }
}
