package org.zhpetest.runner.internal.options;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.Text;
import org.zhpetest.harness.report.Failures;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command of the tool, with its own options and its two streams. */
@CommandLine.Command(sortOptions = false)
public abstract class Subcommand extends OptionFlags implements Callable<Integer> {

  @Spec private @Nullable CommandSpec spec;

  /** Keeps the last results from passing for those of a command that is refused, or dies. */
  public void putLastResultsAside() {}

  protected PrintWriter out() {
    return requireNonNull(spec).commandLine().getOut();
  }

  protected PrintWriter err() {
    return requireNonNull(spec).commandLine().getErr();
  }

  /** Prints a line that may hold text from a user, a device or a peer. */
  protected void say(String line) {
    out().println(Text.printable(line));
  }

  protected void warn(String line) {
    Failures.print(line, err());
  }
}
