package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.zhpetest.runner.internal.BenchInputTest.assertRefused;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code bench}, as a user runs it. No test here depends on how fast anything is. */
class BenchTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  private Tool bench(String options, Object... more) {
    return Tool.call(
        Stream.of(
                Stream.of("bench", "--target", "sim", "--runs", 1, "--warmup", 0, "--out", out()),
                Arrays.stream(options.split(" ")),
                Arrays.stream(more))
            .flatMap(words -> words)
            .toArray());
  }

  private Path out() {
    return folder.resolve("out");
  }

  private JsonNode stored() throws IOException {
    return JSON.readTree(out().resolve("bench.json").toFile());
  }

  @Test
  void everyOperationIsCountedOnEveryQueueAndPath() throws IOException {
    Tool tool = bench("-o all -l 4,65 --via ring,buffer --depth 20 -q 2 --threads 2 -c 51 --json");

    assertThat(tool.status()).as(tool.err()).isZero();
    JsonNode report = JSON.readTree(tool.out());
    assertThat(report).isEqualTo(stored());
    assertThat(report.get("simulated").asBoolean()).isTrue();
    assertThat(report.findValuesAsText("id"))
        .hasSize(2 * (2 + 15 * 2))
        .contains(
            "nop[bytes=0,depth=20,queues=2,threads=2]",
            "enqa[bytes=52,depth=16,queues=2,threads=2,via=buffer]",
            "cas[bytes=4,depth=20,queues=2,threads=2]");
    assertThat(report.get("results"))
        .allSatisfy(
            row -> {
              JsonNode figures = row.get("figures");
              double rate = figures.get("opsPerSecond").asDouble();
              assertThat(figures.get("commands").asLong()).isEqualTo(4 * 51);
              assertThat(rate * figures.get("seconds").asDouble()).isCloseTo(4 * 51, within(0.01));
              assertThat(figures.get("bytesPerSecond").asDouble())
                  .isEqualTo(rate * row.at("/workload/bytes").asLong());
            });
  }

  @Test
  void theOptionsOfOpsPyReachTheQueuesAndTheTimedLoopAllocatesNothing() throws IOException {
    Tool tool = bench("-o PUT_IMM,atm_add -l 1024 -c 20000 -f -q 2 -s 2 -w 100 -x 256 -v");

    assertThat(tool.status()).as(tool.out()).isZero();
    assertThat(tool.err())
        .contains("of slice 2: PUT_IMM|FENCE len=32", "of slice 2: ADD|FENCE 64-bit returning")
        .doesNotContainPattern("of slice [013]");
    assertThat(tool.out())
        .startsWith("SIMULATED figures")
        .containsPattern("put_imm +32 +255 +queues=2,fence=true,window=100,ring=256,slice=2");
    // The JVM allocates a little when it first compiles a method.
    assertThat(stored().findValues("allocatedBytes"))
        .hasSize(2)
        .allMatch(bytes -> bytes.asLong() < 20000);
  }

  @Test
  void atDepthOneEveryCommandIsTimedAndNoneOfTheWarmUp() throws IOException {
    Tool tool = bench("-o put_imm --depth 1 -c 20 --sim fault=delay:1ms --csv");

    JsonNode figures = stored().at("/results/0/figures");
    assertThat(figures.at("/latencyNanos/timed").asLong()).isEqualTo(20);
    assertThat(figures.at("/latencyNanos/min").asLong()).isGreaterThan(999_000);
    assertThat(figures.get("opsPerSecond").asDouble()).isLessThan(1000);
    List<String[]> lines = tool.out().lines().map(line -> line.split(",", -1)).toList();
    assertThat(lines).hasSize(2);
    assertThat(lines.get(1)).hasSameSizeAs(lines.get(0)).startsWith("1", "sim", "true");
    assertThat(lines.get(1)[List.of(lines.get(0)).indexOf("p50Nanos")])
        .isEqualTo(figures.at("/latencyNanos/p50").asText());
  }

  @Test
  void theReportChartsEachSize() throws IOException {
    assertThat(bench("-o put -l 64..1K --depth 2 --duration 0.001").status()).isZero();

    assertThat(Files.readString(out().resolve("bench.html")))
        .contains("Median latency against size", "Bandwidth against size", ">SIMULATED</text>")
        .containsPattern("(?s)(<circle.*?){5}</figure>.*(<circle.*?){5}</figure>")
        .containsPattern("put depth=2, 512 bytes: [\\d.,]+ MiB/s")
        .doesNotContain("NaN");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--defect flipped-bit -o put -l 4096|The destination has the wrong data",
        "--defect short-copy -o get -l 65|The destination has the wrong data",
        "--defect long-copy -o get -l 65|1 of 1 commands failed",
        "--defect long-immediate -o put_imm -l 5|Bytes after the destination have changed",
        "--defect short-immediate -o get_imm -l 32|The last completion has the wrong data",
        "--defect replayed-command -o add|The destination has the wrong data",
        "--defect signed-umax -o umax|The destination has the wrong data",
        "--defect xor-returns-new -o xor|which the word never held",
        "--defect short-message -o enqa -l 52|Message 1 of 1 is wrong",
        "--defect replayed-command -o enqa|More messages arrived",
        "--defect replayed-command -o enqa --peer|messages arrived, but 200 were sent",
        "--defect flipped-bit -o put -l 4096 --peer|The destination has the wrong data",
        "--defect lost-completion -o nop --timeout 0.5|after 199 of 200 commands",
        "--defect short-completion-index -o nop -c 600|no outstanding command",
        "--sim fault=link-down:0xa5002 -o nop --peer|UUID_IMPORT",
        "--sim fault=link-down:0x40@100..110 --fam 0x40 -o put_imm|10 of 200 commands failed, the"
            + " last with status 0xa2"
      })
  void whatIsWrongTurnsItRedAndHasNoFigures(String options, String message) throws IOException {
    Tool tool = bench(options + (options.contains("-c ") ? "" : " -c 200") + " --depth 8");

    assertThat(tool.status()).as(tool.out()).isOne();
    assertThat(tool.out()).contains("FAILED", message);
    assertThat(stored().get("results"))
        .anyMatch(row -> row.get("status").asText().equals("failed") && !row.has("figures"));
  }

  @Test
  void whatTheMachineLacksIsListedAndAloneIsNoVerdict() {
    Tool some = bench("--fam 0x40 -o get,enqa -l 5000,4M --depth 2 -c 5");
    Tool none = bench("--sim platform=pfslice -s 3 -o nop --depth 1");

    assertThat(some.status()).isZero();
    assertThat(some.out())
        .contains(
            "far side: FAM",
            "needs more than the 2097152 bytes of the FAM",
            "needs a process to take the messages",
            "1 measured and verified, 0 failed, 2 not run");
    assertThat(none.status()).isEqualTo(125);
    assertThat(none.out()).contains("on slice 3");
  }

  @Test
  void aLabFilesFamIsNotTheFarSide() throws IOException {
    Tool tool =
        bench(
            "-o put_imm --depth 1 -c 1 --lab",
            Files.writeString(folder.resolve("lab"), "fam = 0x40\n"));

    assertThat(tool.out()).contains("far side: loopback", "1 measured");
  }

  @Test
  @Tag("nightly")
  void runsInNewJvmsReachAPeerOverTheNetwork() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder, "--sim", "unkind=0")) {
      String peer = fabric.tool(1, "peer", "--port", 0).awaitLine("Listening at ");

      ToolProcess bench =
          fabric.tool(
              0,
              "bench",
              "--peer",
              peer,
              "-o",
              "get,enqa",
              "-l",
              100,
              "--depth",
              4,
              "-c",
              20,
              "--warmup",
              0,
              "--runs",
              2,
              "--out",
              out(),
              "-v");

      assertThat(bench.awaitStatus()).as(bench.output()).isZero();
      assertThat(bench.output())
          .contains("SIMULATED figures of target device", "far side: a peer", "dgcid=0xa5002");
      assertThat(
              Pattern.compile("pid \\d+")
                  .matcher(bench.output())
                  .results()
                  .map(pid -> pid.group())
                  .distinct())
          .hasSize(2);
      assertThat(stored().at("/results/1/figures/runs")).hasSize(2);
    }
  }

  @Test
  void theKeyboardIsAskedAroundAWorkloadAndAfterAFailure() throws IOException {
    InputStream original = System.in;
    InputStream keys = new ByteArrayInputStream("\n\n\n\nleft".getBytes(UTF_8));
    System.setIn(keys);
    try {
      Tool tool = bench("-k -P -o nop,put -l 64 --depth 1 -c 1 --defect flipped-bit");

      assertThat(tool.err())
          .containsSubsequence(
              "nop[bytes=0,depth=1] is set up", "is done", "is set up", "The device is still open");
      assertThat(keys).hasContent("left");
    } finally {
      System.setIn(original);
    }
  }

  /** The results of one run, with made-up rates for a hundred. */
  private Path baseline(double rate) throws IOException {
    assertThat(bench("-o nop --depth 2 -c 10").status()).isZero();
    JsonNode report = stored();
    ArrayNode runs = ((ArrayNode) report.at("/results/0/figures/runs")).removeAll();
    for (int run = 0; run < 100; run++) {
      runs.addObject().put("opsPerSecond", rate).put("medianNanos", 1);
    }
    // As PowerShell's redirection would leave it, and then someone's editor.
    return Files.writeString(
        folder.resolve("baseline.json"),
        ("# the good driver\n" + report.toPrettyString())
            .replace("\"passed\"", "\"PASSED\"")
            .replace("\n", "\r\n"),
        StandardCharsets.UTF_16);
  }

  @Test
  void aBaselineNamesTheWorkloadsAndDecidesTheStatus() throws IOException {
    Tool slower = bench("-c 10 --recheck 1ms --baseline", baseline(1e15));
    Tool faster = bench("-c 10 --baseline", baseline(1e-3));

    assertThat(slower.status()).isOne();
    assertThat(slower.out())
        .contains("REGRESSION nop[bytes=0,depth=2] is SLOWER: rate -100%", "1 measured");
    assertThat(faster.status()).isZero();
    assertThat(faster.out()).contains(": 1 faster");
  }

  @Test
  void whatCannotBeComparedIsNeitherGreenNorRed() throws IOException {
    Path fast = baseline(1e15);
    Path once = Files.copy(out().resolve("bench.json"), folder.resolve("once.json"));

    assertThat(
            Map.of(
                "platform was wildcat and is carbon",
                    bench("-c 10 --sim platform=carbon --baseline", fast),
                "length was 10 commands and is 11 commands", bench("-c 11 --baseline", fast),
                "1 not in the baseline", bench("-c 10 -o sync --depth 2 --baseline", fast),
                "too few runs", bench("-c 10 --baseline", once)))
        .allSatisfy(
            (why, tool) -> {
              assertThat(tool.status()).isEqualTo(125);
              assertThat(tool.out()).contains("NOT COMPARABLE", why);
            });
  }

  @Test
  void anEarlierResultOutlivesARunThatEndsWithNone() throws IOException {
    bench("-o nop --depth 1 -c 10");
    String first = Files.readString(out().resolve("bench.json"));

    assertThat(bench("-o nop --cpu 1000").status()).isEqualTo(2);

    try (Stream<Path> files = Files.walk(out())) {
      assertThat(files.filter(file -> file.endsWith("bench.json")))
          .singleElement()
          .satisfies(kept -> assertThat(kept).hasContent(first));
    }
  }

  @Test
  void aBadBaselineIsRefusedAndNoFileIsLost() throws IOException {
    String good = Files.readString(baseline(1), StandardCharsets.UTF_16);
    Path file = folder.resolve("bad.json");
    Map<String, String> bad =
        Map.of(
            "",
            "is not what bench --json writes",
            good.substring(0, 200),
            "is not what bench --json writes: line ",
            good.replace("\"format\" : 1", "\"format\" : 2"),
            "has format 2",
            good.replace("\"opsPerSecond\" : 1.0", "\"opsPerSecond\" : 0"),
            "is damaged",
            good.replace("\"depth\" : 2", "\"depth\" : 0"),
            "a depth of 0");
    for (Map.Entry<String, String> each : bad.entrySet()) {
      assertRefused(bench("--baseline", Files.writeString(file, each.getKey())), each.getValue());
    }

    Files.writeString(out().resolve("bench.json"), good);
    assertRefused(bench("--baseline", out().resolve("bench.json")), "would replace the baseline");
    Files.writeString(out().resolve("bench.json"), "mine");
    assertRefused(bench("-o nop"), "is not from zhpe-test");
    assertThat(out().resolve("bench.json")).hasContent("mine");
  }

  @Test
  @Tag("nightly")
  void everyVerbIsCountedOnSoftRoceAndItsResultsAreABaselineOnlyForAnAdapter() throws IOException {
    Path driver = baseline(1);
    String line =
        "bench --adapter soft-roce --runs 1 -l 5000 --depth 8 -w 3 -f -q 2 --threads 2 -c 500"
            + " --warmup 0 --out ";

    Tool tool = Tool.call((Object[]) (line + out()).split(" "));

    assertThat(tool.status()).as(tool.out() + tool.err()).isZero();
    assertThat(tool.out()).startsWith("SIMULATED figures of target verbs: Soft-RoCE in a guest");
    assertThat(stored().findValuesAsText("op"))
        .containsExactly("write", "read", "send", "add", "cas");
    assertThat(stored().findValuesAsText("commands")).containsOnly("2000");
    assertThat(stored().findValues("allocatedBytes")).allMatch(bytes -> bytes.asLong() < 2000);
    Path adapter = Files.copy(out().resolve("bench.json"), folder.resolve("adapter.json"));
    assertRefused(bench("--baseline", adapter), "is of an adapter");
    assertRefused(
        Tool.call("bench", "--adapter", "soft-roce", "--out", out(), "--baseline", driver),
        "is of the zhpe driver");
  }
}
