package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.zhpetest.core.input.SettingsFile;
import org.zhpetest.core.target.TargetChoice;

/** A simulator's settings in a file. */
final class FabricFile {
  private FabricFile() {}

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
      settings.put(
          TargetChoice.settingName(entry.name()),
          Stream.of(entry.value().split(",", -1)).map(String::strip).collect(joining(",")));
    }
    settings.putAll(overrides);
    return settings;
  }
}
