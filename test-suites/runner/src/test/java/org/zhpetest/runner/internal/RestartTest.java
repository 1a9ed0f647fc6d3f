package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.os.NativeResource;
import org.zhpetest.core.process.Cache;
import org.zhpetest.core.process.Threads;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** ci/archive shows that the packaged jar starts from its saved classes. */
class RestartTest {
  @TempDir Path folder;

  /** Says what it is after a restart. */
  static final class Probe {
    public static void main(String[] arguments) throws IOException {
      Restart.ifWorthwhile(arguments);
      String line = Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1);
      System.out.println(URLEncoder.encode(line, ISO_8859_1).replace("%00", "|"));
      System.out.println("pid " + ProcessHandle.current().pid());
      System.out.println("input " + Files.readString(Path.of("/dev/fd/7")));
      System.out.flush();
      if (arguments[1].equals("wait")) {
        Threads.join(Thread.currentThread(), ToolProcess.TIMEOUT);
      }
      System.exit(42);
    }
  }

  private ProcessBuilder probe(String before, String arguments) throws IOException {
    ToolProcess.writeJar(folder.resolve("probe.jar"), Probe.class);
    Files.writeString(folder.resolve("input"), "kept");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ProcessBuilder builder =
        new ProcessBuilder(
            "sh", "-c", before + " \"$0\" -Dx=y -jar probe.jar " + arguments + " 7<input", java);
    builder.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPTIONS"));
    builder.environment().put("ZHPE_TEST_CACHE", "/dev/null");
    return builder.directory(folder.toFile());
  }

  private void unpackLibrary() throws IOException {
    Files.write(
        Files.createDirectory(folder.resolve("jni")).resolve("libzhperestart.so"),
        Cache.resource(Restart.class, "/libzhperestart.so"));
  }

  @Test
  void theProcessKeepsItsIdItsArgumentsAndItsDescriptors() throws IOException {
    unpackLibrary();
    Process process = Tether.start(probe("LC_ALL=C exec", "list '' \"$(printf 'a b\\303\\274')\""));

    Output output = Programs.finish(process, ToolProcess.TIMEOUT).orElseThrow();

    assertThat(output.stderr()).isEmpty();
    assertThat(output.stdout())
        .contains("TieredStopAtLevel", "|-Dx%3Dy|-jar|probe.jar|list||a+b%C3%BC|")
        .contains("pid " + process.pid(), "input kept");
    assertThat(output.status()).isEqualTo(42);
  }

  @Test
  void itStillDiesWithItsParent() throws Exception {
    unpackLibrary();
    Path tether = NativeResource.inMemory(Tether.class, "/zhpe-tether");
    try (ToolProcess parent =
        new ToolProcess(probe("trap : EXIT; " + tether + " $$ foreground", "list wait"), folder)) {
      ProcessHandle child =
          ProcessHandle.of(Long.parseLong(parent.awaitLine("pid "))).orElseThrow();
      try {
        assertThat(parent.output()).contains("TieredStopAtLevel");
        assertThat(child.pid()).isNotEqualTo(parent.process.pid());

        parent.process.destroyForcibly();

        child.onExit().get(20, TimeUnit.SECONDS);
      } finally {
        child.destroyForcibly();
      }
    }
  }

  @Test
  void theFirstRunPutsTheLastResultsAsideAndRestartsFromItsCache() throws IOException {
    Path out = folder.resolve("out");
    assertThat(Tool.call("run", "--target=sim", "--test=protocol/init", "--out=" + out).status())
        .isZero();
    ProcessBuilder first = probe("exec", "run --out=out");
    first.environment().put("ZHPE_TEST_CACHE", folder.resolve("cache").toString());

    Output output = Programs.finish(Tether.start(first), ToolProcess.TIMEOUT).orElseThrow();

    assertThat(output.stdout()).contains("TieredStopAtLevel");
    assertThat(out.resolve("junit.xml")).doesNotExist();
  }

  @Test
  void withoutACacheTheFirstJvmDoesTheWorkInSilence() throws IOException {
    Output output =
        Programs.finish(Tether.start(probe("exec", "run x")), ToolProcess.TIMEOUT).orElseThrow();

    assertThat(output.stderr()).isEmpty();
    assertThat(output.stdout()).contains("java|-Dx%3Dy|-jar|");
    assertThat(output.status()).isEqualTo(42);
  }

  @ParameterizedTest
  @CsvSource({
    "-Xmx1g, run --suite zhpe, true",
    "-Xmx1g, run --kernel k --test=x, true",
    "-Xmx1g, run --lab a.conf --test=x, false",
    "-Xmx1g, run --test transfer/datafile --out repeat, true",
    "-Xmx1g, run --kernel k --test-list x, false",
    "-Xmx1g, run --test x --repeat=9, false",
    "-Dzhpe.duration=1h, run, false",
    "-Xmx1g, bench, false",
    "-Xmx1g, sim serve, false",
    "-XX:+UseG1GC, run, false",
    "-agentlib:jdwp, run, false"
  })
  void onlyAShortCommandInAnUntunedJvmIsRestarted(String jvm, String command, boolean restarted) {
    assertThat(Restart.isWorthwhile(List.of(jvm), List.of(command.split(" ", -1))))
        .isEqualTo(restarted);
  }

  @ParameterizedTest
  @CsvSource({"11, 6", "100, 4"})
  void theCacheKeepsTheFourLastUsedAndThoseOfTheLastHour(int minutesApart, int kept)
      throws IOException {
    for (int age = 0; age < 8; age++) {
      Files.setLastModifiedTime(
          Files.createDirectory(folder.resolve("for1-2-" + age)),
          FileTime.from(Instant.now().minus(Duration.ofMinutes((long) age * minutesApart))));
    }

    Files.setLastModifiedTime(
        Files.createDirectory(folder.resolve("mine")), FileTime.fromMillis(0));

    StartCache.prune(folder);

    assertThat(folder.toFile().list())
        .hasSize(kept + 1)
        .contains("mine", "for1-2-0", "for1-2-" + (kept - 1));
  }
}
