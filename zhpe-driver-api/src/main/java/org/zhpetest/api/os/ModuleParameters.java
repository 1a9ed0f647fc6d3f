package org.zhpetest.api.os;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** The driver's module parameters, by name, as sysfs prints them. */
public record ModuleParameters(Map<String, String> values) {
  public ModuleParameters {
    values = Collections.unmodifiableMap(new TreeMap<>(values));
  }

  /** The value of a parameter that the driver must have. */
  public String text(String name) {
    String value = values.get(name);
    if (value == null) {
      throw new IllegalStateException("the zhpe module has no parameter " + name);
    }
    return value;
  }

  /** An unsigned parameter; Y and N are 1 and 0. */
  public long number(String name) {
    String value = text(name);
    return switch (value) {
      case "Y" -> 1;
      case "N" -> 0;
      default -> Long.parseUnsignedLong(value);
    };
  }

  public boolean isSet(String name) {
    return number(name) != 0;
  }
}
