package org.zhpetest.runner.internal;

import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.Subjects;
import org.zhpetest.harness.run.Doctor;
import org.zhpetest.harness.subject.Diagnosis;
import org.zhpetest.runner.internal.options.OptionFlags;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code doctor}. */
@CommandLine.Command(
    name = "doctor",
    description =
        "Checks what a run with these options needs, and gives the remedy for each lack. Exits with"
            + " 125 if that run could not be green.")
final class DoctorCommand extends Subcommand {
  private static final String ROW = "%-8s %-17s %s%n";

  @Mixin private OptionFlags flags = new OptionFlags(Subjects.options(List.of()));

  @Override
  public Integer call() {
    PrintWriter out = out();
    Set<String> faults = new LinkedHashSet<>();
    Doctor.examine(
        flags.overProperties(flags.given()),
        Catalog.shipped(),
        finding -> {
          print(finding, out);
          if (finding.state() == Diagnosis.State.FAULT) {
            faults.add(finding.topic());
          }
        });
    out.println(
        faults.isEmpty()
            ? "\nReady to run. What is lacking only leaves something untested."
            : "\nNOT READY: " + String.join(", ", faults));
    return faults.isEmpty() ? ExitStatus.PASSED : ExitStatus.NO_VERDICT;
  }

  private static void print(Diagnosis finding, PrintWriter out) {
    String state = finding.state().name();
    out.printf(
        ROW,
        finding.state() == Diagnosis.State.FAULT ? state : state.toLowerCase(Locale.ROOT),
        finding.topic(),
        Text.printable(finding.text()));
    if (!finding.remedy().isEmpty()) {
      out.printf(ROW, "", "", "Remedy: " + finding.remedy());
    }
    out.flush();
  }
}
