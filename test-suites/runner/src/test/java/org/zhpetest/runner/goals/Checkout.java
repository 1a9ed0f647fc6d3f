package org.zhpetest.runner.goals;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.zhpetest.guest.UnavailableException;

/** A built copy of this project, and the commands with which its users start a run. */
final class Checkout {
  static final String RELEASE = "fad1b43";
  private static final Duration BUILD_TIMEOUT = Duration.ofMinutes(20);
  private static final Path ROOT = Path.of(System.getProperty("repository.root", "."));

  private final Path root;
  private final Path unpacked;

  /** Unpacks its archive into {@code unpacked}. */
  private Checkout(Path root, Path unpacked) {
    this.root = root.toAbsolutePath();
    this.unpacked = unpacked;
    shell(
        "mkdir \"$1\" && tar -xf target/zhpe-test-*.tar.gz -C \"$1\" --strip-components 1",
        root,
        unpacked);
  }

  /** This one, which ci/bench has built. */
  static Checkout current(Path scratch) {
    return new Checkout(ROOT, scratch.resolve("archive"));
  }

  /**
   * Builds the last release.
   *
   * @throws UnavailableException if this copy has no history
   */
  static Checkout released(Path scratch) {
    Path root = scratch.resolve(RELEASE);
    try {
      shell("ci/released >\"$1.tar\"", ROOT, root);
    } catch (IllegalStateException e) {
      throw new UnavailableException("needs git's history");
    }
    shell(
        "mkdir \"$1\" && cd \"$1\" && tar -xf \"$1.tar\" && mvn -B -q -DskipTests package",
        ROOT,
        root);
    return new Checkout(root, scratch.resolve("archive-" + RELEASE));
  }

  private static void shell(String script, Path folder, Path argument) {
    Child.run(
        new ProcessBuilder("sh", "-c", script, "sh", argument.toString())
            .directory(folder.toFile()),
        BUILD_TIMEOUT);
  }

  ProcessBuilder launcher(List<String> options) {
    return command(List.of(unpacked.resolve("bin/zhpe-test").toString(), "run"), options);
  }

  ProcessBuilder jar(List<String> arguments) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String jar = root.resolve("test-suites/runner/target/zhpe-test.jar").toString();
    return command(List.of(java, "-jar", jar), arguments);
  }

  ProcessBuilder mavenTest(List<String> properties) {
    return command(List.of("mvn", "--batch-mode", "test"), properties);
  }

  /** After {@code mvn package}, the first {@code mvn test} may compile again. */
  void compile() {
    Child.run(mavenTest(List.of("-DskipTests")), BUILD_TIMEOUT);
  }

  private ProcessBuilder command(List<String> start, List<String> rest) {
    List<String> words = new ArrayList<>(start);
    words.addAll(rest);
    return new ProcessBuilder(words).directory(root.toFile());
  }
}
