package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;
import org.zhpetest.runner.Main;

/** Names that are not ASCII. A shell makes and removes them, since this JVM may be unable to. */
class LocaleTest {
  @TempDir Path folder;

  /** Lays out the archive, with a jar that only points to the classes under test. */
  @BeforeEach
  void install() throws IOException {
    Files.copy(
        Tool.ROOT.resolve("test-suites/runner/src/archive/zhpe-test"),
        Files.createDirectory(folder.resolve("bin")).resolve("zhpe-test"));
    Path jar = Files.createDirectory(folder.resolve("lib")).resolve("zhpe-test.jar");
    ToolProcess.writeJar(jar, Main.class);
  }

  /** The script runs in an empty folder, whose contents are then listed on standard output. */
  private Output shell(String script) throws IOException {
    String whole =
        """
        unset LANG LC_ALL LC_CTYPE
        top=$PWD
        launcher() { sh "$top/bin/zhpe-test" "$@"; }
        jar() { "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -jar "$top/lib/zhpe-test.jar" "$@"; }
        mkdir work && cd work
        (%s)
        status=$?
        find . -mindepth 1 -maxdepth 2 | sort
        rm -r "$top/work"
        exit $status
        """
            .formatted(script);
    Files.writeString(folder.resolve("script"), whole, UTF_8);
    ProcessBuilder builder = new ProcessBuilder("sh", "script").directory(folder.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("ZHPE_TEST_CACHE", "/dev/null");
    return Programs.finish(Tether.start(builder), ToolProcess.TIMEOUT).orElseThrow();
  }

  @Test
  void theLauncherWorksInTheCLocale() throws IOException {
    Output run =
        shell(
            "mkdir prüf; cd prüf; export LC_ALL=C; launcher run --target sim --test queues/sync"
                + " >&2");

    assertThat(run.status()).as(run.stderr()).isZero();
    assertThat(run.stdout().lines()).containsExactly("./prüf", "./prüf/zhpe-results");
  }

  @ParameterizedTest
  @CsvSource({"C.UTF-8, C.UTF-8", "en_US.UTF-8, en_US.UTF-8", "none, ''"})
  void theLauncherTakesALocaleThatIsInstalled(String installed, String taken) throws IOException {
    Output launched =
        shell(
            """
            mkdir "$top/jre" "$top/jre/bin" && cd "$top/jre/bin"
            printf '#!/bin/sh\\n[ "$LC_ALL" = %s ] && echo UTF-8 || echo ANSI_X3.4-1968' >locale
            printf '#!/bin/sh\\necho "<$LC_ALL>"' >java
            chmod +x locale java
            PATH=$PWD:$PATH JAVA_HOME=$top/jre launcher list
            """
                .formatted(installed));

    assertThat(launched.stdout().lines()).as(launched.stderr()).containsExactly("<" + taken + ">");
  }

  @Test
  void aJarThatNoLocaleCanSpellIsNotTakenForARedRun() throws IOException {
    Output launched =
        shell(
            """
            mkdir prüf && cp -r "$top/bin" "$top/lib" prüf
            printf '#!/bin/sh\\necho ANSI_X3.4-1968' >locale
            chmod +x locale
            PATH=$PWD:$PATH sh prüf/bin/zhpe-test run
            """);

    assertThat(launched.stderr()).contains("in this locale; set LC_ALL");
    assertThat(launched.status()).isEqualTo(125);
  }

  @Test
  void aJavaThatCannotBeLoadedIsNotTakenForARedRun() throws IOException {
    Output launched =
        shell(
            """
            mkdir "$top/jre" "$top/jre/bin" && cd "$top/jre/bin"
            printf '#!/bin/sh\\necho GLIBC_2.34 not found >&2; exit 1' >java
            chmod +x java
            JAVA_HOME=$top/jre launcher run
            """);

    assertThat(launched.stderr()).contains("does not run on this machine: GLIBC_2.34 not found");
    assertThat(launched.status()).isEqualTo(125);
  }

  @ParameterizedTest
  @CsvSource({"LC_ALL=POSIX, POSIX//ü", "LANG=xx_XX.UTF-8, none/xx_XX.UTF-8/ü"})
  void aProgramKeepsItsLocaleAndItsArguments(String locale, String seen) throws IOException {
    Output exec =
        shell("export " + locale + "; launcher sim exec sh -c 'echo ${LC_ALL-none}/$LANG/$0' ü");

    assertThat(exec.stdout().lines()).as(exec.stderr()).containsExactly(seen);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          mkdir prüf; cd prüf; LC_ALL=C jar run --target sim --test queues/sync | the working folder | 1
          LC_ALL=C.UTF-8 jar bench --target sim -o nop -c 1 --runs 1 --out $(printf 'pr\\374f') | the argument pr?f | 0
          """)
  void whatJavaCannotSpellIsRefusedBeforeAnythingIsWritten(String script, String what, int files)
      throws IOException {
    Output refused = shell(script);

    assertThat(refused.stderr()).contains(what, "cannot represent");
    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.stdout().lines()).hasSize(files);
  }
}
