package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.zhpetest.core.Text;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** Only what may be the subject's fault exits with 1. */
@Tag("nightly")
class BlameTest {
  @TempDir Path folder;

  private Path out() {
    return folder.resolve("out");
  }

  private void assertNoVerdict(ToolProcess run, String cause) throws Exception {
    assertThat(run.awaitStatus()).as(run.output()).isEqualTo(125);
    assertThat(run.output())
        .contains(" 0 failed", "BROKEN ")
        .containsPattern("NO VERDICT: .*" + cause);
    Story.assertAgreed(125, run.output(), out());
  }

  static Stream<Arguments> limits() {
    int jars = System.getProperty("java.class.path").split(":", -1).length;
    return Stream.of(
        Arguments.of("-n " + (jars + 32), "lifecycle/*", "ulimit -n"),
        Arguments.of("-v 400000000", "peer/lifecycle-owner-ends*", "ulimit -v"));
  }

  @ParameterizedTest
  @MethodSource("limits")
  void aLowLimitIsNoFaultOfTheDriver(String limit, String tests, String cause) throws Exception {
    try (ToolProcess run =
        ToolProcess.limited(
            folder, limit, "run", "--target", "sim", "--test", tests, "--out", out())) {
      assertNoVerdict(run, cause);
    }
  }

  @Test
  void norIsADaemonThatWasKilled() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      ToolProcess run =
          fabric.tool(0, "run", "--test", "queues/sync", "--repeat", 1_000_000, "--out", out());
      run.awaitLine("round 2");

      fabric.daemon.close();

      assertNoVerdict(run, "daemon has ended");
    }
  }

  @ParameterizedTest
  @CsvSource({"ibsim, ibsim ended with status 137", "java, JVM ended with status 137"})
  void norIsAKilledIbsimOrWorker(String program, String cause) throws Exception {
    try (ToolProcess run =
        new ToolProcess(
            folder,
            "run",
            "--test",
            "mad/master*",
            "--ib-port",
            "ibsim",
            "--timeout",
            1,
            "--watchdog",
            5,
            "--until-failure",
            "--out",
            out())) {
      run.awaitLine("round 2");

      run.process
          .children()
          .filter(child -> child.info().command().orElse("").endsWith("/" + program))
          .forEach(ProcessHandle::destroyForcibly);

      assertNoVerdict(run, cause);
    }
  }

  @Test
  void norIsARunThatWasSuspendedWhileATestWaited() throws Exception {
    try (ToolProcess run =
        new ToolProcess(
            folder,
            "run",
            "--target",
            "sim",
            "--defect",
            "lost-completion",
            "--test",
            "queues/laps[op=put,via=ring]",
            "--timeout",
            4,
            "--out",
            out())) {
      Path journal = out().resolve("journal.jsonl");
      String pause =
          """
          until grep -qs started "$1"; do sleep 0.05; done
          until grep -q finished "$1"; do sleep 0.7; kill -STOP $0; sleep 2.3; kill -CONT $0; done
          """;

      assertThat(
              Programs.finish(
                  Tether.start(
                      new ProcessBuilder(
                          "sh", "-c", pause, "" + run.process.pid(), journal.toString())),
                  ToolProcess.TIMEOUT))
          .isPresent();

      assertNoVerdict(run, "suspended");
    }
  }

  @Test
  void compareTakesNoInterruptionForATestThatNoLongerRuns() throws IOException {
    Path whole = folder.resolve("whole");
    String tests = "transfer/datafile atomics/sequence-64";
    Tool.run(whole, "--defect", "flipped-bit", "--test", tests);
    Tool.run(out(), "--defect", "flipped-bit", "--test", tests, "-P");

    Tool tool = Tool.call("compare", whole, out());

    assertThat(tool.status()).as(tool.out()).isEqualTo(125);
  }

  @Test
  void compareBlamesNoOneForWhatTheMachineBroke() throws IOException {
    String run =
        "{\"format\":1,\"exitStatus\":%d,\"tests\":[{\"id\":\"a/b\",\"status\":\"%s\",\"causes\":[%s]}]}";
    Path good = Files.writeString(folder.resolve("a.json"), run.formatted(0, "passed", ""));
    Path starved =
        Files.writeString(
            folder.resolve("b.json"),
            run.formatted(125, "broken", "{\"kind\":\"environment\",\"title\":\"no memory\"}"));

    Tool tool = Tool.call("compare", good, starved);

    assertThat(tool.status()).isEqualTo(125);
    assertThat(tool.out()).contains("0 new failures", "1 not judged");
  }

  @Test
  void aDefectOfTheBridgeIsNotAnnouncedAsTheDrivers() throws IOException {
    Tool.run(
        out(), "--defect", "flipped-bit", "--test", "transfer/size[op=put,bytes=4097,via=ring]");

    assertThat(
            Story.widget(Files.readString(out().resolve("report/index.html")), "categories")
                .at("/items/0/name")
                .asText())
        .isEqualTo("Cause 1: Wrong data after PUT");
  }

  @Test
  void aPeersKernelFaultAtFirstContactIsASentence() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      fabric.standInForSsh();
      // A healthy peer, with a fault put into its answer about its kernel.
      String addAFault = "s/\"complaint\":\"/&Oops \\\\u001b[2J\\\\nCall Trace:/";
      fabric.script("zhpe-test", fabric.launch(1) + " | sed -u " + Text.shellWord(addAFault));

      ToolProcess run =
          fabric.tool(
              0, "run", "--suite", "peer", "--peer", "ssh://stand-in.invalid", "--out", out());

      assertThat(run.awaitStatus()).isEqualTo(125);
      assertThat(run.output())
          .contains("kernel fault before any test", "Oops \\x1b[2J")
          .doesNotContain("\033")
          .hasLineCount(1);
    }
  }
}
