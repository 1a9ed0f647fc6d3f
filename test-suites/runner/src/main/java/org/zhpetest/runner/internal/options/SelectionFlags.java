package org.zhpetest.runner.internal.options;

import java.util.List;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.plan.IdFiles;
import org.zhpetest.harness.plan.OwnSuites;
import org.zhpetest.harness.plan.Selection;
import org.zhpetest.harness.subject.Case;

/** The flags that choose tests, for a command that is no run. */
public final class SelectionFlags extends OptionFlags {
  public SelectionFlags() {
    super(RunOptions.OF_SELECTION);
  }

  /** The chosen ones among these and the user's own. */
  public List<Case> among(List<Case> shipped) {
    List<Case> catalog = OwnSuites.addTo(shipped, given());
    return new Selection(IdFiles.read(given(), catalog)).from(catalog);
  }
}
