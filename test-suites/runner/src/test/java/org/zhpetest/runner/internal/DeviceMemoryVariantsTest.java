package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zhpetest.core.process.Cache;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.runner.internal.DeviceMemoryVariants.Variant;

/** The device-memory tests fail on a provider that is wrong, and pass on one that only differs. */
@Tag("nightly")
class DeviceMemoryVariantsTest {
  private static Summary summary;

  @BeforeAll
  static void runThemAll(@TempDir Path classes, @TempDir Path out) throws IOException {
    // --tests takes every suite in its folder, so this one gets a folder to itself.
    String name = DeviceMemoryVariants.class.getName().replace('.', '/') + ".class";
    Path file = classes.resolve(name);
    Files.createDirectories(file.getParent());
    Files.write(file, Cache.resource(DeviceMemoryVariants.class, "/" + name));

    Tool run = Tool.run(out, "--tests", classes, "--test", "variants/*", "--adapter", "soft-roce");

    assertThat(run.status()).as(run.out() + run.err()).isNotEqualTo(2);
    summary = Summary.read(out);
    boolean required = System.getProperty("zhpe.require") != null;
    assumeFalse(summary.notRun() == Variant.values().length && !required, run.out());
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
