package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --peer ssh://HOST}, on the nodes of a daemon. */
class SshPeerTest {
  private static final String ONE_TEST = "peer/transfer-datafile";

  @TempDir Path folder;

  @Test
  void theRunStartsItsPeerAndEndsIt() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      fabric.standInForSsh();
      launcher(fabric);

      // As in ci/archive. Through ssh, Java needs nothing for TLS.
      Map<String, String> few =
          Map.of("JDK_JAVA_OPTIONS", "--limit-modules=java.se,jdk.unsupported,jdk.zipfs");

      ToolProcess run =
          fabric.toolWith(
              few,
              0,
              "run",
              "--peer",
              "ssh://stand-in.invalid",
              "--test",
              ONE_TEST,
              "--out",
              folder.resolve("out"));

      assertThat(run.awaitStatus()).as(run.output()).isZero();
      assertThat(run.output()).contains("2 passed, 0 failed, 0 broken, 0 not run");
      assertThat(peer()).isEmpty();
      assertThat(folder.resolve("config")).doesNotExist();
    }
  }

  @Test
  @Tag("nightly")
  void throughSshdThePeerEndsWithARunThatEndsOrIsKilled() throws Exception {
    try (PrivateSshd sshd = new PrivateSshd(folder.resolve("sshd"));
        ServedFabric fabric = new ServedFabric(folder)) {
      fabric.script("ssh", sshd.ssh());
      Path launcher = launcher(fabric);
      String name = "ssh://" + PrivateSshd.USER + "@127.0.0.1:" + sshd.port;

      ToolProcess run = run(fabric, name, launcher, ONE_TEST + " peer/lifecycle-owner-ends");
      assertThat(run.awaitStatus()).as(run.output()).isZero();
      assertThat(run.output()).contains("0 failed, 0 broken, 0 not run");
      assertThat(peer()).isEmpty();

      ToolProcess killed = run(fabric, name, launcher, "peer/transfer-*");
      killed.awaitLine("Running peer");
      ProcessHandle peer = peer().orElseThrow();
      killed.close();
      assertThat(peer.onExit()).succeedsWithin(ToolProcess.TIMEOUT);
    }
  }

  @Test
  @Tag("nightly")
  void whatSshdRefusesIsExplained() throws Exception {
    try (PrivateSshd sshd = new PrivateSshd(folder.resolve("sshd"));
        ServedFabric fabric = new ServedFabric(folder)) {
      fabric.script("ssh", sshd.ssh());
      String host = "@127.0.0.1:" + sshd.port;
      String name = "ssh://" + PrivateSshd.USER + host;

      assertRefused(run(fabric, name, "~/absent", ONE_TEST), "found no ./absent there");
      assertRefused(
          run(fabric, "ssh://stranger" + host, "zhpe-test", ONE_TEST),
          "could not log in",
          "Permission denied");
      sshd.forgetTheHostKey();
      assertRefused(
          run(fabric, name, "zhpe-test", ONE_TEST),
          "could not log in",
          "Host key verification failed");
    }
  }

  @Test
  @Tag("nightly")
  void benchStartsAPeerForEachOfItsRuns() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder, "--sim", "unkind=0")) {
      fabric.standInForSsh();
      launcher(fabric);
      String words =
          "bench --peer ssh://stand-in.invalid -o get,put -l 100 --depth 4 -c 20 --warmup 0 --runs"
              + " 2";

      ToolProcess bench =
          fabric.tool(
              0,
              Stream.concat(
                      Stream.of(words.split(" ", -1)), Stream.of("--out", folder.resolve("out")))
                  .toArray());

      assertThat(bench.awaitStatus()).as(bench.output()).isZero();
      assertThat(bench.output()).contains("far side: a peer", "2 measured");
      assertThat(peer()).isEmpty();
    }
  }

  @Test
  @Tag("nightly")
  void aRequesterTakesTheLauncherThatItsErrorAsksFor() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      fabric.standInForSsh();
      Path absent = folder.resolve("absent");

      assertRefused(
          fabric.tool(
              0,
              "peer",
              "-q",
              "-n",
              "ssh://stand-in.invalid",
              "--peer-launcher",
              absent,
              "--out",
              folder.resolve("out")),
          "found no " + absent + " there");
    }
  }

  /** It first prints text, as login scripts do. */
  private Path launcher(ServedFabric fabric) throws IOException {
    return fabric.script(
        "zhpe-test", "printf Welcome; echo $$ >\"$0.pid\"; exec " + fabric.launch(1));
  }

  /** The last peer, if it still runs. */
  private Optional<ProcessHandle> peer() throws IOException {
    return ProcessHandle.of(
        Long.parseLong(Files.readString(folder.resolve("bin/zhpe-test.pid")).strip()));
  }

  private ToolProcess run(ServedFabric fabric, String peer, Object launcher, String tests) {
    return fabric.tool(
        0,
        "run",
        "--peer",
        peer,
        "--peer-launcher",
        launcher,
        "--test",
        tests,
        "--out",
        folder.resolve("out"));
  }

  private static void assertRefused(ToolProcess run, String... words) {
    assertThat(run.awaitStatus()).as(run.output()).isEqualTo(125);
    assertThat(run.output()).contains("cannot start the peer at ssh://").contains(words);
  }
}
