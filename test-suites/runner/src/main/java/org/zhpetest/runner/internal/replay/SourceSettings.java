package org.zhpetest.runner.internal.replay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.zhpetest.api.internal.target.SimulatorProvider;

/** The simulator settings that a file's source lines amount to. */
final class SourceSettings {
  static final String CORRECTED_MODEL = "model-corrected";

  private static final Set<String> DESCRIPTIVE = Set.of("target", "driver", "kernel");
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "num_slices", "slices",
          "mask", "slice_mask",
          "gcid", "genz_gcid",
          "irq_vectors", "vectors",
          "num_vectors", "vectors",
          "vectors_per_slice", "vectors",
          "version", "driver",
          "driver_version", "driver",
          "loopback", "genz_loopback");
  private static final Set<String> SLICES = Set.of("slices", "slice_mask");
  private static final Set<String> GRIDS = Set.of("req_page_grid", "rsp_page_grid");

  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Set<String> ignored = new LinkedHashSet<>();
  private final boolean hasSource;

  SourceSettings(List<Recording.Source> sources, SimulatorProvider simulator) {
    hasSource = !sources.isEmpty();
    sources.forEach(source -> add(source.key(), source.value(), simulator));
  }

  private void add(String spelling, String value, SimulatorProvider simulator) {
    String plain =
        spelling
            .toLowerCase(Locale.ROOT)
            .replace('-', '_')
            .replaceFirst("^(param|parameter|module|zhpe)s?[._:]", "");
    String key = SYNONYMS.getOrDefault(plain, plain);
    if (key.matches("(param|parameter|module)s?") && value.matches("\\w+=.*")) {
      for (String each : value.split("[,;](?=\\w+=)", -1)) {
        add(Pair.parse(each).key(), Pair.parse(each).value(), simulator);
      }
    } else if (DESCRIPTIVE.contains(key)) {
      if (key.equals("driver") && value.matches("corrected|" + CORRECTED_MODEL)) {
        settings.put("driver", "corrected");
      }
    } else if (!simulator.knows(key) || key.equals("defect") || isUnset(key, value)) {
      ignored.add(spelling);
    } else {
      boolean isMask = key.equals("slices") && value.matches("0x[5-9a-fA-F]");
      settings.put(isMask ? "slice_mask" : key, value);
    }
  }

  /** How sysfs shows a parameter that was given no value. */
  private static boolean isUnset(String key, String value) {
    return value.matches("|\\(null\\)")
        || (key.equals("genz_gcid") && value.matches("-1|4294967295|0xffffffff"));
  }

  Set<String> ignored() {
    return ignored;
  }

  /** These settings under the user's own, less those that no longer make sense there. */
  Map<String, String> under(Map<String, String> explicit) {
    Map<String, String> merged = new LinkedHashMap<>(settings);
    String platform = explicit.get("platform");
    if (platform != null && !platform.equalsIgnoreCase(merged.getOrDefault("platform", platform))) {
      merged.keySet().removeAll(SLICES);
      merged.keySet().removeAll(GRIDS);
    }
    if (!Collections.disjoint(explicit.keySet(), SLICES)) {
      merged.keySet().removeAll(SLICES);
    }
    if (hasSource) {
      // The driver's default, which the simulator's is not.
      merged.putIfAbsent("allow_mmap", "N");
    }
    merged.putAll(explicit);
    return merged;
  }

  /** Where a device is not what answered. Its GCID may differ, since steps can name that. */
  List<String> differencesFrom(Shape shape) {
    List<String> differences = new ArrayList<>();
    settings.forEach(
        (key, value) -> {
          String actual = shape.settings().get(key);
          if (actual != null
              && !key.equals("genz_gcid")
              && !value.equals("default")
              && !canonical(actual).equals(canonical(value))) {
            differences.add(key + "=" + actual + " (not " + value + ")");
          }
        });
    return differences;
  }

  private static String canonical(String value) {
    String lower = value.toLowerCase(Locale.ROOT);
    if (lower.matches("0x[0-9a-f]{1,16}")) {
      return Long.toUnsignedString(Names.number(lower));
    }
    return Map.of("y", "1", "n", "0").getOrDefault(lower, lower);
  }
}
