package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.zhpetest.core.Text;
import org.zhpetest.core.process.LockedMemory;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** HPE's libfabric provider and its programs, as the user has built them, on two nodes. */
@EnabledIfSystemProperty(
    named = LibfabricTest.PROPERTY,
    matches = ".*",
    disabledReason =
        "needs HPE's libfabric, fabtests and zhpe-support, installed in one folder"
            + " (-Dhpe.libfabric=DIR); see docs/libfabric.md")
class LibfabricTest {
  static final String PROPERTY = "hpe.libfabric";

  /** Several fabtests register a buffer of 1 GiB, which libzhpeq locks. */
  private static final long LOCKED_KIB = 2 << 20;

  /** mmaptest prints each wrong word that it saw, and exits with 0. */
  private static final Pattern COMPLAINT =
      Pattern.compile("(?i)^\\[node \\d] (?!ERROR  : 0$).*\\b(error|fail|failed|saw)\\b");

  private static final Pattern GRANTED_CALL = Pattern.compile(" pid \\d+] (.* => (0|ok)|release)");

  /** Node 1 is the client. It starts once the server listens, or once the file go is there. */
  private static final String BY_NODE =
      """
      [ "$ZHPE_SIM_NODE" != 0 ] || exec stdbuf -oL $1
      [ -n "$2" ] || exit 0
      until [ -e go ] || grep -qs ':0000 0A ' /proc/net/tcp /proc/net/tcp6; do sleep 0.1; done
      exec stdbuf -oL $2
      """;

  private static Path installation;
  private static List<String> ownNetwork;

  @TempDir Path folder;

  /** How two ends find each other, and the arguments for that. A port is a receive queue's id. */
  enum Meeting {
    ALONE("-p zhpe", null),
    /** The provider refuses these before they need a client. */
    SERVER("-p zhpe -s node0 -B 100", null),
    FABRIC("-p zhpe -s node0 -B 100", "-p zhpe -s node1 -P 100 node0"),
    TCP("-p zhpe -b -B 100", "-p zhpe -b -B 100 127.0.0.1"),
    RANKS("-p zhpe -n 2 -s localhost -B 100", "-p zhpe -n 2 -s localhost -B 100"),
    PINGPONG("-p zhpe", "-p zhpe 127.0.0.1"),
    FAM("", null),
    MMAP("2222", "-o 2222 127.0.0.1");

    final String server;
    final String client;

    Meeting(String server, String client) {
      this.server = server;
      this.client = client;
    }
  }

  private record Ending(int status, String output) {
    List<String> complaints() {
      return output.lines().filter(line -> COMPLAINT.matcher(line).find()).limit(5).toList();
    }
  }

  /** A user who names an installation has asked for these tests, so a lack is a failure. */
  @BeforeAll
  static void findWhatIsNeeded() {
    installation = Tool.ROOT.resolve(System.getProperty(PROPERTY).strip());
    for (String program : List.of("bin/fi_pingpong", "bin/fi_rdm", "libexec/mmaptest")) {
      assertThat(installation.resolve(program)).as("in -D%s", PROPERTY).isExecutable();
    }
    // These programs listen on every interface. A user namespace would cost root its CAP_IPC_LOCK.
    String unshare = Programs.find("unshare", "util-linux").toString();
    String ip = Programs.find("ip", "iproute2").toString();
    List<String> loopback = List.of("sh", "-c", "\"$0\" link set lo up && exec \"$@\"", ip);
    ownNetwork = concat(List.of(unshare, "-n"), loopback);
    if (inOwnNetwork("true").status() == 0) {
      assertThat(LockedMemory.limit() / 1024).as("ulimit -l").isGreaterThanOrEqualTo(LOCKED_KIB);
      return;
    }
    ownNetwork = concat(List.of(unshare, "-rn"), loopback);
    Output limit = inOwnNetwork("ulimit -l");
    assertThat(limit.status()).as("needs a network namespace: %s", limit.text()).isZero();
    if (!limit.stdout().strip().equals("unlimited")) {
      assertThat(Long.parseLong(limit.stdout().strip()))
          .as("ulimit -l")
          .isGreaterThanOrEqualTo(LOCKED_KIB);
    }
  }

  private static Output inOwnNetwork(String script) {
    ProcessBuilder builder = new ProcessBuilder(concat(ownNetwork, List.of("sh", "-c", script)));
    return Programs.finish(Tether.start(builder), ToolProcess.TIMEOUT).orElseThrow();
  }

  private static List<String> concat(List<String> first, List<String> second) {
    List<String> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }

  @ParameterizedTest(name = "{1}")
  @CsvFileSource(resources = "libfabric.csv", delimiter = '|')
  void endsAsTheProviderAllows(Meeting meeting, String command, int status, String words)
      throws IOException {
    Ending ending = run(meeting, command);

    assertThat(ending.status)
        .as("%s%n%s", command, Text.clipped(ending.output, 8000))
        .isEqualTo(status);
    assertThat(ending.output).contains(words == null ? "" : words).doesNotContain("kernel] BUG");
    if (status == 0) {
      assertThat(ending.complaints()).as(command).isEmpty();
    }
  }

  /** Its own files have nothing for this provider. These compare the data that has arrived. */
  @Test
  void ubertestFindsTheRightData() throws IOException {
    String set =
        """
        {
          prov_name: zhpe, node: node0, service: 100, test_type: [FT_TEST_UNIT,],
          ep_type: [FI_EP_RDM,], av_type: [FI_AV_TABLE,], mr_mode: [FI_MR_ALLOCATED,],
          progress: [FI_PROGRESS_MANUAL,], %s,
          test_flags: FT_FLAG_QUICKTEST
        },
        """;
    Files.writeString(
        folder.resolve("sets"),
        set.formatted("test_class: [FT_CAP_RMA,], class_function: [FT_FUNC_WRITE, FT_FUNC_READ,]")
            + set.formatted(
                "test_class: [FT_CAP_ATOMIC,], class_function: [FT_FUNC_FETCH_ATOMIC,],"
                    + " op: [FI_SUM, FI_MAX,], datatype: [FI_INT64,]"));

    Ending ending = run("fi_ubertest -x", "fi_ubertest -u sets 127.0.0.1", false);

    assertThat(ending.output).contains("[node 0] Success: 4\n", "[node 1] Success: 4\n");
    assertThat(ending.complaints()).isEmpty();
    assertThat(ending.status).isZero();
  }

  @Test
  @Disabled(
      "fi_multi_ep miscounts completions, and spins for ever if its peer's last message is quick")
  void multiEndpointPasses() throws IOException {
    assertThat(run(Meeting.FABRIC, "fi_multi_ep -e rdm -v").output).contains("PASSED multi ep");
  }

  @Test
  void aBridgeThatLosesAByteDoesNotPass() throws IOException {
    Ending ending =
        run(Meeting.PINGPONG, "fi_pingpong -e rdm -c -I 5 -S 65535", "--defect", "short-copy");

    assertThat(ending.complaints()).as(ending.output).anyMatch(line -> line.contains("byte=65534"));
    assertThat(ending.status).isNotZero();
  }

  private Ending run(Meeting meeting, String command, String... options) throws IOException {
    String program = command.split(" ", 2)[0];
    String own = command.substring(program.length());
    // mmaptest's server takes its sizes from the client.
    String server = program + " " + meeting.server + (meeting == Meeting.MMAP ? "" : own);
    String client = meeting.client == null ? "" : program + " " + meeting.client + own;
    return run(server, client, meeting == Meeting.FABRIC, options);
  }

  private Ending run(String server, String client, boolean overFabric, String... options)
      throws IOException {
    List<String> arguments =
        concat(
            List.of("sim", "exec", "--node", "all", "--timeout", "100", "--show", "requests,log"),
            concat(List.of(options), List.of("sh", "-c", BY_NODE, "sh", server, client)));
    ProcessBuilder builder =
        new ProcessBuilder(concat(ownNetwork, ToolProcess.commandWith(folder, arguments.toArray())))
            .directory(folder.toFile());
    Map<String, String> environment = builder.environment();
    // A lab's own names and tuning are not those of this fabric.
    environment.keySet().removeIf(name -> name.startsWith("FI_") || name.startsWith("ZHPEQ_"));
    environment.put("LD_LIBRARY_PATH", installation.resolve("lib").toString());
    environment.merge(
        "PATH",
        installation.resolve("bin") + ":" + installation.resolve("libexec"),
        (usual, ours) -> ours + ":" + usual);
    try (ToolProcess exec = new ToolProcess(builder, folder)) {
      if (overFabric) {
        // The provider takes its queue of low priority once its receive queue has started.
        exec.awaitLine(" priority=0 ");
        Files.createFile(folder.resolve("go"));
      }
      int status = exec.awaitStatus();
      return new Ending(
          status,
          exec.output()
              .lines()
              .filter(line -> !GRANTED_CALL.matcher(line).find())
              .collect(joining("\n", "", "\n")));
    }
  }
}
