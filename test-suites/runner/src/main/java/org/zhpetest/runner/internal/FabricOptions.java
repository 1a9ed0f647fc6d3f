package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.input.SettingsFile;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.runner.internal.options.OptionFlags;

/** The flags that shape a daemon's fabric. */
final class FabricOptions extends OptionFlags {

  private final Option<Path> config =
      own.path("config", "FILE", "Settings as NAME=VALUE lines. Options override them.");
  private final Option<String> any =
      own.text("sim", "NAME=VALUE", "Any setting or module parameter of the simulator.")
          .repeated(",");

  /** The flags that each give one setting, by the setting's name. */
  private final Map<String, Option<String>> bySetting =
      Map.of(
          "nodes", own.text("nodes", "N", "How many nodes. Default: 2."),
          "genz_gcid",
              own.text("gcid", "GCID", "The GCID of the next node. The others count up.")
                  .repeated(","),
          "fam",
              own.text("fam", "GCID[:SIZE]", "A FAM module, or none. Default: 0x40:8G.")
                  .repeated(","),
          "platform", own.text("platform", "NAME", "wildcat, pfslice or carbon. Default: wildcat."),
          "defect", own.text("defect", "NAME", "Makes the simulator misbehave."),
          "fault",
              own.text(
                      "fault",
                      "FAULT",
                      """
                      A fault for the programs to meet; may be repeated. FROM and UNTIL are counts of commands, or times such as 2s:
                      link-down:GCID[@FROM[..UNTIL]]
                      delay:TIME[:GCID][@FROM[..UNTIL]]
                      vanish:GCID[@FROM]
                      no-memory[:REQUEST]@N[..LAST]\
                      """)
                  .repeated(","));

  private final Option<Long> seed =
      own.value("seed", "N", "Decides UUIDs and reordering.", Numbers::bits).byDefault("1");

  boolean areGiven() {
    return !given().texts().isEmpty();
  }

  long seed() {
    return get(seed);
  }

  Map<String, String> settings() {
    Options flags = given();
    Map<String, String> all =
        new LinkedHashMap<>(TargetChoice.of(flags.only(List.of(any))).simulatorSettings());
    bySetting.forEach(
        (name, option) -> flags.find(option).ifPresent(value -> all.put(name, value)));
    return flags.find(config).map(file -> read(file, all)).orElse(all);
  }

  /** The file's settings, under those of {@code overrides}. */
  static Map<String, String> read(Path file, Map<String, String> overrides) {
    List<SettingsFile.Entry> entries = SettingsFile.read("the configuration", file);
    Set<String> names = new HashSet<>();
    for (SettingsFile.Entry entry : entries) {
      if (!names.add(TargetChoice.settingName(entry.name()))) {
        throw entry.refusal(entry.name() + " is set twice");
      }
    }
    SettingsFile.verify(entries, some -> TargetChoice.simulator().create(merge(some, overrides)));
    return merge(entries, overrides);
  }

  private static Map<String, String> merge(
      List<SettingsFile.Entry> entries, Map<String, String> overrides) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (SettingsFile.Entry entry : entries) {
      String value = entry.value().replaceAll("\\s*,\\s*", ",");
      settings.put(TargetChoice.settingName(entry.name()), value);
    }
    settings.putAll(overrides);
    return settings;
  }
}
