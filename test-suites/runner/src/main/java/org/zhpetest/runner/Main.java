package org.zhpetest.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.runner.internal.Cli;
import org.zhpetest.runner.internal.Restart;
import org.zhpetest.runner.internal.StandardOutput;

/** {@code java -jar zhpe-test.jar}. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    int status = ExitStatus.NO_VERDICT;
    try {
      Restart.ifWorthwhile(arguments);
      status =
          Cli.execute(new StandardOutput(), new PrintWriter(System.err, true, UTF_8), arguments);
    } catch (RuntimeException | Error e) {
      // As when a class cannot be loaded. The JVM would exit with 1, which blames the driver.
      System.err.println("zhpe-test: cannot start: " + e);
    }
    System.exit(status);
  }
}
