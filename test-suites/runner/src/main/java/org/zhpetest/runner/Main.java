package org.zhpetest.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import org.zhpetest.runner.internal.Cli;
import org.zhpetest.runner.internal.StandardOutput;

/** {@code java -jar zhpe-test.jar}. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(
        Cli.execute(new StandardOutput(), new PrintWriter(System.err, true, UTF_8), arguments));
  }
}
