package org.zhpetest.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.harness.results.Verdict;

/** The statistics of {@code --baseline}, on made-up runs. */
class ComparisonTest {
  private static final Workload NOP = new Workload("nop", 0, 1, 1, 1, "ring", false, 0, 1024, null);

  private static final Workload SYNC =
      new Workload("sync", 0, 1, 1, 1, "ring", true, 0, 1024, null);

  @TempDir Path folder;

  /** The critical values of U are those of the published tables, one-sided at 1%. */
  @ParameterizedTest
  @CsvSource({"5,5,1", "7,7,6", "10,10,19", "20,20,114", "5,10,6", "3,7,0"})
  void theBoundsAreThoseOfMannAndWhitney(int first, int second, int critical) {
    SplittableRandom random = new SplittableRandom(1);
    double[] now = random.doubles(first, 1, 2).toArray();
    double[] before = random.doubles(second, 1, 2).toArray();

    Statistics.Ratio ratio = Statistics.ratio(now, before, 0.01).orElseThrow();

    List<Double> pairs =
        Arrays.stream(now)
            .flatMap(one -> Arrays.stream(before).map(other -> one / other))
            .boxed()
            .toList();
    assertThat(pairs).filteredOn(pair -> pair < ratio.least()).hasSize(critical);
    assertThat(pairs).filteredOn(pair -> pair > ratio.most()).hasSize(critical);
  }

  @ParameterizedTest
  @CsvSource({
    "100 101 99 102 98, 80 81 79 82 78, SLOWER",
    "100 101 99 102 98, 95 96 94 97 93, SAME",
    "100 101 99 102 98, 130 131 129 132 128, FASTER",
    "100 140 60 120 80, 80 112 48 96 64, DOUBTFUL",
    "100 101 60 102 55, 58 100 61 57 101, SAME",
    "100 101 99 102 98, 80 81 45 82 50, SLOWER",
    "100 61 60 62 55, 58 61 62 57 60, TOO_NOISY",
    "100 101 99 102 98, 92 50 51 52 53 54 55 56 57 58, SLOWER",
    "100 101 99 102 98, 88 89 87 86 92, DOUBTFUL",
    "100 101 99 102 98, 99 96 50 51 52 53 54 55 56 57 58 59 60 61 62, DOUBTFUL",
    "100 101 99 102, 50 51 49 52, TOO_FEW_RUNS"
  })
  void onlyALossThatStandsOutIsARegression(String before, String now, Change.Verdict verdict) {
    assertThat(between(figures(before, 1000), figures(now, 1000), 1, 0.1).verdict())
        .isEqualTo(verdict);
  }

  @Test
  void aFewGoodRunsDoNotVouchForManySlowOnes() {
    Row.Figures before = figures("100 101 99 102 98", 1000);
    Row.Figures now = figures("100 100 50 50 50", 1000);

    assertThat(between(before, now, 2, 0.1).verdict()).isEqualTo(Change.Verdict.DOUBTFUL);
  }

  @ParameterizedTest
  @CsvSource({"100, 5, 9, SAME", "80, 5, 9, SLOWER", "100, 0, 9, DOUBTFUL"})
  void runsOnDistantCoresAreLeftOut(int rate, int calm, int disturbed, Change.Verdict verdict) {
    List<Row.Sample> runs =
        new ArrayList<>(Collections.nCopies(calm, new Row.Sample(rate, 1000, 1, 55)));
    runs.addAll(Collections.nCopies(disturbed, new Row.Sample(40, 1000, 1, 350)));

    assertThat(between(figures("100 101 99 102 98", 1000), figures(runs), 2, 0.1).verdict())
        .isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({"0, TOO_NOISY", "5, SLOWER"})
  void runsOnNearerCoresThanTheBaselinesHideNoLoss(int alike, Change.Verdict verdict) {
    Row.Figures before = figures(Collections.nCopies(5, new Row.Sample(40, 1000, 1, 350)));
    List<Row.Sample> runs =
        new ArrayList<>(Collections.nCopies(9, new Row.Sample(80, 1000, 1, 55)));
    runs.addAll(Collections.nCopies(alike, new Row.Sample(32, 1000, 1, 350)));

    assertThat(between(before, figures(runs), 2, 0.1).verdict()).isEqualTo(verdict);
  }

  @Test
  void latencyCountsOnlyAtDepthOne() {
    Row.Figures before = figures("100 101 99 102 98", 1000);
    Row.Figures now = figures("100 101 99 102 98", 1250);

    assertThat(between(before, now, 1, 0.1)).hasToString("SLOWER: latency +25% (+25% to +25%)");
    assertThat(between(before, now, 2, 0.1).verdict()).isEqualTo(Change.Verdict.SAME);
  }

  @Test
  void aRegressionHasToShowAgain() throws IOException {
    Report usual = report("a device", row("100 101 99 102 98"));
    Report slow = report("a device", row("80 81 79 82 78"));
    Baseline baseline =
        new Baseline(Files.writeString(folder.resolve("old.json"), "\ufeff" + usual.toJson()), 0.1);

    Report passing =
        baseline.judge(
            slow,
            inTurn(
                slow.results(),
                List.of(row("80 81 79 82 78 100 101 100 101 99 102 98 100 100 99"))));

    assertThat(passing.exitStatus()).isZero();
    assertThat(passing.findings()).anyMatch(line -> line.endsWith("1 slower once, but not again"));
    assertThat(baseline.judge(slow, inTurn(slow.results())).exitStatus()).isOne();
    assertThat(
            baseline
                .judge(slow, suspects -> List.of(Row.without(NOP, Verdict.FAILED, "wrong")))
                .exitStatus())
        .isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "1 1 1 200 200, 1 1 1 200 200 1 1 1 200 200, 125",
    "80 81 79 82 78, 80 81 79 82 78 200 200 1 1 1, 125",
    "100 101, 100 101 99 102 98, 125",
    "1 1 1 200 200, 1 1 1 200 200 100 101 99 102 98, 0"
  })
  void oneWorkloadDoesNotVouchForAnother(String first, String second, int status)
      throws IOException {
    Report judged =
        baselineOfTwo().judge(besideSteadySync(row(first)), inTurn(List.of(row(second))));

    assertThat(judged.exitStatus()).isEqualTo(status);
  }

  @Test
  void aWorkloadThatIsNotInTheBaselineLeavesNoVerdict() throws IOException {
    Row steady = row("100 101 99 102 98");
    String saved = report("a device", steady).toJson();
    Baseline baseline = new Baseline(Files.writeString(folder.resolve("old.json"), saved), 0.1);

    Report judged = baseline.judge(besideSteadySync(steady), suspects -> List.of());

    assertThat(judged.exitStatus()).isEqualTo(125);
    assertThat(judged.findings()).contains("NO VERDICT: " + SYNC.id() + " not in the baseline");
  }

  @Test
  void aRegressionOutweighsANoisyWorkload() throws IOException {
    Row slow =
        new Row(SYNC.id(), SYNC, Verdict.PASSED, null, figures("80 81 79 82 78", 1000), null);

    Report judged =
        baselineOfTwo().judge(report("a device", row("1 1 1 1 200"), slow), inTurn(List.of(slow)));

    assertThat(judged.exitStatus()).isOne();
    assertThat(judged.findings())
        .anyMatch(
            line -> line.startsWith("NO VERDICT: " + NOP.id() + " looks slower, but too noisy"));
  }

  @Test
  void aSteadyRateDoesNotVouchForANoisyLatency() {
    Row.Figures noisy =
        figures(
            LongStream.of(1200, 1600, 700, 1300, 1250)
                .mapToObj(nanos -> new Row.Sample(100, nanos, 1, 50))
                .toList());

    assertThat(between(figures("100 101 99 102 98", 1000), noisy, 1, 0.1).verdict())
        .isEqualTo(Change.Verdict.DOUBTFUL);
  }

  @Test
  void aWorkloadThatNoLongerRunsLeavesNoVerdict() throws IOException {
    Report now = besideSteadySync(Row.without(NOP, Verdict.NOT_RUN, "needs a peer"));

    Report judged = baselineOfTwo().judge(now, suspects -> List.of());

    assertThat(judged.exitStatus()).isEqualTo(125);
    assertThat(judged.findings()).anyMatch(line -> line.startsWith("NO VERDICT: " + NOP.id()));
  }

  @Test
  void textFromADeviceStaysText() {
    Report report = report("<script>", Row.without(NOP, Verdict.FAILED, "=1+\"<b>\",2"));

    assertThat(Page.html(report))
        .contains("&lt;script&gt;", "&lt;b&gt;")
        .doesNotContain("<script>", "<b>");
    assertThat(Csv.text(report)).contains(",\"'=1+\"\"<b>\"\",2\",");
  }

  @Test
  void eachCellOfTheCsvIsUnderItsHeading() {
    Workload put = new Workload("put", 64, 8, 2, 3, "buffer", true, 4, 32, 1);
    Row.Figures figures =
        new Row.Figures(
            10.25,
            656.4,
            0.5,
            new Row.Latency(11, 12, 13, 14, 15, 16, 17, 18),
            19,
            20,
            21,
            List.of(new Row.Sample(22, 23, 1, 50)));
    Change change = new Change(Change.Verdict.TOO_FEW_RUNS, null, null);
    Report report =
        report(
            "",
            new Row(put.id(), put, Verdict.PASSED, null, figures, change),
            Row.without(NOP, Verdict.NOT_RUN, "needs a peer"));

    assertThat(Csv.text(report).lines().skip(1))
        .containsExactly(
            "1,device,false,,put,64,8,2,3,buffer,true,4,32,1,passed,tooFewRuns,,10.3,656,0.500,11,12,13,14,15,16,19,1",
            "1,device,false,,nop,0,1,1,1,ring,false,0,1024,,notRun,,needs a peer,,,,,,,,,,,");
  }

  @ParameterizedTest
  @CsvSource({
    "80, 0.8, DOUBTFUL",
    "81, 0.92, DOUBTFUL",
    "86, 0.96, DOUBTFUL",
    "55, 0.8, SLOWER",
    "100, 1.25, TOO_NOISY",
    "80, 0.97, SLOWER"
  })
  void aMachineThatHasChangedNeitherBlamesNorClears(
      int rate, double machine, Change.Verdict verdict) {
    Row.Figures now = figures(Collections.nCopies(5, new Row.Sample(rate, 1000, machine, 50)));

    assertThat(between(figures("100 101 99 102 98", 1000), now, 2, 0.1).verdict())
        .isEqualTo(verdict);
  }

  @Test
  void aSuspectThatStopsRunningLeavesNoVerdict() throws IOException {
    Row gone = Row.without(NOP, Verdict.NOT_RUN, "needs a peer");

    Report judged =
        baselineOfTwo().judge(besideSteadySync(row("80 81 79 82 78")), inTurn(List.of(gone)));

    assertThat(judged.exitStatus()).isEqualTo(125);
  }

  /** Answers each request for more runs, and then that the limit is reached. */
  @SafeVarargs
  private static Function<List<Workload>, List<Row>> inTurn(List<Row>... answers) {
    AtomicInteger asked = new AtomicInteger();
    return suspects -> asked.get() < answers.length ? answers[asked.getAndIncrement()] : List.of();
  }

  private static Change between(Row.Figures before, Row.Figures now, int depth, double tolerance) {
    return Change.between(before, now, CoreDistance.of(before.runs()), depth, tolerance);
  }

  private Baseline baselineOfTwo() throws IOException {
    String saved = besideSteadySync(row("100 101 99 102 98")).toJson();
    return new Baseline(Files.writeString(folder.resolve("old.json"), saved), 0.1);
  }

  private static Report besideSteadySync(Row row) {
    Row.Figures steady = figures("100 101 99 102 98", 1000);
    return report("a device", row, new Row(SYNC.id(), SYNC, Verdict.PASSED, null, steady, null));
  }

  private static Report report(String description, Row... rows) {
    return new Report(
        Report.FORMAT,
        Report.KIND,
        "device",
        description,
        false,
        "",
        Map.of(),
        Map.of(),
        List.of(rows),
        null);
  }

  private static Row row(String rates) {
    return new Row(NOP.id(), NOP, Verdict.PASSED, null, figures(rates, 1000), null);
  }

  private static Row.Figures figures(String rates, long medianNanos) {
    return figures(
        Arrays.stream(rates.split(" "))
            .map(rate -> new Row.Sample(Double.parseDouble(rate), medianNanos, 1, 50))
            .toList());
  }

  private static Row.Figures figures(List<Row.Sample> runs) {
    return new Row.Figures(1, 0, 0, new Row.Latency(1, 1, 1, 1, 1, 1, 1, 1), 1, 1, 0, runs);
  }
}
