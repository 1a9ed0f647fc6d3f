package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;
import org.zhpetest.runner.Main;

/** The command line in a JVM of its own, with all its output in a file. */
final class ToolProcess implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final String TMPDIR = "-Djava.io.tmpdir=";

  final Process process;
  private final Path log;

  ToolProcess(Path folder, Object... arguments) {
    this(folder, new ProcessBuilder(), arguments);
  }

  ToolProcess(Path folder, ProcessBuilder builder, Object... arguments) {
    this(builder.command(command(arguments)), folder);
  }

  /** Under a limit such as {@code -n 64}. */
  static ToolProcess limited(Path folder, String limit, Object... arguments) {
    List<String> command =
        new ArrayList<>(List.of("sh", "-c", "ulimit " + limit + " && exec \"$@\"", "sh"));
    command.addAll(command(arguments));
    return new ToolProcess(new ProcessBuilder(command), folder);
  }

  static ToolProcess withTemporaryFolder(Path folder, Path temporary, Object... arguments) {
    return new ToolProcess(new ProcessBuilder(commandWith(temporary, arguments)), folder);
  }

  static List<String> commandWith(Path temporary, Object... arguments) {
    List<String> command = new ArrayList<>(command(arguments));
    command.replaceAll(word -> word.startsWith(TMPDIR) ? TMPDIR + temporary : word);
    return command;
  }

  static ToolProcess inSmallHeap(Path folder, Object... arguments) {
    List<String> command = new ArrayList<>(command(arguments));
    command.add(1, "-Xmx256m");
    return new ToolProcess(new ProcessBuilder(command), folder);
  }

  ToolProcess(ProcessBuilder builder, Path folder) {
    try {
      log = Files.createTempFile(folder, "output", ".txt");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    process = Tether.start(builder.redirectErrorStream(true).redirectOutput(log.toFile()));
  }

  static List<String> command(Object... arguments) {
    return Programs.java(
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
        Main.class,
        Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
  }

  String output() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rest of the first line that has this text. */
  String awaitLine(String start) {
    Pattern line = Pattern.compile(Pattern.quote(start) + "(.*)\n");
    Deadline deadline = Deadline.after(TIMEOUT);
    while (!line.matcher(output()).find() && process.isAlive() && deadline.remainingNanos() > 0) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    Matcher found = line.matcher(output());
    assertThat(found.find()).as("'%s' in:%n%s", start, output()).isTrue();
    return found.group(1);
  }

  int awaitStatus() {
    return process.onExit().orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join().exitValue();
  }

  @Override
  public void close() {
    process.destroyForcibly();
    awaitStatus();
  }

  /** Writes a jar that only points to the classes under test. */
  static void writeJar(Path jar, Class<?> main) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(Attributes.Name.MAIN_CLASS, main.getName());
    attributes.putValue("Enable-Native-Access", "ALL-UNNAMED");
    attributes.put(
        Attributes.Name.CLASS_PATH,
        Stream.of(System.getProperty("java.class.path").split(":", -1))
            .map(entry -> Path.of(entry).toUri().toString())
            .collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
  }
}
