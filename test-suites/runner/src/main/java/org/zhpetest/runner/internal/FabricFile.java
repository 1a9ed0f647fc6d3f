package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.internal.target.TargetChoice;
import org.zhpetest.api.internal.target.TextFile;

/** A simulator's settings in a file: an optional {@code format 1}, then NAME=VALUE lines. */
final class FabricFile {
  private static final Pattern FORMAT = Pattern.compile("(?i)format(?:\\s*=\\s*|\\s+)(.*)");

  private FabricFile() {}

  static Map<String, String> read(Path file) {
    Map<String, String> settings = new LinkedHashMap<>();
    List<String> lines = TextFile.lines("the configuration", file);
    for (int index = 0; index < lines.size(); index++) {
      String place = file + ":" + (index + 1) + ": ";
      String line = lines.get(index).replaceFirst("#.*", "").replace('\u00a0', ' ').strip();
      Matcher format = FORMAT.matcher(line);
      if (format.matches() && !format.group(1).equals("1")) {
        throw new BadInputException(
            place + "this release reads format 1, not '" + format.group(1) + "'");
      }
      if (line.isEmpty() || format.matches()) {
        continue;
      }
      String[] parts = line.split("=", 2);
      String name = parts[0].strip().toLowerCase(Locale.ROOT);
      if (parts.length < 2) {
        throw new BadInputException(place + "expected NAME=VALUE, not '" + line + "'");
      }
      if (!TargetChoice.simulator().knows(name)) {
        throw new BadInputException(place + "unknown simulator setting '" + name + "'");
      }
      if (settings.put(name, parts[1].strip().replaceAll("\\s*,\\s*", ",")) != null) {
        throw new BadInputException(place + name + " is set twice");
      }
    }
    return settings;
  }
}
