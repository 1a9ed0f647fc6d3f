package org.zhpetest.runner.internal.options;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.OptionGroup;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.harness.report.Failures;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command of the tool, with its own options and its two streams. */
@CommandLine.Command(sortOptions = false)
public abstract class Subcommand implements Callable<Integer> {
  /**
   * Declares the options that only this command has. They are flags, and neither properties nor
   * keys.
   */
  protected final OptionGroup own = new OptionGroup();

  @Mixin private OptionFlags ownFlags = new OptionFlags(own);
  @Spec private @Nullable CommandSpec spec;

  protected Options given() {
    return ownFlags.given();
  }

  protected <T> T get(Option<T> option) {
    return given().get(option);
  }

  protected <T> Optional<T> find(Option<T> option) {
    return given().find(option);
  }

  protected CommandLine commandLine() {
    return requireNonNull(spec).commandLine();
  }

  protected PrintWriter out() {
    return commandLine().getOut();
  }

  protected PrintWriter err() {
    return commandLine().getErr();
  }

  /** Prints a line that may hold text from a user, a device or a peer. */
  protected void say(String line) {
    out().println(Text.printable(line));
  }

  protected void warn(String line) {
    Failures.print(line, err());
  }

  public static void refuseIf(boolean wrong, String why) {
    if (wrong) {
      throw new BadInputException(why);
    }
  }
}
