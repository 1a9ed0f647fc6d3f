package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Libc;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;

class SimExecTest {
  private static final String PARAMETERS = "/sys/module/zhpe/parameters/";

  @TempDir Path folder;

  @Test
  void passesOnArgumentsAndTheExitStatus() {
    try (ToolProcess exec =
        new ToolProcess(
            folder, "sim", "exec", "sh", "-c", "echo \"$1|$2\"; exit 42", "sh", "--node", "a b")) {
      assertThat(exec.awaitStatus()).isEqualTo(42);
      assertThat(exec.output()).isEqualTo("--node|a b\n");
    }
    try (ToolProcess exec =
        new ToolProcess(folder, "sim", "exec", "--", "sh", "-c", "kill -9 $$")) {
      assertThat(exec.awaitStatus()).isEqualTo(137);
    }
    try (ToolProcess exec = new ToolProcess(folder, "sim", "exec", "--", "no-such-program")) {
      assertThat(exec.awaitStatus()).isEqualTo(127);
      assertThat(exec.output()).contains("no-such-program");
    }
  }

  @Test
  void takesItsShapeFromAFileAndFromOptions() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("fabric.txt"),
            String.join(
                "\r\n",
                "\ufeffformat 1",
                "# three nodes",
                "Platform = carbon",
                "",
                "nodes=3",
                "genz_gcid = 0x10, 0x20"));

    try (ToolProcess exec =
        new ToolProcess(
            folder,
            "sim",
            "exec",
            "--config",
            config,
            "--platform",
            "pfslice",
            "--node",
            2,
            "--",
            "cat",
            PARAMETERS + "platform",
            PARAMETERS + "genz_gcid")) {
      assertThat(exec.awaitStatus()).isZero();
      assertThat(exec.output()).isEqualTo("pfslice\n33\n");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --nodes 1 --node 1          | 2   | has no node 1
          --gcid 5 --gcid 5           | 2   | two components have the GCID 0x5
          --gcid 0x40                 | 2   | two components have the GCID 0x40
          --platform vax              | 2   | platform must be
          --socket absent             | 125 | no simulator of this user answers at absent
          --socket absent --nodes 3   | 2   | has its shape already
          --node every                | 2   | --node must be
          --timeout soon              | 2   | --timeout
          --show everything           | 2   | --show must be requests or log
          --socket absent --show log  | 2   | give --show to sim serve
          --config absent             | 2   | absent does not exist
          """)
  void refusesBadOptions(String options, int status, String message) {
    Tool exec = Tool.call((Object[]) ("sim exec " + options + " -- true").split(" ", -1));

    assertThat(exec.err()).contains(message);
    assertThat(exec.status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          format 2            | :1: this release reads format 1
          nodes=2;nodes       | :2: nodes has no value
          ;nodez=2            | :2: unknown simulator setting 'nodez'
          nodes=2;nodes=3     | :2: nodes is set twice
          """)
  void namesTheLineOfABadConfiguration(String lines, String message) throws IOException {
    Path config = Files.writeString(folder.resolve("fabric.txt"), lines.replace(';', '\n'));

    assertThat(Tool.call("sim", "exec", "--config", config, "true").err())
        .contains(config + message);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theProgramDoesNotOutliveIt(boolean forcibly) {
    try (ToolProcess exec =
        new ToolProcess(folder, "sim", "exec", "--", "sh", "-c", "echo pid $$; exec sleep 1000")) {
      ProcessHandle program =
          ProcessHandle.of(Long.parseLong(exec.awaitLine("pid "))).orElseThrow();

      if (forcibly) {
        exec.process.destroyForcibly();
      } else {
        exec.process.destroy();
      }

      // A zombie has no command.
      assertThat(Deadline.spinUntil(ToolProcess.TIMEOUT, () -> program.info().command().isEmpty()))
          .isTrue();
    }
  }

  @Test
  void aProgramThatHandlesCtrlCDecidesTheStatus() throws IOException {
    String script = "trap 'exit 7' INT; echo ready; while :; do sleep 0.1; done";
    try (ToolProcess exec = new ToolProcess(folder, "sim", "exec", "--", "sh", "-c", script)) {
      exec.awaitLine("ready");
      Assumptions.assumeTrue(
          !ignoresCtrlC(exec.process), "needs SIGINT, which this build was started with ignored");

      Libc.interrupt(exec.process.pid());

      assertThat(exec.awaitStatus()).isEqualTo(7);
    }
  }

  @Test
  void itIsNeverReportedAsTheRealDriver() {
    List<String> command =
        new ArrayList<>(List.of("sim", "exec", "--", "env", "-u", "ZHPE_SIM_NODE"));
    command.addAll(
        ToolProcess.command(
            "run", "--test", "protocol/init-again", "--out", folder.resolve("out")));

    try (ToolProcess exec = new ToolProcess(folder, command.toArray())) {
      assertThat(exec.awaitStatus()).as(exec.output()).isZero();
      assertThat(exec.output()).contains("Target: device (a simulated wildcat, not hardware");
    }
  }

  @Test
  void aCProgramFindsADevice() throws IOException, InterruptedException {
    Path client = folder.resolve("client");
    Process compiler =
        new ProcessBuilder(
                "cc",
                "-O2",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-D_GNU_SOURCE",
                "-o",
                client.toString(),
                Tool.ROOT.resolve("test-suites/runner/src/test/c/client.c").toString(),
                "-ldl")
            .inheritIO()
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    assertThat(compiler.waitFor(2, TimeUnit.MINUTES) && compiler.exitValue() == 0).isTrue();

    // Queue 8 of slice 0 has the second vector.
    try (ToolProcess exec =
        new ToolProcess(
            folder,
            "sim",
            "exec",
            "--",
            client,
            hex(new Request.Init()),
            hex(new Request.RqAllocSpecific(64, 8 * 4)),
            1)) {
      assertThat(exec.awaitStatus()).isZero();
      assertThat(exec.output())
          .isEqualTo(
              """
              platform: wildcat
              parameters can be listed: 1
              cache functions: 3
              character device: 1
              open while a copy is open: EBUSY
              write from nowhere: EFAULT
              epoll: 1
              select: 1
              epoll: 0
              select: 0
              open while a mapping lives: EBUSY
              write to a read-only descriptor: EBADF
              """);
    }
  }

  /** They print most failures and exit with 0, so the output counts too. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "driver.py -l",
        "driver.py -l -f -q -r",
        "ops.py -o put",
        "ops.py -o get_imm -l 32",
        "enqa.py",
        "slink.py"
      })
  void hpesOwnTestsPass(String script) {
    String checkout = System.getProperty("hpe.driver");
    Assumptions.assumeTrue(
        checkout != null,
        "needs a checkout of HPE's zhpe-driver (-Dhpe.driver=DIR), and Python 3.12 or older");
    ProcessBuilder inTests = new ProcessBuilder().directory(Path.of(checkout, "tests").toFile());

    try (ToolProcess exec =
        new ToolProcess(
            folder, inTests, (Object[]) ("sim exec -- python3 -B " + script).split(" ", -1))) {
      assertThat(exec.awaitStatus()).as(exec.output()).isZero();
      assertThat(exec.output()).doesNotContainIgnoringCase("error", "fail", "mismatch");
    }
  }

  private static String hex(Request<?> request) {
    return HexFormat.of().formatHex(RawDriver.encode(request, 0));
  }

  private static boolean ignoresCtrlC(Process process) throws IOException {
    return Pattern.compile("SigIgn:.*[2367abef]\n")
        .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")))
        .find();
  }
}
