package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.harness.subject.Confirmed;
import org.zhpetest.runner.internal.options.SelectionFlags;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code list}. */
@CommandLine.Command(name = "list", description = "Prints one test id a line.")
final class ListCommand implements Runnable {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private SelectionFlags selection = new SelectionFlags();

  @Option(
      names = "--contract",
      description = "Print the tests' rules and their evidence instead, as Markdown.")
  private boolean contract;

  @Option(
      names = "--confirmed-by",
      paramLabel = "DIR",
      description = "Print datafiles/confirmed.txt instead, from runs of HPE's driver on vm.")
  private List<Path> runs = new ArrayList<>();

  @Override
  public void run() {
    if (!runs.isEmpty()) {
      requireNonNull(spec)
          .commandLine()
          .getOut()
          .println(Confirmed.from(runs.stream().map(Summary::read).toList(), Catalog.shipped()));
      return;
    }
    List<Case> cases = selection.among(Catalog.shipped());
    requireNonNull(spec)
        .commandLine()
        .getOut()
        .println(
            contract
                ? Contract.markdown(cases)
                : cases.stream().map(Case::id).collect(joining("\n")));
  }
}
