package org.zhpetest.bench;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.zhpetest.core.process.ProcFiles;

/** The JVM's compilers. While one works it takes a core, which a simulator may need. */
final class Compilers {
  private static final Path THREADS = Path.of("/proc/self/task");

  /** A thread's name and state, as in proc(5). */
  private static final Pattern RUNNING = Pattern.compile("\\(C[12] Compiler.*\\) R ");

  private Compilers() {}

  /** The JVM's own figure counts a compilation only once it has ended. */
  static boolean areWorking() {
    return Stream.of(requireNonNull(THREADS.toFile().list()))
        .flatMap(thread -> ProcFiles.read(THREADS.resolve(thread).resolve("stat")).stream())
        .anyMatch(stat -> RUNNING.matcher(stat).find());
  }
}
