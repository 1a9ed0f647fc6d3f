package org.zhpetest.suites.model;

import java.util.List;
import org.zhpetest.harness.Experiments;

/** Lets a run refuse a sequence with a mistake before it starts. */
public final class SequenceSyntax implements Experiments.Syntax {
  @Override
  public void check(List<String> lines) {
    Sequence.parse(lines);
  }
}
