package org.zhpetest.api.internal.target;

import java.util.Map;

/** The service through which the {@code vm} target is found, so that nothing has to import it. */
public interface VmProvider {
  /**
   * A target that has not booted yet.
   *
   * @param settings the shape of the bridge, as the simulator takes it
   * @throws BadInputException if a file or a setting is wrong
   */
  Target create(VmOptions options, Map<String, String> settings);
}
