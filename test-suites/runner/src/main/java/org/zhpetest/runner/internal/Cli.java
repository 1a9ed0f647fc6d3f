package org.zhpetest.runner.internal;

import java.io.File;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.FileNames;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.plan.OwnSuites;
import org.zhpetest.harness.plan.Subjects;
import org.zhpetest.harness.report.Failures;
import org.zhpetest.rdma.mad.command.IbCommand;
import org.zhpetest.runner.internal.bench.BenchCommand;
import org.zhpetest.runner.internal.defects.DefectsCommand;
import org.zhpetest.runner.internal.options.OptionFlags;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;

/** Parses the command line, and turns every failure into a message and an exit status. */
@CommandLine.Command(
    name = "zhpe-test",
    subcommands = {
      RunCommand.class,
      DoctorCommand.class,
      ListCommand.class,
      JournalCommand.Rewrite.class,
      MergeCommand.class,
      CompareCommand.class,
      JournalCommand.ListFailures.class,
      KernelCommand.class,
      KernelLogCommand.class,
      DefectsCommand.class,
      BenchCommand.class,
      PlayCommand.Replay.class,
      PlayCommand.RecordAnswers.class,
      IbCommand.class,
      Cli.SimCommand.class,
      PeerCommand.class,
      EnqaCommand.class
    },
    description = "Tests the Gen-Z zhpe Linux driver.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Cli.Version.class)
public record Cli(Properties properties) implements OptionFlags.Root {
  /** The version in the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Cli.class.getPackage().getImplementationVersion();
      return new String[] {"zhpe-test " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }

  public static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    return execute(System.getProperties(), out, err, arguments);
  }

  public static int execute(
      Properties properties, PrintWriter out, PrintWriter err, String... arguments) {
    CommandLine cli = new CommandLine(new Cli(properties));
    addFlagsOfOwnSubjects(cli, arguments);
    SwitchFlags.addTo(cli);
    ExitStatusHelp.addTo(cli);
    Stream.of("run", "doctor").map(cli.getSubcommands()::get).forEach(GroupedHelp::addTo);
    cli.setOut(out).setErr(err).setExpandAtFiles(false);
    cli.setParameterExceptionHandler(
        (mistake, unused) -> {
          Failures.print(String.valueOf(mistake.getMessage()), err);
          CommandLine.UnmatchedArgumentException.printSuggestions(mistake, err);
          err.println(
              "Try '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
          putLastResultsAside(cli, mistake.getCommandLine(), arguments);
          return ExitStatus.BAD_INPUT;
        });
    cli.setExecutionExceptionHandler((failure, command, parsed) -> Failures.explain(failure, err));
    try {
      FileNames.checkFolders();
      Stream.of(arguments).forEach(word -> FileNames.check("the argument", word));
      return afterOutput(cli.execute(arguments), cli, out, err);
    } catch (RuntimeException | Error e) {
      // Left to the JVM this would exit with 1, which blames the driver.
      return Failures.explain(e, err);
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** A subject in {@code --tests} may declare options, so that flag is read before the others. */
  private static void addFlagsOfOwnSubjects(CommandLine cli, String... arguments) {
    String flag = RunOptions.OWN_TESTS.flag();
    StringJoiner classPath = new StringJoiner(File.pathSeparator);
    for (int at = 1; at < arguments.length; at++) {
      if (arguments[at - 1].equals(flag)) {
        classPath.add(arguments[at]);
      } else if (arguments[at].startsWith(flag + "=")) {
        classPath.add(arguments[at].substring(flag.length() + 1));
      }
    }
    CommandLine command = classPath.length() == 0 ? null : cli.getSubcommands().get(arguments[0]);
    if (command != null && command.getMixins().get("flags") instanceof OptionFlags flags) {
      try {
        Options ownTests = new Options(Map.of(RunOptions.OWN_TESTS.name(), classPath.toString()));
        flags.add(Subjects.options(OwnSuites.addTo(List.of(), ownTests)));
      } catch (BadInputException reportedByTheCommand) {
        // It first puts the last run's results aside.
      }
    }
  }

  /** Puts the last results aside before the command runs, which itself reports any mistake. */
  static void putLastResultsAside(String... arguments) {
    CommandLine cli = new CommandLine(new Cli(System.getProperties()));
    SwitchFlags.addTo(cli);
    cli.setErr(new PrintWriter(Writer.nullWriter())).setExpandAtFiles(false);
    CommandLine command = Objects.requireNonNull(cli.getSubcommands().get(arguments[0]));
    command.getCommandSpec().parser().collectErrors(true);
    cli.parseArgs(arguments);
    if (!command.isUsageHelpRequested() && !command.isVersionHelpRequested()) {
      putLastResultsAside(cli, command, arguments);
    }
  }

  /** A command line that cannot be parsed is a run that cannot start. */
  private static void putLastResultsAside(
      CommandLine cli, CommandLine refused, String... arguments) {
    if (refused.getCommand() instanceof Subcommand command) {
      // The mistake may stand before --out.
      refused.getCommandSpec().parser().collectErrors(true);
      cli.parseArgs(arguments);
      try {
        command.putLastResultsAside();
      } catch (BadInputException e) {
        Failures.print(String.valueOf(e.getMessage()), cli.getErr());
      }
    }
  }

  /** Output that was lost is never a success. */
  private static int afterOutput(int status, CommandLine cli, PrintWriter out, PrintWriter err) {
    if (!out.checkError()) {
      return status;
    }
    String why = StandardOutput.whyLost(out);
    // A reader such as head has had all that it wants.
    if (!why.equals("Broken pipe")) {
      Failures.print("standard output could not be written: " + why, err);
    }
    return status != ExitStatus.PASSED || storesItsStatus(cli.getParseResult())
        ? status
        : ExitStatus.NO_VERDICT;
  }

  /** Whether the status is the one in a summary.json, which it must not contradict. */
  private static boolean storesItsStatus(CommandLine.ParseResult parsed) {
    CommandLine.ParseResult command = parsed.subcommand();
    if (command == null
        || Stream.of(parsed, command)
            .anyMatch(each -> each.isUsageHelpRequested() || each.isVersionHelpRequested())) {
      return false;
    }
    Object chosen = command.commandSpec().userObject();
    return chosen instanceof RunCommand
        || chosen instanceof JournalCommand.Rewrite
        || chosen instanceof MergeCommand
        || (chosen instanceof PeerCommand peer && peer.isRequester());
  }

  /** {@code sim}. */
  @CommandLine.Command(
      name = "sim",
      description = "The simulator as /dev/zhpe for any program.",
      subcommands = {SimServeCommand.class, SimExecCommand.class})
  static final class SimCommand {}
}
