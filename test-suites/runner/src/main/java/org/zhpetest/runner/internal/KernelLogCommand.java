package org.zhpetest.runner.internal;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.FileNames;
import org.zhpetest.core.input.TextFile;
import org.zhpetest.core.kernel.KernelReport;
import org.zhpetest.core.kernel.KernelReports;
import org.zhpetest.core.kernel.SavedLog;
import org.zhpetest.core.kernel.SourceLines;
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

  private final Option<List<Path>> modules =
      own.value(
              "module",
              "FILE",
              "The module that was loaded. Its frames get their files and lines. It implies --text,"
                  + " and may be repeated.",
              (flag, files) -> files.lines().map(each -> FileNames.path(flag, each)).toList())
          .repeated("\n")
          .orElse(List.of());

  @Override
  public Integer call() {
    for (Path module : get(modules)) {
      TextFile.checkedSize("the module", module);
      Optional<String> why = SourceLines.of(module).whyUnreadable();
      refuseIf(why.isPresent(), "the module %s cannot be read: %s", module, why.orElse(""));
    }
    KernelReports log = read();
    List<KernelReport> reports = log.reports();

    for (KernelReport report : reports) {
      say(report.title());
      if (get(text) || !get(modules).isEmpty()) {
        say(SourceLines.annotate(report.text(), get(modules)).indent(4));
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
