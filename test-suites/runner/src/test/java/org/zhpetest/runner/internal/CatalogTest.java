package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.zhpetest.core.config.Options;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.known.KnownFailures;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.Selection;
import org.zhpetest.harness.results.Evidence;
import org.zhpetest.harness.subject.Case;

/** The shipped tests, and the files that refer to them. */
class CatalogTest {
  private static final List<Case> CASES = Catalog.inPackage(Catalog.SHIPPED_PACKAGE);

  @Test
  void listPrintsOneIdALine() {
    assertThat(Tool.call("list").out().lines())
        .hasSizeGreaterThan(1000)
        .doesNotHaveDuplicates()
        .allMatch(id -> id.matches("[a-z-]+/[a-z0-9-]+(\\[\\S+])?"));
    assertThat(Tool.call("list", "--suite", "fam", "--test", "*/import").out())
        .isEqualTo("fam/import\n");
  }

  @Test
  void everyIdSelectsItselfAlone() {
    Map<String, List<Case>> byTest = CASES.stream().collect(Collectors.groupingBy(Case::testId));

    assertThat(CASES)
        .allSatisfy(
            each ->
                assertThat(
                        new Selection(new Options(Map.of("test", each.id())))
                            .from(byTest.get(each.testId())))
                    // An id without parameters is its test's too, and so also stands for the cases
                    // with api=.
                    .isEqualTo(
                        each.parameters().isEmpty() ? byTest.get(each.testId()) : List.of(each)));
  }

  @Test
  void surefireFindsEveryClassThatTheJarDoes() {
    assertThat(CASES)
        .allMatch(each -> each.method().getDeclaringClass().getName().matches("[\\w.]+Suite"));
  }

  @Test
  void sourcedEvidenceNamesAFunctionOrAReference() {
    assertThat(
            CASES.stream()
                .map(Case::evidence)
                .filter(evidence -> evidence.kind().equals(Evidence.SOURCED))
                .map(Evidence::detail)
                .distinct())
        .allMatch(
            detail ->
                detail.matches("((Linux|rdma-core|python-rdma) )?[\\w/]+\\.(c|h|pyx?) \\w+.*")
                    || detail.matches("the topology|\\w+ on the same fabric|\\w+\\([237]\\).*"));
  }

  @Test
  void recordedEvidenceNamesACaseOfARecording() {
    assertThat(
            CASES.stream()
                .map(Case::evidence)
                .filter(evidence -> evidence.kind().equals(Evidence.RECORDED))
                .filter(evidence -> !evidence.detail().equals("each topic's file"))
                .map(evidence -> evidence.detail().split(" ", 2)))
        .isNotEmpty()
        .allSatisfy(
            fileAndCase ->
                assertThat(
                        Files.readAllLines(
                            Tool.ROOT
                                .resolve("datafiles/recordings/wildcat")
                                .resolve(fileAndCase[0])))
                    .contains("case " + fileAndCase[1]));
  }

  @Test
  void theContractInDocsIsCurrent() {
    assertThat(Tool.ROOT.resolve("docs/contract.md"))
        .as("regenerate it with: list --contract > docs/contract.md")
        .content(UTF_8)
        .isEqualTo(Tool.call("list", "--contract").out());
  }

  @Test
  void theLabsPageListsWhatIsKeptFromHardware() throws IOException {
    List<Need> hazards = List.of(Need.EXPENDABLE_QUEUE, Need.EXPENDABLE_BRIDGE, Need.IOMMU_FAULTS);
    List<String> listed =
        Files.readAllLines(Tool.ROOT.resolve("docs/lab.md")).stream()
            .filter(row -> row.contains("| only when named: "))
            .flatMap(row -> Pattern.compile("`([a-z-]+/[a-z-]+)`").matcher(row).results())
            .map(found -> found.group(1))
            .toList();

    assertThat(
            CASES.stream()
                .filter(each -> !each.has(Need.PEER) && hazards.stream().anyMatch(each::has))
                .map(Case::testId)
                .distinct())
        .containsExactlyInAnyOrderElementsOf(listed);
    assertThat(CASES)
        .allMatch(
            each ->
                !each.id().matches(".*load-store.*mode=(wc|wt|uc).*")
                    || each.has(Need.OTHER_CACHE_MODES));
  }

  @Test
  void aSoaksOwnLoadNamesNoTest() {
    Selection soak = new Selection(new Options(Map.of("duration", "1m")));

    assertThat(soak.from(CASES)).isNotEmpty().noneMatch(soak::names);
  }

  @Test
  void everyShippedKnownFailureNamesATest() {
    assertThat(KnownFailures.load(Optional.empty()).warnings(CASES)).isEmpty();
  }

  @Test
  void noKnownFailureOfARealAdapterExcusesWrongDataOrAForbiddenAccess() throws IOException {
    String entries = Files.readString(Tool.ROOT.resolve("datafiles/known-failures.txt"));

    assertThat(entries.split("\n(?! )"))
        .filteredOn(entry -> entry.startsWith("verbs/") && !entry.contains(" device=soft-roce-"))
        .isNotEmpty()
        .allSatisfy(
            entry ->
                assertThat(entry)
                    .contains("fails:")
                    .doesNotContain("Unexpected change", "Wrong data", "got completion SUCCESS"));
  }

  @Test
  void everyKnownFailureOfOneProcessHasAReproducer() throws IOException {
    List<String> reproducers =
        Files.readAllLines(Tool.ROOT.resolve("datafiles/scenarios/hazardous/reproducers.txt"));

    assertThat(
            Files.readAllLines(Tool.ROOT.resolve("datafiles/known-failures.txt")).stream()
                .filter(line -> line.matches("(protocol|memory|uuid|queues)/.* driver=.*12797ec.*"))
                // These need a call that a scenario has no word for, or a second process.
                .filter(
                    line ->
                        !line.matches(
                            "\\w+/(mprotect-|debugger-|recorded|zmmu-only-empty|message-for|close-imported).*"))
                .map(line -> "case " + line.substring(0, line.indexOf(' '))))
        .isNotEmpty()
        .isSubsetOf(reproducers);
  }

  @Test
  void everyConfirmedTestExists() throws IOException {
    assertThat(
            Files.readAllLines(Tool.ROOT.resolve("datafiles/confirmed.txt")).stream()
                .filter(line -> line.matches("[\\w-]+/.*"))
                .map(line -> line.split(" ", 2)[0]))
        .isNotEmpty()
        .isSubsetOf(CASES.stream().map(Case::testId).toList());
  }

  @Test
  void theShippedPayloadHasItsListedDigest() throws IOException {
    Path payloads = Tool.ROOT.resolve("datafiles/payloads");

    assertThat(payloads.resolve("SHA256SUMS"))
        .hasContent(
            Bytes.of(Files.readAllBytes(payloads.resolve("mixed.bin"))).sha256() + "  mixed.bin");
  }

  @Test
  void theTableOfRdmaCoresTestsNamesOnlyTestsThatExist() throws IOException {
    Set<String> tests = CASES.stream().map(Case::testId).collect(Collectors.toSet());

    assertThat(
            Files.readAllLines(Tool.ROOT.resolve("docs/verbs-coverage.md")).stream()
                .filter(row -> row.startsWith("| "))
                .flatMap(row -> Pattern.compile("`([a-z-]+)`").matcher(row).results())
                .map(found -> "verbs/" + found.group(1)))
        .isNotEmpty()
        .isSubsetOf(tests);
  }
}
