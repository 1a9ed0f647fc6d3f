package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.zhpetest.core.input.FileNames;

/**
 * Turns the process of a short command into a JVM that starts quickly, since a jar cannot set its
 * JVM's options. The process keeps its id, its descriptors and its parent.
 *
 * <p>Every such command waits for this class, so it uses no lambda, stream or regular expression.
 */
public final class Restart {
  /** A short command ends before the optimising compiler or a parallel collector has paid off. */
  static final List<String> QUICK = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private static final List<String> SHORT_COMMANDS =
      List.of("run", "list", "compare", "-h", "--help", "-V", "--version");

  /** The options that make a run long, or have it measure a rate. A lab file may hold any. */
  private static final List<String> LONG =
      List.of("duration", "repeat", "until-failure", "huge", "datafile", "resume", "lab");

  /** Those with which it may be long, unless {@code --test} narrows it. */
  private static final List<String> PERHAPS_LONG = List.of("kernel", "module");

  private static final List<String> HARMLESS = List.of("-D", "-Xmx", "-Xlog", "-XX:-UsePerfData");
  private static final List<String> OPTION_VARIABLES =
      List.of("JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS");

  private Restart() {}

  private static native void exec(byte[] command);

  /** Returns if this JVM is to do the work itself, which costs only time. */
  public static void ifWorthwhile(String... arguments) {
    for (String variable : OPTION_VARIABLES) {
      if (System.getenv(variable) != null) {
        return;
      }
    }
    try {
      // Bytes pass through Latin-1 unchanged, whatever the locale.
      String line = Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1);
      List<String> words = List.of(line.split("\0", -1));
      int jar = words.indexOf("-jar");
      // Before Linux 4.2, the file ends after a page.
      boolean whole = line.endsWith("\0") && words.size() == jar + 3 + arguments.length;
      if (jar > 0 && whole && isWorthwhile(words.subList(1, jar), List.of(arguments))) {
        restart(line, arguments);
      }
    } catch (IOException | IllegalArgumentException | LinkageError noCache) {
      // As with a home folder that is read-only or noexec.
    }
  }

  /** Whoever tunes the JVM, or attaches an agent, gets just that JVM. So does a second start. */
  static boolean isWorthwhile(List<String> jvmOptions, List<String> arguments) {
    List<String> names = new ArrayList<>();
    for (String option : jvmOptions) {
      if (!startsWithAny(option, HARMLESS)) {
        return false;
      }
      names.add(option.replace("-Dzhpe.", "--"));
    }
    names.addAll(arguments);
    return !arguments.isEmpty()
        && SHORT_COMMANDS.contains(arguments.get(0))
        && !arguments.contains("-P")
        && !hasAny(names, LONG)
        && (!hasAny(names, PERHAPS_LONG) || hasAny(names, List.of("test")));
  }

  private static boolean startsWithAny(String word, List<String> starts) {
    for (String start : starts) {
      if (word.startsWith(start)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasAny(List<String> words, List<String> options) {
    for (String word : words) {
      if (word.startsWith("--") && options.contains(word.substring(2).split("=", 2)[0])) {
        return true;
      }
    }
    return false;
  }

  private static void restart(String line, String... arguments) throws IOException {
    Path jar = Path.of(System.getProperty("java.class.path")).toRealPath();
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    StartCache cache = new StartCache(jar, java);
    if (arguments[0].equals("run") && cache.needsFilling()) {
      // If the wait is cut short, the last run's green report must not stand in for this one.
      Cli.putLastResultsAside(arguments);
      cache.fill();
    }
    List<String> options = new ArrayList<>(QUICK);
    options.addAll(cache.jvmOptions());
    System.load(cache.library().toString());

    ByteArrayOutputStream command = new ByteArrayOutputStream();
    int afterName = line.indexOf('\0') + 1;
    command.writeBytes((java + "\0").getBytes(FileNames.CHARSET));
    command.writeBytes(line.substring(0, afterName).getBytes(ISO_8859_1));
    command.writeBytes((String.join("\0", options) + "\0").getBytes(FileNames.CHARSET));
    command.writeBytes(line.substring(afterName).getBytes(ISO_8859_1));
    exec(command.toByteArray());
  }
}
