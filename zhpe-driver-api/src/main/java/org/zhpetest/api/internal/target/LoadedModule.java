package org.zhpetest.api.internal.target;

import java.util.List;

/**
 * The driver's module, on a machine where a test may unload it. Failures throw {@link
 * ErrnoException}.
 */
public interface LoadedModule {
  boolean isLoaded();

  /** With the parameters that the run gave it, and then these. */
  void load(List<String> moreParameters);

  void unload();

  /** As {@link #unload}. What the driver says it has leaked is kept for the run's own verdict. */
  void unloadAfterOtherTests();

  /** The parameters whose files in sysfs anyone may write to. */
  List<String> writableParameters();
}
