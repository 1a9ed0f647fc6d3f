package org.zhpetest.runner.internal;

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
        "Tries out what a run with these options needs, and gives the remedy for each lack. Exits"
            + " with 125 if that run could not be green.")
final class DoctorCommand extends Subcommand {
  private static final int TEXT_COLUMN = 27;
  private static final String ROW = "%-8s %-17s %s%n";

  @Mixin private OptionFlags flags = new OptionFlags(Subjects.options(List.of()));

  private final Set<String> faults = new LinkedHashSet<>();

  @Override
  public Integer call() {

    Doctor.examine(flags.overProperties(flags.given()), Catalog.shipped(), this::show);
    say(
        faults.isEmpty()
            ? "\nReady to run. Nothing that is lacking keeps the run from being green."
            : "\nNOT READY: " + String.join(", ", faults));
    return faults.isEmpty() ? ExitStatus.PASSED : ExitStatus.NO_VERDICT;
  }

  private void show(Diagnosis finding) {
    String state = finding.state().name().toLowerCase(Locale.ROOT);
    if (finding.state() == Diagnosis.State.FAULT) {
      faults.add(finding.topic());
      state = finding.state().name();
    }
    out()
        .printf(
            ROW,
            state,
            finding.topic(),
            Text.printable(finding.text()).replace("\n", "\n" + " ".repeat(TEXT_COLUMN)));
    if (!finding.remedy().isEmpty()) {
      out().printf(ROW, "", "", "Remedy: " + finding.remedy());
    }
    out().flush();
  }
}
