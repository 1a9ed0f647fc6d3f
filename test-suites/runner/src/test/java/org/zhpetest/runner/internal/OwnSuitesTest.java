package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --tests}, with classes that are on no class path of this JVM. */
class OwnSuitesTest {
  private static final String SOURCE =
      """
      package mine;

      import java.util.Set;
      import org.junit.jupiter.api.*;
      import org.zhpetest.harness.*;

      class RingWrapTest {
        @ZhpeTest(id = "fine", rule = "r", inferred = "i")
        void fine(@Sweep({1, 2}) int laps, Sender sender) {}

        @ZhpeTest(id = "wrong", rule = "r", inferred = "i")
        void wrong() { throw new AssertionError("my own words"); }

        @Disabled("for now")
        @ZhpeTest(id = "off", rule = "r", inferred = "i")
        void off() { throw new AssertionError(); }
      }

      class AfterwardsTest {
        @AfterEach
        void check() { throw new AssertionError("found afterwards"); }

        @ZhpeTest(id = "fine", rule = "r", inferred = "i")
        void fine() {}
      }

      @ZhpeSuite(value = "gadget", on = Bed.class)
      class InAWorker {
        @ZhpeTest(id = "fine", rule = "r", inferred = "i")
        void fine(String word) { Assertions.assertEquals("made", word); }

        @Disabled
        @ZhpeTest(id = "off", rule = "r", inferred = "i")
        void off() { throw new AssertionError(); }
      }

      class Bed implements Testbed {
        public Set<Class<?>> fixtureTypes() { return Set.of(String.class); }
        public Placement place(Options options) { return Placement.onHost("gadget", "a gadget"); }
        public Object fixture(Class<?> type, Rig rig, Others others) { return "made"; }
      }
      """;

  @TempDir static Path project;
  private static Path classes;
  private static Path jar;

  @TempDir Path out;

  @BeforeAll
  static void build() throws IOException {
    classes = project.resolve("my classes");
    jar = project.resolve("mine, all mine.jar");
    Path source = Files.writeString(project.resolve("Mine.java"), SOURCE);
    tool("javac", "-parameters", "-proc:none", "-d", classes.toString(), source.toString());
    tool("jar", "cf", jar.toString(), "-C", classes.toString(), ".");
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  @Test
  void theyAreListedAfterTheShippedOnes() {
    assertThat(Tool.call("list", "--tests", classes, "--test", "*/fine transfer/datafile").out())
        .isEqualTo(
            """
            transfer/datafile
            afterwards/fine
            gadget/fine
            ring-wrap/fine[laps=1]
            ring-wrap/fine[laps=2]
            """);
  }

  @Test
  void theyRunHereAndInWorkersAndTheRerunNamesThem() {
    Path relative = Path.of("").toAbsolutePath().relativize(jar);

    Tool run = Tool.run(out, "--tests", relative, "--suite", "ring-wrap,gadget");

    assertThat(run.status()).as(run.err()).isEqualTo(1);
    assertThat(run.out())
        .contains(
            "3 passed, 1 failed, 0 broken, 2 not run",
            "my own words",
            "needs to be enabled: for now",
            "--tests '" + relative.toAbsolutePath() + "'");
    assertThat(Tool.run(out, "--resume").out()).contains("3 passed, 1 failed");
  }

  @Test
  void aFailureInALifecycleMethodFailsItsCase() {
    Tool run = Tool.run(out, "--tests", jar, "--suite", "afterwards");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).contains("FAILED afterwards/fine", "found afterwards");
  }

  @Test
  void mistakesAreNamed() {
    for (List<?> mistake :
        List.of(
            List.of("transfer/*", "use --test"),
            List.of(project.resolve("Mine.java"), "not a jar"),
            List.of(out, "no compiled class there has a @ZhpeTest"),
            List.of(classes.resolve("mine"), "the folder at the top of the packages"),
            List.of(classes + ":" + jar, "repeats the id"),
            List.of("", "a path is empty"))) {
      Tool list = Tool.call("list", "--tests", mistake.get(0));

      assertThat(list.status()).as(list.err()).isEqualTo(2);
      assertThat(list.err()).contains(mistake.get(1).toString());
    }
  }

  @Test
  void shardsAreMergedOnlyIfTheyHadTheSameClasses() throws IOException {
    Path source =
        Files.writeString(out.resolve("Mine.java"), SOURCE.replace("my own words", "other words"));
    Path edited = out.resolve("edited");
    tool("javac", "-parameters", "-proc:none", "-d", edited.toString(), source.toString());
    Map.of("first", classes, "same", jar, "other", edited)
        .forEach(
            (name, tests) ->
                Tool.run(
                    out.resolve(name),
                    "--tests",
                    tests,
                    "--test",
                    "ring-wrap/fine",
                    "--shard",
                    name.equals("first") ? "1/2" : "2/2"));

    Function<String, Tool> mergeWith =
        name ->
            Tool.call(
                "merge", out.resolve("first"), out.resolve(name), "--out", out.resolve("all"));

    assertThat(mergeWith.apply("same").status()).isZero();
    assertThat(mergeWith.apply("other").out()).contains("differ in the classes of --tests");
  }
}
