package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.harness.guard.Guard;

/** A subject, its option and a guard from outside, as docs/extending.md shows them. */
class OwnSubjectTest {
  @TempDir static Path project;
  @TempDir Path out;

  /** Compiles the page's own examples. */
  @BeforeAll
  static void build() throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("repository.root"), "docs/extending.md"));
    String imports =
        Stream.of(
                "java.util",
                "java.util.function",
                "org.junit.jupiter.api",
                "org.zhpetest.core.config",
                "org.zhpetest.core.target",
                "org.zhpetest.harness",
                "org.zhpetest.harness.guard",
                "org.zhpetest.harness.subject")
            .map(name -> "import " + name + ".*;")
            .collect(joining());
    List<String> arguments =
        new ArrayList<>(List.of("-parameters", "-proc:none", "-d", project.toString()));
    for (MatchResult example :
        Pattern.compile("(?s)```java\n(.*?class (\\w+).*?)```").matcher(page).results().toList()) {
      arguments.add(
          Files.writeString(
                  project.resolve(example.group(2) + ".java"),
                  "package toy;" + imports + example.group(1))
              .toString());
    }
    assertThat(
            ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(System.out, System.err, arguments.toArray(String[]::new)))
        .isZero();
    Path services = Files.createDirectories(project.resolve("META-INF/services"));
    Files.writeString(services.resolve(Guard.class.getName()), "toy.StrayThreads");
  }

  @Test
  void itsOptionIsAFlagAKeyAndALineOfHelp() throws IOException {
    Path lab = Files.writeString(project.resolve("lab"), "capacity = 2\ntests = " + project);

    Tool byKey = Tool.call("run", "--test", "stack/push", "--lab", lab, "--out", out);
    Tool byFlag =
        Tool.call(
            "run", "--tests", project, "--test", "stack/push", "--capacity", "4", "--out", out);

    assertThat(byKey.status()).as(byKey.err()).isOne();
    assertThat(byKey.out())
        .contains("Suite stack: a toy stack of 2 places", "1 passed, 1 failed", "--capacity 2");
    assertThat(byFlag.status()).as(byFlag.err()).isZero();
    assertThat(Tool.call("run", "--tests", project, "--help").out())
        .containsPattern("--capacity=N +The stack's places. Default: 8.");
    assertThat(Tool.call("run", "--tests", project, "--capacity", "0", "--out", out).err())
        .contains("--capacity must be from 1");
  }

  @Test
  void doctorChecksIt() {
    assertThat(Tool.call("doctor", "--tests", project, "--suite", "stack").out())
        .containsPattern("ok +suite stack +a toy stack of 8 places");
  }

  @Test
  void aGuardFailsATestThatWouldPass() {
    Tool run = Tool.call("run", "--tests", project, "--test", "stack/in-background", "--out", out);

    assertThat(run.status()).as(run.err()).isOne();
    assertThat(run.out()).contains("The test left the thread toy-pusher running");
  }
}
