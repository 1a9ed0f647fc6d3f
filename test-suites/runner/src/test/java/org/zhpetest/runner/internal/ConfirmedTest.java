package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.core.process.ClassPath;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.harness.subject.Confirmed;

/** A test is confirmed only while it is the test that HPE's driver met. */
class ConfirmedTest {
  private static final String SUITE = "org/zhpetest/suites/atomics/ArithmeticSuite.java";
  private static final String HELPER = "org/zhpetest/suites/common/AtomicWord.java";

  @TempDir Path changed;

  /**
   * The digest of one suite, from a class loader that finds one edited source before the real one.
   */
  private String digestWith(String file, String from, String to) throws Exception {
    String source =
        Files.readString(
            Path.of(System.getProperty("repository.root"), "test-suites/zhpe/src/main/java", file));
    assertThat(source).contains(from);
    Path copy = changed.resolve("zhpe-test/sources").resolve(file);
    Files.createDirectories(copy.getParent());
    Files.writeString(copy, source.replace(from, to));
    List<URL> classPath = new ArrayList<>();
    for (String entry :
        (changed + File.pathSeparator + ClassPath.forChildren()).split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Method digest =
          loader
              .loadClass("org.zhpetest.harness.subject.TestSource")
              .getDeclaredMethod("digest", List.class);
      digest.setAccessible(true);
      return (String)
          digest.invoke(
              null, List.of(loader.loadClass(SUITE.replace(".java", "").replace('/', '.'))));
    } finally {
      Files.delete(copy);
    }
  }

  @Test
  void theDigestFollowsTheCodeOfATestAndItsHelpersButNotItsLayout() throws Exception {
    String asShipped = digestWith(SUITE, "void ", "void ");

    assertThat(digestWith(SUITE, "void ", "// A comment.\n void   ")).isEqualTo(asShipped);
    assertThat(digestWith(SUITE, "rule = \"", "rule = \"Never ")).isNotEqualTo(asShipped);
    assertThat(digestWith(HELPER, "return ", "return -")).isNotEqualTo(asShipped);
  }

  @Test
  void aTestIsConfirmedByItsDigestAndNotByItsId() {
    List<Case> confirmed = Catalog.shipped().stream().filter(Confirmed::has).toList();
    Case first = confirmed.get(0);
    Case rewritten =
        new Case(
            first.suite(),
            first.name(),
            first.parameters(),
            confirmed.get(confirmed.size() - 1).method(),
            first.swept(),
            first.fixtures(),
            first.rule(),
            first.evidence(),
            first.subject(),
            first.traits());

    assertThat(rewritten.id()).isEqualTo(first.id());
    assertThat(Confirmed.has(rewritten)).isFalse();
  }
}
