package org.zhpetest.runner.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  public Map<String, String> byName() {
    Map<String, String> options = new LinkedHashMap<>();
    TargetOptions.put(options, "suite", suites);
    TargetOptions.put(options, "test", tests.isEmpty() ? null : String.join(" ", tests));
    return options;
  }
}
