package org.zhpetest.runner.internal.options;

import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.core.target.TargetOptions;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.run.OptionLayers;

/** The flags of a command that needs a target, but is no run. */
public final class TargetFlags extends OptionFlags {
  public TargetFlags() {
    super(RunOptions.OF_NODE, TargetOptions.all());
  }

  public TargetChoice choice() {
    return TargetChoice.of(OptionLayers.withLabFile(overProperties(given()), TargetOptions.all()));
  }
}
