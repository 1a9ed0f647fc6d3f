package org.zhpetest.runner.internal.options;

/** A command whose last results would pass for new ones if it were refused and left them. */
public interface ReplacesResults {
  void putLastResultsAside();
}
