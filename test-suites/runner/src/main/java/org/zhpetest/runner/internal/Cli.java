package org.zhpetest.runner.internal;

import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.internal.target.ExitStatus;
import org.zhpetest.api.internal.target.NoTargetException;
import org.zhpetest.harness.internal.OptionLayers;
import org.zhpetest.harness.internal.results.Text;
import org.zhpetest.rdma.mad.command.IbCommand;
import org.zhpetest.runner.internal.bench.BenchCommand;
import org.zhpetest.runner.internal.defects.DefectsCommand;
import org.zhpetest.runner.internal.replay.RecordCommand;
import org.zhpetest.runner.internal.replay.ReplayCommand;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Parses the command line, and turns every failure into a message and an exit status. */
@CommandLine.Command(
    name = "zhpe-test",
    subcommands = {
      RunCommand.class,
      DoctorCommand.class,
      ListCommand.class,
      ReportCommand.class,
      CompareCommand.class,
      DefectsCommand.class,
      BenchCommand.class,
      ReplayCommand.class,
      RecordCommand.class,
      IbCommand.class,
      SimCommand.class,
      PeerCommand.class,
      EnqaCommand.class
    },
    description = "Tests the Gen-Z zhpe Linux driver.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Cli.Version.class,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:all that ran passed",
      "1:a test failed",
      "2:bad usage or input",
      "125:nothing could be judged"
    })
public final class Cli {
  /** The version in the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "zhpe-test "
            + Objects.requireNonNullElse(
                Cli.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }

  /** A message may quote a line of any length. */
  private static final int LONGEST_MESSAGE = 8000;

  private final Properties properties;

  private Cli(Properties properties) {
    this.properties = properties;
  }

  /** A command's flags, over the {@code zhpe.*} properties. */
  static Map<String, String> overProperties(CommandSpec command, Map<String, String> flags) {
    return OptionLayers.over(((Cli) command.root().userObject()).properties, flags);
  }

  public static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    return execute(System.getProperties(), out, err, arguments);
  }

  public static int execute(
      Properties properties, PrintWriter out, PrintWriter err, String... arguments) {
    CommandLine cli = new CommandLine(new Cli(properties));
    SwitchFlags.addTo(cli);
    cli.setOut(out).setErr(err).setExpandAtFiles(false);
    cli.setParameterExceptionHandler(
        (mistake, unused) -> {
          complain(String.valueOf(mistake.getMessage()), err);
          CommandLine.UnmatchedArgumentException.printSuggestions(mistake, err);
          err.println(
              "Try '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
          return ExitStatus.BAD_INPUT;
        });
    cli.setExecutionExceptionHandler((failure, command, parsed) -> explain(failure, err));
    try {
      return cli.execute(arguments);
    } catch (Error e) {
      // Left to the JVM this would exit with 1, which blames the driver.
      return explain(e, err);
    } finally {
      out.flush();
      err.flush();
    }
  }

  private static void complain(String message, PrintWriter err) {
    err.println(
        "zhpe-test: "
            + Text.printable(
                message.length() > LONGEST_MESSAGE
                    ? message.substring(0, LONGEST_MESSAGE) + "..."
                    : message));
  }

  private static int explain(Throwable failure, PrintWriter err) {
    if (failure instanceof BadInputException || failure instanceof NoTargetException) {
      complain(String.valueOf(failure.getMessage()), err);
    } else if (failure instanceof UncheckedIOException lost) {
      // A full disk or a missing permission is no error of this program's.
      complain(lost.getMessage() + " (" + lost.getCause() + ")", err);
    } else {
      err.println("zhpe-test: stopped by an error of its own, with no verdict on the driver:");
      failure.printStackTrace(err);
    }
    return failure instanceof BadInputException ? ExitStatus.BAD_INPUT : ExitStatus.NO_VERDICT;
  }
}
