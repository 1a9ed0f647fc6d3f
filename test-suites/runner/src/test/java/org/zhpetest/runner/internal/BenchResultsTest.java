package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is in the folder of {@code bench --out} is the last command's, and is whole. */
class BenchResultsTest {
  private static final String GOOD = "--target sim --runs 1 -o nop --depth 1 -c 2 --warmup 0";
  private static final String RESULTS = "glob:**/bench.{json,csv,html}";

  @TempDir Path out;

  private Tool bench(String options) {
    return Tool.call((Object[]) ("bench " + options + " --out " + out).split(" "));
  }

  @ParameterizedTest
  @CsvSource({
    "--target device --devfile /nonexistent, 125",
    "-o jump, 2",
    "--tagret sim, 2",
    "--json=maybe, 2"
  })
  void aBenchThatCannotStartPutsTheLastResultsAside(String options, int status) {
    assertThat(bench(GOOD).status()).isZero();

    assertThat(bench(options).status()).isEqualTo(status);

    assertThat(out).isDirectoryNotContaining(RESULTS).isDirectoryRecursivelyContaining(RESULTS);
  }

  @Test
  void resultsThatCannotAllBeWrittenAreAbsent() throws IOException {
    Files.createSymbolicLink(out.resolve(".bench.html.new"), Path.of("/dev/full"));

    Tool bench = bench(GOOD);

    assertThat(bench.err()).contains("cannot write results", "No space left on device");
    assertThat(bench.status()).isEqualTo(125);
    assertThat(out).isEmptyDirectory();
  }
}
