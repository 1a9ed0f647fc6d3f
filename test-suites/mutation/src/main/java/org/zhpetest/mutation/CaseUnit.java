package org.zhpetest.mutation;

import org.pitest.testapi.Description;
import org.pitest.testapi.ResultCollector;
import org.pitest.testapi.TestUnit;
import org.zhpetest.harness.results.Result;
import org.zhpetest.harness.results.Verdict;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.harness.zhpe.Trial;

/** One case on one shape of simulator. */
record CaseUnit(Class<?> suite, Case testCase, String shape, Trial trial) implements TestUnit {
  private static final long SEED = 1;

  /**
   * PIT drops a test that fails in this first pass. So goes a case that cannot run on its shape,
   * which as the quickest would take its test's turn. Later, not running kills no mutant.
   */
  private static final boolean MEASURES_COVERAGE =
      System.getProperty("sun.java.command", "").contains("CoverageMinion");

  @Override
  public Description getDescription() {
    return new Description(testCase.id() + " on " + shape, suite);
  }

  @Override
  public void execute(ResultCollector collector) {
    collector.notifyStart(getDescription());
    Result result = trial.run(testCase, SEED);
    if (result.verdict().isRed() || (MEASURES_COVERAGE && result.verdict() == Verdict.NOT_RUN)) {
      collector.notifyEnd(getDescription(), new AssertionError(result.message()));
    } else {
      collector.notifyEnd(getDescription());
    }
  }
}
