package org.zhpetest.runner.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Runs inside Maven, and writes the archive's shell completion. */
public final class CompletionScript {
  private CompletionScript() {}

  /** The argument is the file to write. */
  public static void main(String[] arguments) throws IOException {
    CommandLine cli = new CommandLine(Cli.class);
    Files.writeString(Path.of(arguments[0]), AutoComplete.bash(cli.getCommandName(), cli));
  }
}
