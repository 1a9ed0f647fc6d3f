package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;
import org.zhpetest.harness.results.Boot;

/** Green means that what was asked for ran, on this subject, to the end. */
class GreenTest {
  private static final String SYNC = "queues/sync[via=ring]";

  @TempDir Path folder;

  private Path out() {
    return folder.resolve("out");
  }

  private Path journal() {
    return out().resolve("journal.jsonl");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--suite protocol --suite fam --test protocol/init-twice* --test fam/*|125|the required"
            + " suite fam did not run: it needs a FAM",
        "--test queues/sync --test fam/addresses|125|the required test fam/addresses did not run",
        "--suite queues --suite fam --test queues/sync|2|leave none of its tests",
        "-L --test queues/sync --test load-store/free-writes-back|2|--no-load-store leaves it out",
        "--suite zhpe --test queues/sync --test fam/*|0|Not run"
      })
  void whatIsNamedIsRequired(String selection, int status, String said) throws Exception {
    Tool tool = Tool.run(out(), (Object[]) ("--sim fam=none " + selection).split(" "));

    assertThat(tool.status()).as(tool.out()).isEqualTo(status);
    assertThat(tool.out() + tool.err()).contains(said);
  }

  @Test
  void aNamedSuiteIsUnmetAlsoIfItsTestsFindTheLackThemselves() {
    Tool tool =
        Tool.run(
            out(),
            "--suite",
            "memory",
            "--test",
            "memory/window-without-grid* memory/import-twice* memory/responder-exhausted*");

    assertThat(tool.status()).as(tool.out()).isEqualTo(125);
    assertThat(tool.out()).contains("cases of the required suite memory did not run");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--test transfer/* --test fam/* --test peer/transfer-* --test queues/sync",
        "--duration 1s"
      })
  void aRunThatMovedNoByteHasNoVerdict(String selection) {
    Tool tool =
        Tool.run(
            out(), (Object[]) ("--sim fam=none,genz_loopback=0,nodes=1 " + selection).split(" "));

    assertThat(tool.status()).as(tool.out()).isEqualTo(125);
    assertThat(tool.out()).contains("NO VERDICT: no byte was moved");
  }

  @Test
  void doctorForeseesThat() {
    Tool tool =
        Tool.call(
            "doctor",
            "--target",
            "sim",
            "--suite",
            "zhpe",
            "--sim",
            "fam=none,genz_loopback=0,nodes=1");

    assertThat(tool.status()).isEqualTo(125);
    assertThat(tool.out()).contains("NOT READY: data path");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--target device --devfile /nonexistent",
        "--suite nonsense",
        "--tagret sim",
        "-F 0x40"
      })
  void aRunThatCannotStartLeavesNoEarlierResultInItsPlace(String mistake) throws IOException {
    Tool.run(out(), "--test", SYNC);

    assertThat(Tool.call((Object[]) ("run " + mistake + " --out " + out()).split(" ")).status())
        .isIn(2, 125);

    assertPutAside();
  }

  @Test
  void norDoesAResumeThatIsRefused() {
    Tool.run(out(), "--test", SYNC);

    assertThat(Tool.run(out(), "--resume", "--seed", 2).status()).isEqualTo(2);

    assertThat(out().resolve("summary.json")).doesNotExist();
    assertThat(Tool.call("report", out()).status()).isZero();
  }

  @Test
  void norDoesOneWithoutAJava() throws IOException {
    Tool.run(out(), "--test", SYNC);
    ProcessBuilder launcher =
        new ProcessBuilder(
            "sh",
            Tool.ROOT.resolve("test-suites/runner/src/archive/zhpe-test").toString(),
            "run",
            "--out",
            out().toString());
    launcher.environment().put("JAVA_HOME", "/nonexistent");

    assertThat(Programs.finish(Tether.start(launcher), ToolProcess.TIMEOUT).orElseThrow().status())
        .isEqualTo(125);

    assertPutAside();
  }

  @Test
  void aTestThatNowFailsInAnotherWayIsANewFailure() {
    Path other = folder.resolve("other");
    Tool.run(other, "--test", "transfer/datafile", "--defect", "flipped-bit");
    Tool.run(out(), "--test", "transfer/datafile", "--defect", "long-copy");

    assertThat(Tool.call("compare", other, out()).status()).isOne();
    assertThat(Tool.call("compare", out(), out()).status()).isZero();
  }

  @Test
  void norDoesOneWhoseLabFileIsWrong() throws IOException {
    Tool.run(out(), "--test", SYNC);
    Path lab = Files.writeString(folder.resolve("lab"), "!!\nsutie = queues\nout = out\n");

    assertThat(Tool.call("run", "--lab", lab).status()).isEqualTo(2);

    assertPutAside();
  }

  private void assertPutAside() throws IOException {
    assertThat(List.of("summary.json", "junit.xml", "report/index.html", "journal.jsonl"))
        .noneMatch(name -> Files.exists(out().resolve(name)));
    assertThat(out().resolve("allure-results")).isEmptyDirectory();
    assertThat(out().resolve("earlier")).isDirectoryRecursivelyContaining("glob:**/summary.json*");
  }

  private void dropTheEndedLine() throws IOException {
    Tool.run(out(), "--test", SYNC);
    Files.writeString(journal(), Files.readString(journal()).replace("{\"ended\":\"\"}\n", ""));
  }

  @Test
  void aRunWithoutItsEndHasNoVerdictAndOutlivesAMistypedResume() throws Exception {
    dropTheEndedLine();

    Tool report = Tool.call("report", out());
    assertThat(report.status()).isEqualTo(125);
    Story.assertAgreed(report.status(), report.out(), out());

    assertThat(Tool.run(out(), "--resum").status()).isEqualTo(2);
    assertThat(Tool.run(out(), "--resume").status()).isZero();
  }

  @Test
  void aMachineThatWentDownBetweenTwoTestsIsNotGreen() throws IOException {
    dropTheEndedLine();
    Files.writeString(
        journal(),
        Files.readString(journal())
            .replace(Boot.current().id(), "earlier")
            .replace("\"realKernel\":false", "\"realKernel\":true"));

    Tool resumed = Tool.run(out(), "--resume");

    assertThat(resumed.status()).isOne();
    assertThat(resumed.out()).contains("The machine went down after " + SYNC);
  }

  @ParameterizedTest
  @ValueSource(strings = {"host", "driver version", "parameter no_rkeys", "host kernel", "FAM"})
  void aRunIsNotResumedOnAnotherSubject(String fact) throws IOException {
    dropTheEndedLine();
    String before =
        Files.readString(journal()).replace("\"" + fact + "\":\"", "\"" + fact + "\":\"other-");
    Files.writeString(journal(), before);

    Tool resumed = Tool.run(out(), "--resume");

    assertThat(resumed.status()).isEqualTo(2);
    assertThat(resumed.err()).contains(fact + " was other-");
    assertThat(journal()).hasContent(before);
  }

  @Test
  void theSimulatorDoesNotStandInForADeviceInAComparison() throws IOException {
    Tool.run(out(), "--test", SYNC);
    Path device =
        Files.writeString(
            folder.resolve("device.json"),
            Files.readString(out().resolve("summary.json"))
                .replace("\"sim\"", "\"device\"")
                .replace("a simulated wildcat, not hardware", "the driver at /dev/zhpe"));

    Tool standIn = Tool.call("compare", device, out());
    Tool reference = Tool.call("compare", out(), device);

    assertThat(List.of(standIn.status(), reference.status())).containsExactly(125, 0);
    assertThat(standIn.out()).contains("DIFFERENT SUBJECTS: A ran on device", "NO VERDICT");
    assertThat(reference.out()).contains("DIFFERENT SUBJECTS: A ran on sim");
  }

  @Test
  void norSoftRoceForAnAdapter() throws IOException {
    String run =
        "{\"format\":1,\"tests\":[{\"id\":\"verbs/send\",\"status\":\"passed\",\"against\":\"X\"}]}";
    Path adapter = Files.writeString(folder.resolve("a.json"), run.replace("X", "mlx5_0 port 1"));
    Path soft =
        Files.writeString(
            folder.resolve("b.json"), run.replace("X", "Soft-RoCE in a guest with Linux 6.1"));

    assertThat(Tool.call("compare", adapter, soft).status()).isEqualTo(125);
  }
}
