package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** What keeps the product running on glibc 2.17. */
class OldGlibcTest {
  private static final Pattern BINDING = Pattern.compile("\\bbind\\((\\w+)\\.class\\)");

  /** A definition in readelf's table, of a version up to 2.17. */
  private static final Pattern OLD_FUNCTION =
      Pattern.compile("(?m) \\d+ (\\w+)@+GLIBC_2\\.(?:\\d|1[0-7])(?:\\.\\d+)?$");

  @TempDir Path folder;

  private static Output run(List<String> command) {
    return Programs.finish(Tether.start(new ProcessBuilder(command)), Duration.ofMinutes(1))
        .orElseThrow();
  }

  private Output compile(String source) throws IOException {
    String script = Tool.ROOT.resolve("fixtures/native/compile").toString();
    Path file = Files.writeString(folder.resolve("program.c"), source);
    return run(List.of(script, "cc", folder.resolve("program").toString(), file.toString()));
  }

  @Test
  void theBuildRefusesAFunctionOfANewerGlibc() throws IOException {
    Output built = compile("int gettid(void); int main(void) { return gettid(); }");

    assertThat(built.status()).isNotZero();
    assertThat(built.stderr()).contains("gettid");
    assertThat(folder.resolve("program")).doesNotExist();
  }

  @Test
  void aProgramIsBuiltAgainOnlyWhenItsSourceOrAHeaderChanges() throws IOException {
    String source = "#include \"status.h\"\nint main(void) { return STATUS; }";
    Path program = folder.resolve("program");
    FileTime longAgo = FileTime.fromMillis(0);
    Files.writeString(folder.resolve("status.h"), "#define STATUS 3");
    compile(source);
    Files.setLastModifiedTime(program, longAgo);

    compile(source);
    assertThat(Files.getLastModifiedTime(program)).isEqualTo(longAgo);

    Files.writeString(folder.resolve("status.h"), "#define STATUS 4");
    compile(source);
    assertThat(run(List.of(program.toString())).status()).isEqualTo(4);
  }

  @Test
  void aProgramRunsItsConstructorsOnce() throws IOException {
    Output built =
        compile(
            """
            static volatile int runs;
            __attribute__((constructor)) static void count(void) { runs++; }
            int main(void) { return runs; }
            """);

    assertThat(built.status()).as(built.text()).isZero();
    assertThat(run(List.of(folder.resolve("program").toString())).status()).isEqualTo(1);
  }

  /** JNR-FFI looks a function up by its name, and says nothing until a missing one is called. */
  @Test
  void javaBindsNoFunctionOfANewerGlibc() throws Exception {
    List<String> readelf = new ArrayList<>(List.of("readelf", "--wide", "--dyn-syms"));
    try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"))) {
      maps.filter(line -> line.matches(".*/lib(c|dl|pthread|rt)(-[\\d.]+)?\\.so[.\\d]*"))
          .map(line -> line.substring(line.indexOf('/')))
          .distinct()
          .forEach(readelf::add);
    }
    Set<String> bound = boundFunctions();
    assertThat(bound).contains("mmap", "accept4", "ioctl");

    OLD_FUNCTION
        .matcher(run(readelf).stdout())
        .results()
        .forEach(old -> bound.remove(old.group(1)));

    assertThat(bound).as("functions that glibc 2.17 lacks; use syscall").isEmpty();
  }

  /** Those of every interface that is given to {@code Libc.bind}, in the same file or beside it. */
  private static Set<String> boundFunctions() throws IOException, ClassNotFoundException {
    Set<String> names = new TreeSet<>();
    for (String top : List.of("zhpe-driver-api", "fixtures", "test-suites")) {
      try (Stream<Path> files = Files.walk(Tool.ROOT.resolve(top))) {
        for (Path file :
            files.filter(it -> it.toString().matches(".*/src/main/java/.*\\.java")).toList()) {
          String outer =
              file.toString().replaceAll(".*/src/main/java/|\\.java$", "").replace('/', '.');
          for (Matcher found = BINDING.matcher(Files.readString(file)); found.find(); ) {
            String simple = found.group(1);
            boolean hasFile = Files.exists(file.resolveSibling(simple + ".java"));
            String name = hasFile ? outer.replaceFirst("\\w+$", simple) : outer + "$" + simple;
            Stream.of(Class.forName(name, false, OldGlibcTest.class.getClassLoader()).getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .map(Method::getName)
                .forEach(names::add);
          }
        }
      }
    }
    return names;
  }
}
