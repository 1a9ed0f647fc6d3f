package org.zhpetest.api.internal.target;

import java.util.Map;

/** The service through which the simulator is found, so that nothing has to import it. */
public interface SimulatorProvider {
  /**
   * A simulator of the given shape.
   *
   * @throws BadInputException if a setting is unknown or its value is wrong
   */
  Target create(Map<String, String> settings);

  /** Whether {@link #create} takes a setting of this name. */
  boolean knows(String setting);
}
