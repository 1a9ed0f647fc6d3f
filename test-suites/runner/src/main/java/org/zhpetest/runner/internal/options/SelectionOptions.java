package org.zhpetest.runner.internal.options;

import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.OwnSuites;
import org.zhpetest.harness.plan.Selection;
import org.zhpetest.harness.subject.Case;
import picocli.CommandLine.Option;

/** The options that choose tests. */
public final class SelectionOptions {
  @Option(
      names = "--suite",
      paramLabel = "S",
      description = "Only this suite, or the group zhpe or infiniband; may be repeated.")
  private List<String> suites = new ArrayList<>();

  @Option(
      names = "--test",
      paramLabel = "GLOB",
      description = "Only the tests whose ids match, with * and ? as wildcards; may be repeated.")
  private List<String> tests = new ArrayList<>();

  @Option(
      names = "--tests",
      paramLabel = "JAR-OR-FOLDER",
      description = "Add your own compiled tests, or a library that they use; may be repeated.")
  private List<String> own = new ArrayList<>();

  /** The chosen ones among the shipped tests and the user's own. */
  public List<Case> cases() {
    return among(Catalog.inPackage(Catalog.SHIPPED_PACKAGE));
  }

  /** The chosen ones among these and the user's own. */
  public List<Case> among(List<Case> shipped) {
    return new Selection(byName()).from(OwnSuites.addTo(shipped, byName()));
  }

  public Map<String, String> byName() {
    Map<String, String> options = new LinkedHashMap<>();
    TargetOptions.put(options, "suite", suites);
    TargetOptions.put(options, "test", tests.isEmpty() ? null : String.join(" ", tests));
    if (!own.isEmpty()) {
      options.put(OwnSuites.OPTION, String.join(File.pathSeparator, own));
    }
    return options;
  }
}
