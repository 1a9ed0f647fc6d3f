package org.zhpetest.api.value;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.internal.target.Nearest;

/**
 * Reads a name from a fixed set, in any letter case and with hyphens and underscores alike. The
 * name of a choice is its {@code toString}.
 */
public final class Choices {
  private Choices() {}

  public static <T> T parse(String what, String text, Collection<T> choices) {
    return find(text, choices).orElseThrow(() -> refusal(what, text, choices));
  }

  /** Empty if the text names none of them. */
  public static <T> Optional<T> find(String text, Collection<T> choices) {
    String wanted = plain(text);
    return choices.stream().filter(each -> plain(String.valueOf(each)).equals(wanted)).findFirst();
  }

  /** Whether the text is that name. */
  public static boolean is(String text, String name) {
    return plain(text).equals(plain(name));
  }

  private static String plain(String name) {
    return name.strip().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static BadInputException refusal(String what, String text, Collection<?> choices) {
    List<String> names = choices.stream().map(each -> plain(String.valueOf(each))).toList();
    return new BadInputException(
        what
            + " must be "
            + (names.size() > 3 ? "one of " + names : String.join(" or ", names))
            + ", not '"
            + text
            + "'"
            + Nearest.hint(text, names));
  }
}
