package org.zhpetest.runner.internal.replay;

import java.nio.file.Path;
import java.util.List;

/**
 * A parsed file. Without answers it is a scenario.
 *
 * @param preamble the comments above the last format or source line
 * @param epilogue the comments below the last step
 */
record Recording(
    Path file,
    List<String> preamble,
    List<Source> sources,
    List<Case> cases,
    List<String> epilogue) {

  /** One KEY=VALUE of a source line. */
  record Source(int line, String key, String value) {}

  /** Steps that one fresh process takes. {@code place} is FILE:LINE. */
  record Case(String place, List<String> comments, String name, List<Step> steps) {
    boolean hasAnswers() {
      return steps.stream().anyMatch(step -> step.answer().isPresent());
    }
  }

  boolean hasAnswers() {
    return cases.stream().anyMatch(Case::hasAnswers);
  }
}
