package org.zhpetest.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import org.zhpetest.runner.internal.Cli;

/** {@code java -jar zhpe-test.jar}. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(
        Cli.execute(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }
}
