package org.zhpetest.mutation;

import org.pitest.testapi.Description;
import org.pitest.testapi.ResultCollector;
import org.pitest.testapi.TestUnit;
import org.zhpetest.harness.internal.Case;
import org.zhpetest.harness.internal.Trial;
import org.zhpetest.harness.internal.results.Result;

/** One case on one shape of simulator. */
record CaseUnit(Class<?> suite, Case testCase, String shape, Trial trial) implements TestUnit {
  private static final long SEED = 1;

  @Override
  public Description getDescription() {
    return new Description(testCase.id() + " on " + shape, suite);
  }

  @Override
  public void execute(ResultCollector collector) {
    collector.notifyStart(getDescription());
    Result result = trial.run(testCase, SEED);
    if (result.verdict().isRed()) {
      collector.notifyEnd(getDescription(), new AssertionError(result.message()));
    } else {
      collector.notifyEnd(getDescription());
    }
  }
}
