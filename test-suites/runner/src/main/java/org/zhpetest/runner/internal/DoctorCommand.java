package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.run.Doctor;
import org.zhpetest.harness.subject.Diagnosis;
import org.zhpetest.runner.internal.options.SelectionOptions;
import org.zhpetest.runner.internal.options.TargetOptions;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code doctor}. */
@CommandLine.Command(
    name = "doctor",
    description =
        "Checks what a run with these options needs, and gives the remedy for each lack. Exits with"
            + " 125 if that run could not be green.",
    sortOptions = false)
final class DoctorCommand implements Callable<Integer> {
  private static final String ROW = "%-8s %-17s %s%n";

  @Spec private @Nullable CommandSpec spec;
  @Mixin private TargetOptions target = new TargetOptions();
  @Mixin private SelectionOptions selection = new SelectionOptions();
  @Mixin private TestbedOptions testbeds = new TestbedOptions();
  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() {
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    Map<String, String> options = target.byName();
    options.putAll(selection.byName());
    options.putAll(testbeds.byName());
    options.putAll(node.byName());
    Set<String> faults = new LinkedHashSet<>();
    new Doctor(Cli.overProperties(spec, options), Catalog.inPackage(Catalog.SHIPPED_PACKAGE))
        .run(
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
