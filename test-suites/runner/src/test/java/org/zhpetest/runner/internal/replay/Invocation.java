package org.zhpetest.runner.internal.replay;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.zhpetest.runner.internal.Cli;

/** One run of the command line. */
record Invocation(int status, String out, String err) {
  static final Path DATAFILES = Path.of(System.getProperty("repository.root"), "datafiles");

  static Invocation onSimulator(String command, List<Path> files, String... options) {
    return of(
        Stream.of(
                Stream.of(command, "--target", "sim"),
                Stream.of(options),
                files.stream().map(Path::toString))
            .flatMap(words -> words)
            .toArray(String[]::new));
  }

  static Invocation of(String... arguments) {
    return capturing((out, err) -> Cli.execute(new Properties(), out, err, arguments));
  }

  static Invocation capturing(BiFunction<PrintWriter, PrintWriter, Integer> command) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = command.apply(new PrintWriter(out), new PrintWriter(err));
    return new Invocation(status, out.toString(), err.toString());
  }

  static List<Path> filesIn(String folder) throws IOException {
    try (Stream<Path> files = Files.walk(DATAFILES.resolve(folder))) {
      return files.filter(file -> file.toString().endsWith(".txt")).sorted().toList();
    }
  }

  String lastLine() {
    return out.lines().reduce("", (earlier, later) -> later);
  }
}
