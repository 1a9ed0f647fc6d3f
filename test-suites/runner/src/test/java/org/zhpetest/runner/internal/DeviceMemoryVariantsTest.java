package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.runner.internal.DeviceMemoryVariants.Variant;

/** The device-memory tests fail on a provider that is wrong, and pass on one that only differs. */
@Tag("nightly")
class DeviceMemoryVariantsTest {
  private static Summary summary;

  @BeforeAll
  static void runThemAll(@TempDir Path classes, @TempDir Path out) throws IOException {
    summary = SoftRoceSuites.run(DeviceMemoryVariants.class, classes, out, "--test", "variants/*");
  }

  @ParameterizedTest
  @EnumSource
  void eachGetsItsVerdict(Variant variant) {
    String value = variant.name().toLowerCase(Locale.ROOT).replace('_', '-');

    assertThat(summary.tests())
        .filteredOn(entry -> entry.id().equals("variants/dm[variant=" + value + "]"))
        .singleElement()
        .satisfies(
            entry -> {
              assertThat(entry.status())
                  .as(entry.message())
                  .isEqualTo(variant.failure.isEmpty() ? Verdict.PASSED : Verdict.FAILED);
              assertThat(entry.message()).contains(variant.failure);
            });
  }
}
