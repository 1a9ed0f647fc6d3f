package org.zhpetest.runner.internal;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Properties;
import java.util.stream.Stream;

/** Runs the command line in this JVM. */
record Tool(int status, String out, String err) {
  static final Path ROOT = Path.of(System.getProperty("repository.root"));

  /** Without the properties of this JVM, which under Maven are for the driver's suites. */
  static Tool call(Object... arguments) {
    return with(new Properties(), arguments);
  }

  static Tool with(Properties properties, Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Cli.execute(
            properties,
            new PrintWriter(out),
            new PrintWriter(err),
            Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
    return new Tool(status, out.toString(), err.toString());
  }

  /** Always on the simulator, since these tests also run on lab nodes. */
  static Tool run(Path out, Object... arguments) {
    return call(
        Stream.concat(Stream.of("run", "--target", "sim", "--out", out), Arrays.stream(arguments))
            .toArray());
  }
}
