package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.runner.internal.CableFaults.Fault;

/** The guest's packets do cross its link, and a link that loses them is reported as that. */
@Tag("nightly")
class CableFaultsTest {
  private static Summary summary;

  @BeforeAll
  static void runThemAll(@TempDir Path classes, @TempDir Path out) throws IOException {
    summary =
        SoftRoceSuites.run(CableFaults.class, classes, out, "--test", "faults/*", "--timeout", 5);
  }

  @ParameterizedTest
  @EnumSource
  void aLossIsNamedWithBothPorts(Fault fault) {
    String value = fault.name().toLowerCase(Locale.ROOT).replace('_', '-');
    Summary.Entry entry = entry("link[fault=" + value + "]");

    assertThat(entry.message()).contains(fault.words).contains("here:  rxe0/1", "there: rxe1/1");
    assertThat(entry.status()).isEqualTo(Verdict.FAILED);
  }

  @Test
  void aWrongByteOnTheFarSideIsShown() {
    assertThat(entry("far-bytes").message())
        .contains(
            "Guard bytes after the target changed", "on the far end", "first bad offset: 70100");
  }

  @Test
  void queuePairsAreLimited() {
    assertThat(entry("greed").message()).contains("at most 16 queue pairs");
  }

  private static Summary.Entry entry(String id) {
    return summary.tests().stream()
        .filter(each -> each.id().equals("faults/" + id))
        .findFirst()
        .orElseThrow();
  }
}
