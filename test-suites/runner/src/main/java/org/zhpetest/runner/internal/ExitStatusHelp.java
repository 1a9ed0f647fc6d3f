package org.zhpetest.runner.internal;

import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.UsageMessageSpec;

/** What each command's exit statuses mean. Most commands run no tests, so none inherits a run's. */
final class ExitStatusHelp {
  private static final String BAD_INPUT = "2:bad usage or input";

  private ExitStatusHelp() {}

  static void addTo(CommandLine cli) {
    List<String> lines = of(cli.getCommandSpec().qualifiedName().replaceFirst("^\\S+ ?", ""));
    cli.getCommandSpec()
        .usageMessage()
        .exitCodeListHeading(lines.isEmpty() ? "" : "%nExit status:%n")
        .exitCodeList(UsageMessageSpec.keyValuesMap(lines.toArray(String[]::new)));
    cli.getSubcommands().values().forEach(ExitStatusHelp::addTo);
  }

  private static List<String> of(String command) {
    return switch (command) {
      case "", "run", "report" ->
          judging("what was asked for ran and passed", "a test failed", "there is no verdict");
      case "merge" ->
          judging(
              "the whole run passed",
              "a test failed",
              "there is no verdict; also if a shard is missing, doubled or unfinished, or if they"
                  + " differ in their subject, selection, seed or options");
      case "compare" ->
          judging(
              "B is no worse than A",
              "B has a new failure, or a test that no longer runs",
              "B has no verdict, or ran on a stand-in for A's subject");
      case "kernel-log" -> judging("no fault", "a fault", "no fault, but the log has lost lines");
      case "defects" ->
          judging(
              "all were caught",
              "one survived; with --causes, a limit was passed",
              "no test could run");
      case "bench" ->
          judging(
              "all was measured and right",
              "a wrong status, wrong data, a hang, a kernel fault or a regression",
              "nothing could be measured, or compared with the baseline");
      case "replay" ->
          judging(
              "the answers are those recorded",
              "one differs, or the driver failed",
              "there is no target, or a case was broken");
      case "record" ->
          judging(
              "all was recorded",
              "the kernel logged a fault, or a step was stuck",
              "there is no target, or a case was broken");
      case "enqa" ->
          judging("the messages were right", "one was wrong or lost", "there is no target");
      case "peer" ->
          judging(
              "it has ended; with -q, the tests passed",
              "with -q, a test failed",
              "there is no target, or no verdict");
      case "ib addr" ->
          judging(
              "the address is printed",
              "the target does not answer, or is unknown to the SA",
              "there is no port to ask from");
      case "doctor" -> doing("ready to run", "that run could not be green");
      case "list", "known-failures" -> doing("the list is printed", "it could not be written");
      case "kernel" -> doing("the kernel is ready", "it could not be built");
      case "sim serve" ->
          List.of(BAD_INPUT, "125:the fabric could not start", "128+N:signal N has ended it");
      case "sim exec" ->
          List.of(
              "any:the program's own; with --node all, that of the first to fail",
              "2:bad usage or input, before the program starts",
              "124:--timeout has passed",
              "125:no simulator, before the program starts",
              "127:the program was not found",
              "128+N:signal N has ended the program");
      default -> List.of();
    };
  }

  private static List<String> judging(String passed, String failed, String noVerdict) {
    return List.of("0:" + passed, "1:" + failed, BAD_INPUT, "125:" + noVerdict);
  }

  private static List<String> doing(String done, String notDone) {
    return List.of("0:" + done, BAD_INPUT, "125:" + notDone);
  }
}
