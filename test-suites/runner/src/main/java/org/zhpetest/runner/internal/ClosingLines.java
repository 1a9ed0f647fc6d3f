package org.zhpetest.runner.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs inside Maven, and prints the run's closing lines as Maven exits. Otherwise its own summary
 * would scroll the target and the report out of sight.
 */
public final class ClosingLines {
  private ClosingLines() {}

  /** The argument is the file that the run will write the lines to. */
  public static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]);
    Files.deleteIfExists(file);
    // The plugin destroys this thread's own group, and a thread of that group could not start.
    ThreadGroup mavens = Thread.currentThread().getThreadGroup().getParent();
    Runtime.getRuntime().addShutdownHook(new Thread(mavens, () -> print(file)));
  }

  private static void print(Path file) {
    try {
      if (Files.exists(file)) {
        System.out.println(Files.readString(file));
      }
    } catch (IOException e) {
      System.out.println("zhpe-test: cannot read " + file);
    }
  }
}
