package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.core.process.ProcFiles;
import org.zhpetest.core.target.Preload;
import org.zhpetest.core.target.SimulatorProvider;
import org.zhpetest.core.target.TargetChoice;

/** What {@code sim exec} gives to applications of several nodes, and what it leaves behind. */
class SimExecNodesTest {
  /** Starts a child in a process group of its own, which writes its pid to pid0, pid1 or so. */
  private static final String WITH_CHILD =
      """
      cd "$0"
      timeout 1000 sh -c 'echo $$ >new$ZHPE_SIM_NODE; mv new$ZHPE_SIM_NODE pid$ZHPE_SIM_NODE
        exec sleep 1000' &
      until [ -e pid0 ] && [ -e pid1 ]; do sleep 0.02; done
      """;

  @TempDir Path folder;
  @TempDir Path temporary;
  private SimulatorProvider.Service daemon;

  @BeforeEach
  void serve() {
    Map<String, String> shape = Map.of("genz_gcid", "0x10,0x20", "fam", "0x40:1G,0x41:1G");
    Optional<Path> socket = Optional.of(folder.resolve("fabric"));
    daemon = TargetChoice.simulator().serve(shape, 1, socket, warning -> {});
  }

  @AfterEach
  void stop() {
    daemon.close();
  }

  private Tool onAll(String script, String... options) {
    return Tool.call(
        Stream.of(
                List.of("sim", "exec", "--socket", daemon.socket(), "--node", "all"),
                List.of(options),
                List.of("sh", "-c", script, folder))
            .flatMap(List::stream)
            .toArray());
  }

  private ToolProcess exec(Object... arguments) {
    return ToolProcess.withTemporaryFolder(
        folder, temporary, Stream.concat(Stream.of("sim", "exec"), Stream.of(arguments)).toArray());
  }

  /** A zombie has no command. */
  private boolean runs(String pidFile) {
    long pid = Long.parseLong(ProcFiles.read(folder.resolve(pidFile)).orElseThrow());
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  @Test
  void eachLearnsItsNodeAndItsLinesStayWhole() {
    Tool exec =
        onAll(
            """
            printf '%s of %s ' $ZHPE_SIM_NODE $ZHPE_SIM_NODES
            cat - /sys/module/zhpe/parameters/genz_gcid
            printf 'dos\\r\\n\\033[2Jno newline' >&2
            """);

    assertThat(exec.out().lines())
        .containsExactlyInAnyOrder("[node 0] 0 of 2 16", "[node 1] 1 of 2 32");
    assertThat(exec.err().lines())
        .containsExactlyInAnyOrder(
            "[node 0] dos",
            "[node 1] dos",
            "[node 0] \\x1b[2Jno newline",
            "[node 1] \\x1b[2Jno newline");
    assertThat(exec.status()).isZero();
  }

  @Test
  void aFailureCountsAfterTheOthersHavePassed() {
    Tool exec = onAll("[ $ZHPE_SIM_NODE = 0 ] || { sleep 0.2; exit 7; }");

    assertThat(exec.err()).contains("node 1 ended with status 7");
    assertThat(exec.status()).isEqualTo(7);
  }

  @Test
  void oneThatDiesEndsTheOthersAndAllTheirChildren() {
    Tool exec = onAll(WITH_CHILD + "[ $ZHPE_SIM_NODE = 0 ] || kill -9 $$; wait");

    assertThat(exec.err()).contains("node 1 ended with status 137", "on node 0");
    assertThat(exec.status()).isEqualTo(137);
    assertThat(List.of("pid0", "pid1")).noneMatch(this::runs);
  }

  @Test
  void oneThatHangsIsEndedAtTheTimeout() {
    Tool exec = onAll("trap 'exit 0' TERM; sleep 1000 & wait", "--timeout", "200ms");

    assertThat(exec.err()).contains("after 0.2 s, on nodes 0, 1");
    assertThat(exec.status()).isEqualTo(124);
  }

  @ParameterizedTest
  @CsvSource({"0, true", "all, true", "all, [ $ZHPE_SIM_NODE = 0 ]"})
  void aStuckReaderOfErrorsKeepsNoProgramAlive(String node, String staysIf) {
    String seconds = "987654";
    BooleanSupplier allEnded =
        () -> {
          LockSupport.parkNanos(20_000_000);
          return ProcessHandle.current()
              .descendants()
              .noneMatch(each -> each.info().commandLine().orElse("").contains(seconds));
        };
    List<Boolean> endedMeanwhile = new CopyOnWriteArrayList<>();
    PrintWriter stuck =
        new PrintWriter(Writer.nullWriter()) {
          @Override
          public void println(String line) {
            endedMeanwhile.add(Deadline.spinUntil(Duration.ofSeconds(30), allEnded));
          }
        };
    String script = staysIf + " && exec sleep " + seconds;
    String options = "sim exec --timeout 500ms --node " + node + " --socket";
    String[] words =
        ArrayUtils.addAll(options.split(" ", -1), daemon.socket().toString(), "sh", "-c", script);

    int ended = Cli.execute(new Properties(), new PrintWriter(Writer.nullWriter()), stuck, words);

    assertThat(endedMeanwhile).containsOnly(true);
    assertThat(ended).isNotZero();
  }

  @Test
  @Tag("nightly")
  void oneThatIgnoresSigtermIsKilled() {
    Tool exec = onAll("trap '' TERM\n" + WITH_CHILD + "[ $ZHPE_SIM_NODE = 0 ] || exit 3; wait");

    assertThat(exec.status()).isEqualTo(3);
    assertThat(List.of("pid0", "pid1")).noneMatch(this::runs);
  }

  @Test
  void theHostsFileNamesEveryComponentAsLibzhpeqReadsIt() throws IOException {
    Map<String, String> environment = environment(Map.of());
    JsonNode kinds =
        new ObjectMapper().readTree(Files.readString(Path.of(environment.get("ZHPEQ_HOSTS"))));

    Map.of("Compute/node0", 0x10, "Compute/node1", 0x20, "Ion/fam0", 0x40, "Ion/fam1", 0x41)
        .forEach(
            (name, gcid) -> {
              JsonNode component = kinds.at("/Nodes/" + name);
              assertThat(component).hasSize(5);
              assertThat(component.get(4)).hasSize(1);
              assertThat(Integer.decode(component.at("/4/0").textValue())).isEqualTo(gcid);
            });
    assertThat(environment(Map.of("ZHPEQ_HOSTS", "/own/hosts.zhpeq")))
        .containsEntry("ZHPEQ_HOSTS", "/own/hosts.zhpeq");
    assertThat(environment(Map.of("ZHPEQ_HOSTS", "/sim/hosts.zhpeq", "ZHPE_SIM_FILES", "/sim")))
        .isEqualTo(environment);
  }

  private Map<String, String> environment(Map<String, String> inherited) {
    return Preload.environment(daemon.socket(), Preload.filesOf(daemon.socket()), 0, inherited);
  }

  @Test
  void showsRequestsAndTheKernelsLog() throws IOException {
    Path init = Files.write(folder.resolve("init"), RawDriver.encode(new Request.Init(), 1));
    Path junk = Files.write(folder.resolve("junk"), HexFormat.of().parseHex("abcd"));
    String script = "for f; do dd status=none if=$f of=/dev/zhpe conv=nocreat,notrunc; done";

    try (ToolProcess exec =
        exec("--node", 1, "--show", "requests,log", "sh", "-c", script, "sh", init, junk)) {
      assertThat(exec.awaitStatus()).as(exec.output()).isOne();
      assertThat(exec.output().replaceAll("pid [1-9]\\d*", "pid N"))
          .containsSubsequence(
              "[node 1 pid N] open => ok\n",
              "[node 1 pid N] INIT => 0 magic=",
              "[node 1 pid N] release\n",
              "[node 1 kernel] ",
              "short write of 2 bytes\n",
              "[node 1 pid N] write 2 bytes abcd => EINVAL");
    }
  }

  @Test
  void aKilledRunLeavesNoProcessAndTheNextDeletesItsFolder() {
    try (ToolProcess killed =
        exec("--node", "all", "sh", "-c", WITH_CHILD + "echo ready; wait", folder)) {
      killed.awaitLine("ready");
    }
    assertThat(temporary).isNotEmptyDirectory();
    assertThat(Deadline.spinUntil(ToolProcess.TIMEOUT, () -> !runs("pid0") && !runs("pid1")))
        .isTrue();

    try (ToolProcess next = exec("--timeout", "100ms", "sleep", 1000)) {
      assertThat(next.awaitStatus()).isEqualTo(124);
    }
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  @Tag("nightly")
  void aSignalLeavesNothingAndIsNoPass() {
    String script = "trap 'echo bye; exit 0' TERM\n" + WITH_CHILD + "echo ready; wait";
    try (ToolProcess exec = exec("--node", "all", "sh", "-c", script, folder)) {
      exec.awaitLine("ready");
      exec.process.destroy();

      assertThat(exec.awaitStatus()).isEqualTo(143);
      assertThat(exec.output()).contains("[node 0] bye", "[node 1] bye");
    }
    assertThat(List.of("pid0", "pid1")).noneMatch(this::runs);
    assertThat(temporary).isEmptyDirectory();
  }
}
