package org.zhpetest.runner.internal;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.kernel.KernelReport;
import org.zhpetest.core.kernel.KernelReports;
import org.zhpetest.core.kernel.SavedLog;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code kernel-log}. */
@CommandLine.Command(
    name = "kernel-log",
    description =
        "Prints the title of each fault in saved dmesg, journalctl -k or console output. Exits"
            + " with 1 if there is a fault; else with 125 if the log says that it has lost lines.")
final class KernelLogCommand extends Subcommand {
  private static final int FILE_TYPE = 0xf000;
  private static final int CHARACTER_DEVICE = 0x2000;

  @Parameters(paramLabel = "FILE", description = "The log, or - for standard input.")
  private Path file = Path.of("");

  private final Option<Boolean> text =
      own.toggle("text", "Print each fault's whole text below its title.");

  @Override
  public Integer call() {
    KernelReports log = read();
    List<KernelReport> reports = log.reports();

    for (KernelReport report : reports) {
      say(report.title());
      if (get(text)) {
        say(report.text().indent(4));
      }
    }
    if (log.count() > reports.size()) {
      warn("the log has " + log.count() + " faults; repeats are left out");
    }
    if (reports.isEmpty()) {
      return ExitStatus.PASSED;
    }
    return reports.stream().allMatch(KernelReport::isLostLines)
        ? ExitStatus.NO_VERDICT
        : ExitStatus.FAILED;
  }

  private KernelReports read() {
    boolean standardInput = file.toString().equals("-");
    String name = standardInput ? "standard input" : "the log " + file;
    try {
      if (standardInput) {
        return SavedLog.read(System.in);
      }
      // A device such as /dev/kmsg has no end to read to.
      int type = (int) Files.getAttribute(file, "unix:mode") & FILE_TYPE;
      refuseIf(
          type == CHARACTER_DEVICE, "%s is a device; try: dmesg | zhpe-test kernel-log -", name);
      try (InputStream stream = Files.newInputStream(file)) {
        return SavedLog.read(stream);
      }
    } catch (SavedLog.NotALogException e) {
      throw new BadInputException(name + " is not a text log: " + e.getMessage());
    } catch (NoSuchFileException e) {
      throw new BadInputException(name + " does not exist");
    } catch (AccessDeniedException e) {
      throw new BadInputException(name + " cannot be read: permission denied");
    } catch (IOException e) {
      throw new BadInputException(name + " cannot be read: " + e.getMessage());
    }
  }
}
