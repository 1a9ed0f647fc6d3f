package org.zhpetest.api.internal.target;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that a user most likely meant. */
public final class Nearest {
  private static final int LONGEST = 200;

  private Nearest() {}

  /** {@code " (did you mean 'NAME'?)"}, or nothing if no name is near. */
  public static String hint(String given, Collection<String> known) {
    return of(given, known).map(name -> " (did you mean '" + name + "'?)").orElse("");
  }

  private static Optional<String> of(String given, Collection<String> known) {
    if (given.isEmpty() || given.length() > LONGEST) {
      return Optional.empty();
    }
    String typed = given.toLowerCase(Locale.ROOT);
    int allowed = Math.max(typed.length() > 2 ? 2 : 1, typed.length() / 3);
    String nearest = null;
    for (String name : known) {
      int distance = new LevenshteinDistance(allowed).apply(typed, name.toLowerCase(Locale.ROOT));
      if (distance == 0) {
        return Optional.of(name);
      } else if (distance > 0) {
        nearest = name;
        allowed = distance - 1;
      }
    }
    // Else it may be a name cut short, or a test without its suite.
    return Optional.ofNullable(nearest)
        .or(
            () ->
                known.stream()
                    .filter(name -> typed.length() > 2 && name.contains(typed))
                    .min(Comparator.comparingInt(String::length)));
  }
}
