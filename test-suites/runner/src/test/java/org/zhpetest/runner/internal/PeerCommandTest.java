package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.Device;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.peer.KeyFile;

/** {@code peer} and {@code run --peer}, on the nodes of a daemon. */
@Tag("nightly")
class PeerCommandTest {
  private static final String SOME_OF_EACH =
      "peer/transfer-size[op=*,bytes=65537,via=ring,* peer/atomics-sequence-64"
          + " peer/messaging-interrupt-wakes-sleeper peer/load-store-take-turns"
          + " peer/lifecycle-owner-ends peer/lifecycle-unmap-exported";

  /** Those of ci/archive. */
  private static final String FEW_MODULES = "--limit-modules=java.se,jdk.unsupported,jdk.zipfs";

  @TempDir Path folder;

  @Test
  void everyPeerTakesPartInBothDirections() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder, "--nodes", 3)) {
      String first = fabric.tool(1, "peer", "--port", 0).awaitLine("Listening at ");
      String second = fabric.tool(2, "peer", "--port", 0).awaitLine("Listening at ");

      ToolProcess run =
          fabric.tool(
              0, "run", "--peer", first, "--peer", second, "--test", SOME_OF_EACH, "--out", out());

      assertThat(run.awaitStatus()).as(run.output()).isZero();
      assertThat(first).startsWith("127.0.0.1:");
      assertThat(run.output()).contains("22 passed, 0 failed, 0 broken, 0 not run", "not hardware");
      assertThat(Files.readString(out().resolve("journal.jsonl")))
          .contains("peer " + first + " has started", "peer " + second + " has started");
    }
  }

  /** Whether Java 17 can speak TLS without elliptic curves depends on its java.security. */
  @Test
  void withoutEllipticCurvesARunPassesOrNamesTheModule() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      String address = fabric.tool(1, "peer", "--port", 0).awaitLine("Listening at ");

      ToolProcess run =
          fabric.toolWith(
              Map.of("JDK_JAVA_OPTIONS", FEW_MODULES),
              0,
              "run",
              "--peer",
              address,
              "--test",
              "peer/transfer-datafile",
              "--out",
              out());

      int status = run.awaitStatus();
      assertThat(run.output())
          .contains(status == 0 ? "2 passed" : "lacks the module jdk.crypto.ec");
      assertThat(status).isIn(0, 125);
    }
  }

  @Test
  void onlyTheKeyGetsThroughAndNoResultHoldsIt() throws Exception {
    Map<String, String> few = Map.of("JDK_JAVA_OPTIONS", FEW_MODULES + ",jdk.crypto.ec");
    try (ServedFabric fabric = new ServedFabric(folder)) {
      ToolProcess peer = fabric.toolWith(few, 1, "peer", "--port", 0);
      String address = peer.awaitLine("Listening at ");
      Path key = Path.of(peer.awaitLine("Made the key ").split(";", -1)[0]);
      Path copy = Files.copy(key, folder.resolve("copy.key"));
      Path lab =
          Files.writeString(folder.resolve("lab"), "peer = " + address + "\npeer-key = copy.key\n");
      String test = "peer/transfer-datafile";

      ToolProcess run =
          fabric.toolWith(few, 0, "run", "--lab", lab, "--test", test, "--out", out());
      assertThat(run.awaitStatus()).as(run.output()).isZero();
      String secret = Files.readAllLines(key).get(12);
      try (Stream<Path> files = Files.walk(out())) {
        assertThat(files.filter(Files::isRegularFile))
            .isNotEmpty()
            .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain(secret));
      }
      assertThat(run.output() + peer.output()).doesNotContain(secret);

      ToolProcess plain =
          fabric.tool(0, "run", "--peer", "plain://" + address, "--test", test, "--out", out());
      assertThat(plain.awaitStatus()).isEqualTo(125);
      peer.awaitLine("driver.py needs --plain, and an older zhpe-test this release");

      Files.delete(copy);
      new KeyFile(copy).makeIfAbsent();
      ToolProcess doctor = fabric.tool(0, "doctor", "--lab", lab, "--test", test);
      assertThat(doctor.awaitStatus()).isEqualTo(125);
      assertThat(doctor.output()).containsPattern("FAULT +peer .* has another key than " + copy);
    }
  }

  @Test
  void withPlainARunGetsOnlyMemory() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      String address = fabric.tool(1, "peer", "--port", 0, "--plain").awaitLine("Listening at ");
      String tests = "peer/transfer-size[op=put,bytes=4096,via=ring,*";

      ToolProcess run =
          fabric.tool(0, "run", "--peer", "plain://" + address, "--test", tests, "--out", out());

      run.awaitStatus();
      assertThat(run.output())
          .contains("1 passed, 0 failed, 0 broken, 1 not run", "only offers memory");
    }
  }

  /** This peer hangs up at once, so its region is gone when the commands come. */
  @Test
  void aPlainPeerThatHasGoneBreaksTheTest() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder);
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String offer =
          """
          {"msgtype":"hello","nodeid":"%s"}
          {"msgtype":"mrregs","mr":[[{"__value__":{"vaddr":0,"len":2097152,"access":%s}},\
          {"__value__":{"rsp_zaddr":0,"pg_ps":21,"physaddr":0}}]]}
          """
              .formatted(Device.open(fabric.client(1)).uuid(), Access.REMOTE | Access.INDIVIDUAL);
      String name = "plain://127.0.0.1:" + listener.getLocalPort();
      String test = "peer/transfer-size[op=put,bytes=4096,via=ring,direction=out]";
      listener.setSoTimeout((int) ToolProcess.TIMEOUT.toMillis());

      ToolProcess run = fabric.tool(0, "run", "--peer", name, "--test", test, "--out", out());
      // One connection is the run's check of its peers, and one the test's.
      for (int count = 0; count < 2; count++) {
        try (Socket socket = listener.accept()) {
          socket.setSoTimeout(listener.getSoTimeout());
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
          socket.getOutputStream().write(offer.getBytes(UTF_8));
        }
      }

      assertThat(run.awaitStatus()).as(run.output()).isEqualTo(125);
      assertThat(run.output()).contains("0 failed, 1 broken", "the peer at " + name);
    }
  }

  @Test
  void aPeerThatDiesUnderABenchIsNoFailureOfTheDriver() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      ToolProcess peer = fabric.tool(1, "peer", "--port", 0, "--plain");
      String name = "plain://" + peer.awaitLine("Listening at ");
      ToolProcess bench =
          fabric.tool(
              0,
              "bench",
              "--peer",
              name,
              "-o",
              "put",
              "-l",
              100,
              "--depth",
              4,
              "-c",
              1000,
              "--warmup",
              0,
              "--runs",
              1,
              "--out",
              out(),
              "--keyboard");
      bench.awaitLine("Press Enter");

      peer.close();
      bench.process.getOutputStream().close();

      assertThat(bench.awaitStatus()).as(bench.output()).isEqualTo(125);
      assertThat(bench.output()).contains("cannot reach the peer at " + name);
    }
  }

  @Test
  void aKeyIsMadeWhicheverCollectorAllJvmsAreGiven() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      String collector = "-XX:+UseG1GC";
      String launch = "exec " + fabric.launch(1).replace("-XX:+UseSerialGC", collector);
      ProcessBuilder builder =
          new ProcessBuilder(
              "sh", "-c", launch, "sh", "peer", "--port", "0", "--peer-key", folder + "/key");
      builder.environment().put("JAVA_TOOL_OPTIONS", collector);

      try (ToolProcess peer = new ToolProcess(builder, folder)) {
        assertThat(peer.awaitLine("Made the key ")).startsWith(folder + "/key;");
      }
    }
  }

  @Test
  void wrongDataOnThePeerFailsEvenInBringUpMode() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder, "--defect", "flipped-bit")) {
      String peer = fabric.tool(1, "peer", "--port", 0, "--bringup").awaitLine("Listening at ");

      ToolProcess run =
          fabric.tool(
              0,
              "run",
              "--peer",
              peer,
              "--bringup",
              "--test",
              "peer/transfer-size[op=put,bytes=4096,via=ring,direction=out]",
              "--out",
              out());

      assertThat(run.awaitStatus()).isOne();
      assertThat(run.output())
          .contains(
              "Wrong data in the responder's buffer",
              "first bad offset",
              "--peer " + peer,
              "--bringup");
      assertThat(Files.readString(out().resolve("journal.jsonl")))
          .containsPattern("UUID_IMPORT[^\"]*uu_flags=1");
    }
  }

  @Test
  void aWrongPeerIsRefusedBeforeTheRunAndADeadOneBreaksIt() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      ToolProcess peer = fabric.tool(1, "peer", "--port", 0);
      String address = peer.awaitLine("Listening at ");

      ToolProcess twin =
          fabric.tool(1, "run", "--peer", address, "--suite", "peer", "--out", out());
      assertThat(twin.awaitStatus()).isEqualTo(2);
      assertThat(twin.output()).contains("both have the GCID 0xa5002");

      ToolProcess run =
          fabric.tool(
              0, "run", "--peer", address, "--test", "peer/transfer-page-crossing", "--out", out());
      run.awaitLine("Running peer");
      peer.close();
      assertThat(run.awaitStatus()).isEqualTo(125);
      assertThat(run.output()).contains("cannot reach the peer at " + address, " 0 failed");

      ToolProcess late = fabric.tool(0, "peer", "--requester", "--nodes", address, "--out", out());
      assertThat(late.awaitStatus()).isEqualTo(125);
      assertThat(late.output()).contains("cannot reach the peer at " + address);
    }
  }

  /**
   * A peer that dials speaks only driver.py's protocol, so this is that protocol from both sides.
   */
  @Test
  void aResponderOffersItsRegionsAsDriverPyDoes() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder);
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Device requester = Device.open(fabric.client(0));
      ToolProcess peer =
          fabric.tool(1, "peer", "--plain", "--nodes", "127.0.0.1:" + listener.getLocalPort());
      listener.setSoTimeout((int) ToolProcess.TIMEOUT.toMillis());

      try (Socket socket = listener.accept()) {
        socket.setSoTimeout(listener.getSoTimeout());
        BufferedReader lines =
            new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        ObjectMapper json = new ObjectMapper();
        UUID owner = UUID.fromString(json.readTree(lines.readLine()).get("nodeid").asText());
        socket
            .getOutputStream()
            .write(
                ("{\"nodeid\": \""
                        + requester.uuid()
                        + "\", \"msgtype\": \"hello\"}\n"
                        + "{\"msgtype\": \"gossip\"}\n"
                        + "{\"msgtype\": \"ping\"}\n")
                    .getBytes(UTF_8));
        JsonNode page = json.readTree(lines.readLine()).at("/mr/0");
        assertThat(json.readTree(lines.readLine()).get("msgtype").asText()).isEqualTo("pong");

        assertThat(page.at("/0/__class__").asText()).isEqualTo("req_MR_REG");
        Uuid uuid = new Uuid(owner.getMostSignificantBits(), owner.getLeastSignificantBits());
        requester.importUuid(uuid);
        Memory window =
            requester
                .importRegion(
                    uuid,
                    page.at("/1/__value__/rsp_zaddr").asLong(),
                    page.at("/0/__value__/len").asLong(),
                    Access.REMOTE | Access.REQ_CPU)
                .window();
        window.putByte(0, (byte) 1);
        window.commit(0, 1);
      }

      assertThat(peer.awaitStatus()).isZero();
      assertThat(peer.output()).contains(Bytes.of(Arrays.copyOf(new byte[] {1}, 4096)).sha256());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          peer --requester                             | --requester needs --nodes
          peer --nodes 127.0.0.1                       | give --plain
          peer --stdio --plain                         | --stdio and --plain exclude each other
          peer --peer-launcher there                   | --peer-launcher needs --requester
          peer --adapter-only --plain                  | --adapter-only and --plain exclude each other
          peer --port 65536                            | --port
          peer --nodes a:b:c                           | the port of a:b:c
          run --target sim --suite peer --peer there   | the simulator starts its own peers
          run --target sim --suite peer --peer a/b     | a peer is HOST or HOST:PORT
          """)
  void refusesBadOptions(String command, String message) {
    Tool tool = Tool.call((Object[]) command.split(" ", -1));

    assertThat(tool.err()).contains(message);
    assertThat(tool.status()).isEqualTo(2);
  }

  private Path out() {
    return folder.resolve("out");
  }
}
