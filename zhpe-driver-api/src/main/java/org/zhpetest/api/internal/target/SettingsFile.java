package org.zhpetest.api.internal.target;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A file of NAME = VALUE lines, with comments and an optional {@code format 1}. */
public final class SettingsFile {
  private static final int MAX_SETTINGS = 500;
  private static final Pattern SETTING = Pattern.compile("([\\w.-]++)(?:\\s*+[=:]|\\s)\\s*+(.*)");
  private static final Pattern QUOTED =
      Pattern.compile("(?:\"([^\"]*+)\"|'([^']*+)'|\u201c([^\u201d]*+)\u201d)\\s*+(?:[#;].*)?");
  private static final Pattern COMMENT = Pattern.compile("(?:^|\\s)[#;].*");

  /** One line. The name is in lower case. */
  public record Entry(String place, String name, String value) {
    public BadInputException refusal(String why) {
      return new BadInputException(place + ": " + why);
    }
  }

  private SettingsFile() {}

  public static List<Entry> read(String what, Path file) {
    List<String> lines = TextFile.lines(what, file, TextFile.SHORT_MIB);
    List<Entry> entries = new ArrayList<>();
    for (int index = 0; index < lines.size(); index++) {
      String place = file + ":" + (index + 1);
      String line = lines.get(index).strip();
      String bare = withoutComment(line);
      if (!bare.isEmpty() && !TextFile.statesFormat(place, bare)) {
        entries.add(entry(place, line));
      }
      if (entries.size() > MAX_SETTINGS) {
        throw new BadInputException(place + ": a file holds at most " + MAX_SETTINGS + " settings");
      }
    }
    return entries;
  }

  /**
   * The entries of those lines that can be read. {@link #read} says what is wrong with the rest.
   */
  public static List<Entry> readable(String what, Path file) {
    List<Entry> entries = new ArrayList<>();
    for (String line : TextFile.lines(what, file, TextFile.SHORT_MIB)) {
      try {
        entries.add(entry(file.toString(), line.strip()));
      } catch (BadInputException noSetting) {
        // A comment, a blank line or a mistake.
      }
    }
    return entries;
  }

  private static Entry entry(String place, String line) {
    Matcher setting = SETTING.matcher(line);
    if (!setting.matches()) {
      throw new BadInputException(place + ": expected NAME=VALUE, not '" + line + "'");
    }
    Matcher quoted = QUOTED.matcher(setting.group(2));
    String value =
        quoted.matches()
            ? Stream.of(1, 2, 3).map(quoted::group).filter(Objects::nonNull).collect(joining())
            : withoutComment(setting.group(2));
    Entry entry = new Entry(place, setting.group(1).toLowerCase(Locale.ROOT), value);
    if (value.isBlank()) {
      throw entry.refusal(entry.name + " has no value");
    }
    return entry;
  }

  private static String withoutComment(String text) {
    return COMMENT.matcher(text).replaceFirst("").strip();
  }

  /**
   * Refuses the file if {@code check} finds fault with an entry. Settings bear on each other, so
   * that is the entry without which the complaint changes. A complaint about something else is left
   * for whoever uses the settings.
   */
  public static void verify(List<Entry> entries, Consumer<List<Entry>> check) {
    Optional<String> complaint = complaint(entries, check);
    if (complaint.isEmpty()) {
      return;
    }
    String why = complaint.get();
    List<Entry> likeliestFirst = new ArrayList<>(entries);
    likeliestFirst.sort(
        Comparator.<Entry, Boolean>comparing(entry -> !why.contains(entry.value))
            .thenComparing(entry -> !why.contains(entry.name)));
    for (Entry suspect : likeliestFirst) {
      List<Entry> others = new ArrayList<>(entries);
      others.removeIf(
          entry -> entry.name.equals(suspect.name) && entry.value.equals(suspect.value));
      if (!complaint(others, check).equals(complaint)) {
        throw suspect.refusal(why);
      }
    }
  }

  private static Optional<String> complaint(List<Entry> entries, Consumer<List<Entry>> check) {
    try {
      check.accept(entries);
      return Optional.empty();
    } catch (BadInputException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
