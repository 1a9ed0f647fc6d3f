package org.zhpetest.runner.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.zhpetest.harness.internal.Case;
import org.zhpetest.harness.internal.Catalog;
import org.zhpetest.harness.internal.Selection;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code list}. */
@CommandLine.Command(name = "list", description = "Prints one test id a line.")
final class ListCommand implements Runnable {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private SelectionOptions selection = new SelectionOptions();

  @Option(
      names = "--contract",
      description = "Print the tests' rules and their evidence instead, as Markdown.")
  private boolean contract;

  @Override
  public void run() {
    List<Case> cases =
        new Selection(selection.byName()).from(Catalog.inPackage(Catalog.SHIPPED_PACKAGE));
    requireNonNull(spec)
        .commandLine()
        .getOut()
        .println(
            contract
                ? Contract.markdown(cases)
                : cases.stream().map(Case::id).collect(joining("\n")));
  }
}
