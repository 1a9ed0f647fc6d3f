package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.zhpetest.core.process.Cache;
import org.zhpetest.harness.results.Summary;

/** Runs a suite of these tests' own in the Soft-RoCE guest. */
final class SoftRoceSuites {
  private SoftRoceSuites() {}

  /** Without a guest the calling test is skipped, except under ci/test. */
  static Summary run(Class<?> suite, Path classes, Path out, Object... options) throws IOException {
    // --tests takes every suite in its folder, so this one gets a folder to itself.
    String name = suite.getName().replace('.', '/') + ".class";
    Path file = classes.resolve(name);
    Files.createDirectories(file.getParent());
    Files.write(file, Cache.resource(suite, "/" + name));

    Stream<Object> usual = Stream.of("--tests", classes, "--adapter", "soft-roce");
    Tool run = Tool.run(out, Stream.concat(usual, Stream.of(options)).toArray());

    assertThat(run.status()).as(run.out() + run.err()).isNotEqualTo(2);
    Summary summary = Summary.read(out);
    boolean required = System.getProperty("zhpe.require") != null;
    assumeFalse(summary.notRun() == summary.tests().size() && !required, run.out());
    return summary;
  }
}
