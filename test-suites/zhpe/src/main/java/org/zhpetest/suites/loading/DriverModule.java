package org.zhpetest.suites.loading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.zhpetest.harness.Rig;

/** The guest's zhpe module. After the test it is loaded as it was before. */
final class DriverModule {
  /** The vm target leaves here the command that loaded it, one word a line. */
  private static final Path LOADED_BY = Path.of("/run/zhpe-test/insmod");

  private static final Path IN_SYSFS = Path.of("/sys/module/zhpe");
  private static final String BUSYBOX = "/run/zhpe-test/busybox";
  private static final Duration LIMIT = Duration.ofMinutes(5);

  private final Rig rig;
  private final List<String> insmod;
  private boolean asBefore = true;

  /** A command's exit status, and all that it printed. */
  record Outcome(int status, String text) {}

  DriverModule(Rig rig) {
    this.rig = rig;
    rig.require(Files.exists(LOADED_BY), "a module that may be unloaded (--target vm)");
    try {
      insmod = Files.readAllLines(LOADED_BY);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rig.<AutoCloseable>own(this::restore);
  }

  boolean isLoaded() {
    return Files.exists(IN_SYSFS);
  }

  /** Of a parameter that is given twice, the kernel keeps the last. */
  Outcome tryLoad(String... parameters) {
    asBefore = parameters.length == 0;
    return run(Stream.concat(insmod.stream(), Stream.of(parameters)).toList());
  }

  Outcome tryUnload() {
    return run(List.of(BUSYBOX, "rmmod", "zhpe"));
  }

  void load(String... parameters) {
    succeed(tryLoad(parameters));
  }

  void unload() {
    succeed(tryUnload());
  }

  String kernelLog() {
    return run(List.of(BUSYBOX, "dmesg")).text;
  }

  private void restore() {
    if (!asBefore && isLoaded()) {
      unload();
    }
    if (!isLoaded()) {
      load();
    }
  }

  private static void succeed(Outcome outcome) {
    assertThat(outcome.status).as(outcome.text).isZero();
  }

  private Outcome run(List<String> command) {
    rig.step(String.join(" ", command));
    try {
      Path output = Files.createTempFile("zhpe-module", "");
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try {
        if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
          throw new AssertionError("not done within " + LIMIT.toSeconds() + " s: " + command);
        }
        return new Outcome(process.exitValue(), new String(Files.readAllBytes(output), UTF_8));
      } finally {
        process.destroyForcibly();
        Files.delete(output);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
