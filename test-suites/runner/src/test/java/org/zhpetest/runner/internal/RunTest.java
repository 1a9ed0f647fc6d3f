package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zhpetest.harness.results.Result;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;

/** Runs of the shipped suites, green and red. */
class RunTest {
  private static final String ONE_PUT = "transfer/size[op=put,bytes=4097,via=ring]";

  @TempDir Path folder;

  private Path out() {
    return folder.resolve("out");
  }

  private Summary.Entry only() {
    return Summary.read(out()).tests().get(0);
  }

  @Test
  void aGreenRunNamesItsTargetFirstAndLastAndWritesEveryReport() throws IOException {
    Tool tool = Tool.run(out(), "--test", "queues/sync", "--seed", "7");

    List<String> lines = tool.out().lines().toList();
    assertThat(tool.status()).isZero();
    assertThat(List.of(lines.get(0), lines.get(lines.size() - 1)))
        .allMatch(line -> line.startsWith("Target: sim (") && line.contains("not hardware"));
    assertThat(lines).contains("Report: " + out().resolve("report/index.html"));
    JsonNode summary = new ObjectMapper().readTree(out().resolve("summary.json").toFile());
    assertThat(
            Stream.of(
                    "/format",
                    "/target",
                    "/seed",
                    "/passed",
                    "/failed",
                    "/broken",
                    "/notRun",
                    "/tests/0/id",
                    "/tests/0/status")
                .map(path -> summary.at(path).asText()))
        .containsExactly("1", "sim", "7", "2", "0", "0", "0", "queues/sync[via=ring]", "passed");
    assertThat(out().resolve("junit.xml"))
        .content()
        .contains("<testsuite name=\"queues\" tests=\"2\" failures=\"0\"");
    assertThat(out().resolve("report")).isDirectoryContaining("glob:**/index.html");
    assertThat(out().resolve("allure-results")).isDirectoryContaining("glob:**-result.json");
  }

  @Test
  void oneCorruptedByteIsReportedWithAllThatItTakesToFixIt() {
    Tool tool = Tool.run(out(), "--defect", "flipped-bit", "--test", ONE_PUT);

    assertThat(tool.status()).isOne();
    assertThat(only().status()).isEqualTo(Verdict.FAILED);
    // The defect hits the middle byte: 128 guard bytes + 4097 / 2.
    assertThat(only().message())
        .contains(
            "first bad offset: 2176 (0x880); 1 of the 4097 bytes",
            "00000880 expected",
            "^^",
            "PUT len=4097 rd_addr=0x",
            "=> status=0x00 (success)",
            "cmd_q_head_idx=2",
            "run --target sim --defect flipped-bit --seed 1 --test '" + ONE_PUT + "'")
        .containsPattern("expected sha256: +\\p{XDigit}{64}\n +actual sha256: +\\p{XDigit}{64}");
    assertThat(tool.out()).contains("FAILED " + ONE_PUT, "first bad offset");
    assertThat(out().resolve("report/index.html")).isNotEmptyFile();
  }

  @Test
  void aLostCompletionFailsAtItsDeadlineAndNamesItsCommand() {
    Tool tool =
        Tool.run(
            out(),
            "--defect",
            "lost-completion",
            "--timeout",
            "2",
            "--test",
            "queues/laps[op=put,via=ring]");

    assertThat(tool.status()).isOne();
    assertThat(only().message())
        .startsWith("No completion within 2 s")
        .contains(
            "command:    PUT len=8 rd_addr=0x",
            "completion: none",
            "1 outstanding",
            "active_cmd_cnt=0",
            "completion ring: 196 read",
            "--test 'queues/laps[op=put,via=ring]'");
  }

  @Test
  void everyTestOfOrderNoticesAnIgnoredFence() {
    Tool.run(
        out(),
        "--defect",
        "ignored-fence",
        "--test",
        "queues/fence-*",
        "--test",
        "queues/sync-after-get",
        "--test",
        "messaging/order-by-fence");

    assertThat(Summary.read(out()).tests())
        .hasSize(25)
        .allMatch(test -> test.status() == Verdict.FAILED);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5 << 20 | 1})
  void aDatafileMayHaveAnySizeAndBeAllZeros(int size) throws IOException {
    Path file = Files.write(folder.resolve("it's data"), new byte[size]);

    assertThat(Tool.run(out(), "--datafile", file, "--test", "transfer/datafile").status())
        .isZero();
    assertThat(out().resolve("journal.jsonl"))
        .content()
        .contains("sent and fetched " + size + " bytes");
  }

  @Test
  void knownFailuresStillRunAndOneThatPassesIsReported() throws IOException {
    String known =
        String.join(
            "\r\n",
            "\uFEFFformat 1",
            "",
            "transfer/size[op=put,*\tdriver=model-*  flips a bit",
            "queues/sync mended long ago",
            "transfer/size driver=other not this driver",
            "queues/gone renamed");
    Path file = Files.writeString(folder.resolve("known.txt"), known, StandardCharsets.UTF_16LE);

    Tool listed =
        Tool.run(
            out(),
            "--defect",
            "flipped-bit",
            "--known-failures",
            file,
            "--test",
            ONE_PUT,
            "--test",
            "queues/sync[via=ring]");

    assertThat(listed.status()).isZero();
    assertThat(listed.out())
        .contains(
            "Known failure (1): flips a bit",
            "NOW PASSES queues/sync[via=ring]",
            file + ":6: no test matches queues/gone",
            "1 passed, 0 failed, 0 broken, 0 not run, 1 known failures");
    Path unlisted = folder.resolve("unlisted");
    Tool.run(unlisted, "--defect", "flipped-bit", "--test", ONE_PUT);
    assertThat(Tool.call("compare", out(), unlisted).out()).contains("1 new failures");
    assertThat(
            Tool.run(
                    out(),
                    "--defect",
                    "flipped-bit",
                    "--known-failures",
                    file,
                    "--test",
                    ONE_PUT.replace("put", "get"))
                .status())
        .isOne();
  }

  @Test
  void repeatRunsEveryRound() {
    Tool tool = Tool.run(out(), "--test", ONE_PUT, "--repeat", "3", "--until-failure");

    assertThat(tool.status()).isZero();
    assertThat(tool.out()).contains("round 3, seed 3");
    assertThat(only().runs()).isEqualTo(3);
  }

  @Test
  void roundsThatWereNeverReachedLeaveNoVerdictUntilResumed() throws IOException {
    Tool.run(out(), "--test", ONE_PUT, "--repeat", "4");
    Path journal = out().resolve("journal.jsonl");
    Files.write(journal, Files.readAllLines(journal).subList(0, 5));

    assertThat(Tool.call("report", out()).status()).isEqualTo(125);
    assertThat(Tool.call("run", "--resume", "--out", out()).status()).isZero();
    assertThat(only().runs()).isEqualTo(4);
  }

  @Test
  void damageWithinAJournalIsNamedAndNothingIsCut() throws IOException {
    Tool.run(out(), "--test", ONE_PUT, "--defect", "flipped-bit");
    Path journal = out().resolve("journal.jsonl");
    String damaged = Files.readString(journal).replaceFirst("started", "sta\0ted");
    Files.writeString(journal, damaged);

    assertThat(List.of(Tool.call("report", out()), Tool.call("run", "--resume", "--out", out())))
        .allMatch(tool -> tool.status() == 2 && tool.err().contains(journal + ":2: damaged line"));
    assertThat(journal).hasContent(damaged);
  }

  @Test
  void anOptionThatNoSelectedTestUsesIsPointedOut() {
    assertThat(Tool.run(out(), "--test", "queues/sync", "--huge").out())
        .contains("no selected test uses --huge");
  }

  @Test
  void untilFailureStopsAtTheFirst() {
    Tool tool =
        Tool.run(
            out(),
            "--defect",
            "flipped-bit",
            "--test",
            "transfer/size[op=put,*",
            "--until-failure");

    assertThat(tool.status()).isOne();
    assertThat(Summary.read(out()).failed()).isOne();
    assertThat(tool.out())
        .contains("--until-failure stopped the run at transfer/size[op=put,bytes=64,via=ring]");
  }

  @Test
  void compareShowsNewFailuresFixesAndWhatNoLongerRuns() throws IOException {
    Path other = folder.resolve("other");
    Tool.run(other, "--test", ONE_PUT, "--test", "queues/sync");
    Tool.run(
        out(), "--test", ONE_PUT, "--test", "queues/sync[via=ring]", "--defect", "flipped-bit");

    Tool worse = Tool.call("compare", other, out());
    Tool better = Tool.call("compare", out().resolve("summary.json"), other);

    assertThat(worse.status()).isOne();
    assertThat(worse.out().replaceAll(" +", " "))
        .contains(
            "new failures:\n A B test\n passed failed " + ONE_PUT,
            "no longer run:\n A B test\n passed absent queues/sync[via=buffer]",
            "1 the same");
    assertThat(better.status()).isZero();
    assertThat(better.out())
        .contains("0 new failures, 0 no longer run, 1 fixed, 0 still failing, 1 newly run");
  }

  @Test
  void compareIsNotGreenForARunWithNoVerdict() throws IOException {
    Path none = folder.resolve("none");
    Tool.run(none, "--test", ONE_PUT, "--sim", "genz_loopback=0");
    Tool.run(out(), "--test", ONE_PUT);
    String whole = Files.readString(out().resolve("summary.json"));
    Path cut =
        Files.writeString(
            folder.resolve("cut.json"),
            whole.replace("\"exitStatus\" : 0", "\"exitStatus\" : 125"));

    assertThat(Tool.call("compare", none, none).status()).isEqualTo(125);
    assertThat(Tool.call("compare", out(), cut).status()).isEqualTo(125);
    assertThat(Tool.call("compare", none, out()).status()).isZero();
  }

  @Test
  void compareKeepsASuitesOwnVerdictInASelection() {
    Path strict = folder.resolve("strict");
    String tests = "uuid/no-loopback* uuid/forgets-importers";
    Tool.run(out(), "--test", tests);
    Tool.run(strict, "--test", tests, "--require", "uuid");

    assertThat(Tool.call("compare", out(), strict, "--suite", "uuid").out())
        .contains("not judged:", "uuid/required", "NO VERDICT");
  }

  @Test
  void aSecondRunKeepsTheFirstsResults() throws IOException {
    Tool.run(out(), "--test", ONE_PUT, "--defect", "flipped-bit");
    Tool.run(out(), "--test", ONE_PUT);

    try (DirectoryStream<Path> earlier = Files.newDirectoryStream(out().resolve("earlier"));
        Stream<Path> results = Files.list(out().resolve("allure-results"))) {
      assertThat(Tool.call("report", earlier.iterator().next()).out())
          .contains("0 passed, 1 failed");
      assertThat(results.filter(file -> file.toString().endsWith("-result.json"))).hasSize(1);
    }
  }

  /** The defect makes neighbouring tests time out, each after a command that completed. */
  @Test
  @Tag("nightly")
  void aDeviceThatStillCompletesCommandsIsNotStuck() {
    Tool.run(
        out(),
        "--defect",
        "halt-at-error",
        "--timeout",
        "100ms",
        "--test",
        "transfer/after-free peer/transfer-after-free *bad-local-address* *get-into-read-only*"
            + " *outside-window* *past-the-end* transfer/size[op=put,bytes=1,*");

    assertThat(Summary.read(out()).tests())
        .filteredOn(test -> test.status() == Verdict.FAILED)
        .extracting(test -> Result.testOf(test.id()))
        .contains("transfer/after-free", "peer/transfer-past-the-end");
    assertThat(Summary.read(out()).tests())
        .noneMatch(test -> test.message().contains("a device that answers"));
  }

  @Test
  void bytesBehindAFenceDoNotLengthenTheDeadline() {
    Tool.run(
        out(),
        "--defect",
        "halt-at-error",
        "--timeout",
        "1",
        "--test",
        "lifecycle/target-ends-under-traffic[by=exit]");

    assertThat(only().message()).startsWith("No completion within 1 s");
  }
}
