package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.harness.results.Summary;

/** The command line as a lab uses it: doctor, the lab file, and the flags of HPE's scripts. */
class LabTest {
  private static final String ONE_TEST = "queues/sync[via=ring]";

  @TempDir Path folder;

  private Path out() {
    return folder.resolve("out");
  }

  private Path lab(String... lines) throws IOException {
    return Files.write(folder.resolve("lab.conf"), List.of(lines));
  }

  private ToolProcess underTheSimulator(Object... arguments) {
    List<String> command = new ArrayList<>(List.of("sim", "exec", "--"));
    command.addAll(ToolProcess.command(arguments));
    return new ToolProcess(folder, command.toArray());
  }

  private static Tool call(String line) {
    return Tool.call((Object[]) line.split(" ", -1));
  }

  @Test
  void oneTestRunsWithoutWhatOnlyOthersNeed() throws IOException {
    Properties properties = new Properties();
    // The simulator refuses any named peer, so this one would show.
    Path lab = lab("target = sim", "peer = 127.0.0.1", "require = peer", "fam = 5", "seed = 7");
    properties.setProperty("zhpe.lab", lab.toString());

    Tool tool =
        Tool.with(properties, "run", "--test", "Queues/Sync[via=RING]", "--out", out(), "-vvf");

    assertThat(tool.status()).as(tool.err()).isZero();
    assertThat(tool.out())
        .contains("; seed 7", "\npassed " + ONE_TEST + " (", "\n  SYNC")
        .doesNotContain("Note:");
    assertThat(Summary.read(out()).environment()).containsEntry("FAM", "GCID 0x5, 2 MiB");
  }

  @Test
  void aSuiteThatMustRunAndCannotLeavesNoVerdict() throws IOException {
    Path lab = lab("sim = fam=none", "require = fam", "test = fam/* " + ONE_TEST);

    Tool run = Tool.run(out(), "--lab", lab);
    Tool doctor = Tool.call("doctor", "--target", "sim", "--lab", lab);

    assertThat(run.status()).isEqualTo(125);
    assertThat(run.out()).contains("Note: FAM: none is named", "BROKEN fam/required");
    assertThat(out().resolve("junit.xml")).content().contains("it needs a FAM module");
    assertThat(doctor.status()).isEqualTo(125);
    assertThat(doctor.out()).contains("Remedy: name one that", "NOT READY: fam/required");
  }

  @Test
  void doctorGivesEachLackItsRemedy() {
    Tool doctor =
        call("doctor --target sim --sim genz_loopback=0 --sim nodes=1 --exclude infiniband");

    assertThat(doctor.status()).isZero();
    assertThat(doctor.out())
        .containsPattern("lacking +parameters +\\d+ tests need .*genz_loopback=1\n +Remedy: ")
        .containsPattern("lacking +peers +none is named.*\n +Remedy: ")
        .containsPattern("ok +FAM +GCID 0x40, 8192 MiB, answers")
        .contains("device file", "module", "CPU", "locked memory", "huge pages", "kernel log")
        .contains("RDMA devices", "QEMU", "container engine")
        .containsPattern("ok +cache library")
        .containsPattern("ok +preload library")
        .containsPattern("ok +child processes");
  }

  @Test
  void doctorFindsAPeerAndAFamThatAreNotThere() throws IOException {
    int closed;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closed = socket.getLocalPort();
    }
    Path lab = lab("target = device", "fam = 0x40", "fam = 0x77", "peer = 127.0.0.1:" + closed);

    try (ToolProcess doctor =
        underTheSimulator("doctor", "--lab", lab, "--exclude", "infiniband")) {
      assertThat(doctor.awaitStatus()).as(doctor.output()).isEqualTo(125);
      assertThat(doctor.output())
          .containsPattern("ok +FAM +GCID 0x40")
          .containsPattern("FAULT +FAM +GCID 0x77, 2 MiB: a read at 0x0 gave")
          .containsPattern("FAULT +peer +cannot reach the peer at 127.0.0.1:" + closed);
    }
  }

  @Test
  void doctorRunsWhatItCallsReady() throws IOException {
    String loader = "libc.so.6: version `GLIBC_2.99' not found";
    Path tools = Files.createDirectory(folder.resolve("bin"));
    Files.writeString(folder.resolve("words"), loader);
    for (String program : List.of("qemu-system-x86_64", "busybox", "gcc", "make")) {
      String script = "#!/bin/sh\ncat '" + folder.resolve("words") + "' >&2; exit 1\n";
      assertThat(Files.writeString(tools.resolve(program), script).toFile().setExecutable(true))
          .isTrue();
    }
    ProcessBuilder builder = new ProcessBuilder();
    builder.environment().merge("PATH", tools.toString(), (old, first) -> first + ":" + old);

    try (ToolProcess doctor = new ToolProcess(folder, builder, "doctor", "--test", "knem/*")) {
      assertThat(doctor.awaitStatus()).as(doctor.output()).isEqualTo(125);
      assertThat(doctor.output())
          .containsPattern("FAULT +QEMU .*GLIBC_2.99.*\n +Remedy: .*glibc is too old")
          .contains("NOT READY: QEMU, compiler");
    }
  }

  @Test
  void aDatafileThatIsNotTheListedOneIsRefused() throws IOException {
    Files.writeString(folder.resolve("mixed.bin"), "cut short");
    Path sums = Tool.ROOT.resolve("datafiles/payloads/SHA256SUMS");

    Tool tool = Tool.run(out(), "--lab", lab("datafile = mixed.bin", "sha256sums = " + sums));

    assertThat(tool.status()).isEqualTo(2);
    assertThat(tool.err()).contains(sums + ":1: the sha256 of " + folder.resolve("mixed.bin"));
  }

  @Test
  void aBaselineMayHaveBeenEdited() throws IOException {
    String text =
        """
        // Monday's, less the flaky ones
        {"format": 1, "target": "sim", "tests": [
          {"id": "queues/nop", "status": "%s"},
        ]}
        """;
    Path before =
        Files.writeString(folder.resolve("a"), text.formatted("PASSED"), StandardCharsets.UTF_16);
    Path after = Files.writeString(folder.resolve("b"), text.formatted("NotRun"));
    Path wrong = Files.writeString(folder.resolve("c"), text.formatted("fine"));

    assertThat(Tool.call("compare", before, after).out()).contains("1 no longer run");
    assertThat(Tool.call("compare", before, wrong).err())
        .contains(wrong + " is not a summary.json: line 3: 'fine' is not");
  }

  @Test
  void driverPysFlagsMeanWhatTheyDoThere() {
    Path datafile = Tool.ROOT.resolve("LICENSE");
    Tool tool =
        Tool.run(
            out(),
            "-BlqrOQLP",
            "-f",
            "-F",
            "65",
            "-D",
            datafile,
            "--defect",
            "flipped-bit",
            "--test",
            "transfer/datafile",
            "--test",
            "load-store/*");

    assertThat(tool.status()).isOne();
    assertThat(tool.out()).contains("stopped the run at transfer/datafile");
    Summary summary = Summary.read(out());
    assertThat(summary.environment())
        .containsEntry("FAM", "GCID 0x41, 2 MiB")
        .containsEntry("datafile", datafile.toAbsolutePath().toString());
    assertThat(summary.tests()).noneMatch(test -> test.id().startsWith("load-store/"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          -l --sim genz_loopback=0  | 125 | the driver has genz_loopback=0
          -F 65                     | 2   | add -f
          -N -r                     | 2   | use the peer command
          -N -q                     | 2   | -N needs -n
          -N -q -n 127.0.0.1 -p 0   | 2   | --port must be from 1
          -d zhpe                   | 2   | --devfile names a device
          -L --suite load-store     | 2   | leaves none of the selected tests
          --bringup true --kvm true --seed x | 2 | --seed must be a number
          --suite atomic            | 2   | (did you mean 'atomics'?)
          --test huge-put           | 2   | (did you mean 'transfer/huge-put'?)
          --test queues/sync[via=rign] | 2 | (did you mean 'queues/sync[via=ring]'?)
          --defect fliped-bit       | 2   | (did you mean 'flipped-bit'?)
          """)
  void aMistakeIsExplained(String flags, int status, String said) {
    Tool tool = Tool.run(out(), (Object[]) flags.split(" ", -1));

    assertThat(tool.err()).contains(said);
    assertThat(tool.status()).isEqualTo(status);
    assertThat(out()).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -s 2 -v                                     | 0 | of slice 2: -D 0xa5001 -X
          --defect short-message                      | 1 | FAILED: message 1 is
          --sim slices=1 -s 3                         | 125 | ENOENT
          -X 4                                        | 2 | give -X and -D together
          -R                                          | 2 | run each end under sim exec
          """)
  void enqaSendsAndChecksTwoMessages(String flags, int status, String said) {
    Tool tool = call("enqa --target sim " + flags);

    assertThat(tool.out() + tool.err()).contains(said);
    assertThat(tool.status()).isEqualTo(status);
  }

  @Test
  void enqaFailsWhereNobodyReceives() {
    try (ToolProcess sender = underTheSimulator("enqa", "-X", 4, "-D", "0x77")) {
      assertThat(sender.awaitStatus()).as(sender.output()).isOne();
      assertThat(sender.output())
          .contains("GCID 0x77, context 4", "FAILED: message 1 gave status=");
    }
  }
}
