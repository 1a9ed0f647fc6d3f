package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.kernel.KernelReport;
import org.zhpetest.core.kernel.KernelReports;
import org.zhpetest.core.kernel.SavedLog;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kernel-log}. */
@CommandLine.Command(
    name = "kernel-log",
    description =
        "Prints the title of each fault in saved dmesg, journalctl -k or console output. Exits"
            + " with 1 if there is a fault; else with 125 if the log says that it has lost lines.")
final class KernelLogCommand implements Callable<Integer> {
  private static final int FILE_TYPE = 0xf000;
  private static final int CHARACTER_DEVICE = 0x2000;

  @Spec private @Nullable CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "The log, or - for standard input.")
  private Path file = Path.of("");

  @Option(names = "--text", description = "Print each fault's whole text below its title.")
  private boolean text;

  @Override
  public Integer call() {
    KernelReports log = read();
    List<KernelReport> reports = log.reports();
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    for (KernelReport report : reports) {
      out.println(Text.printable(report.title()));
      if (text) {
        out.println(Text.printable(report.text()).indent(4));
      }
    }
    if (log.count() > reports.size()) {
      requireNonNull(spec)
          .commandLine()
          .getErr()
          .println("zhpe-test: the log has " + log.count() + " faults; repeats are left out");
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
      if (((int) Files.getAttribute(file, "unix:mode") & FILE_TYPE) == CHARACTER_DEVICE) {
        throw new BadInputException(name + " is a device; try: dmesg | zhpe-test kernel-log -");
      }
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
