package org.zhpetest.suites.model;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A step as a verb and named fields, which follow from its record. */
record StepText(String verb, Map<String, String> fields) {
  private static final Map<String, Class<?>> VERBS = new TreeMap<>();

  static {
    for (Class<?> type : Step.class.getPermittedSubclasses()) {
      VERBS.put(hyphenate(type.getSimpleName()), type);
    }
  }

  static Set<String> verbs() {
    return VERBS.keySet();
  }

  static StepText of(Step step) {
    Map<String, String> fields = new LinkedHashMap<>();
    flatten(step, fields);
    return new StepText(hyphenate(step.getClass().getSimpleName()), fields);
  }

  /** Throws {@link IllegalArgumentException} for anything but a step. */
  static Step parse(String line) {
    String[] words = line.strip().split("\\s+", -1);
    Map<String, String> fields = new LinkedHashMap<>();
    for (String word : Arrays.asList(words).subList(1, words.length)) {
      String[] pair = word.split("=", 2);
      if (pair.length < 2 || fields.put(pair[0], pair[1]) != null) {
        throw new IllegalArgumentException("'" + word + "' is not a new NAME=VALUE");
      }
    }
    return new StepText(words[0], fields).toStep();
  }

  StepText with(String name, String value) {
    Map<String, String> changed = new LinkedHashMap<>(fields);
    changed.replace(name, value);
    return new StepText(verb, changed);
  }

  Step toStep() {
    Class<?> type = VERBS.get(verb);
    if (type == null) {
      throw new IllegalArgumentException("unknown step '" + verb + "'; the steps are " + verbs());
    }
    Map<String, String> unused = new LinkedHashMap<>(fields);
    Step step = (Step) build(type, unused);
    if (!unused.isEmpty()) {
      throw new IllegalArgumentException(verb + " has no " + String.join(" or ", unused.keySet()));
    }
    return step;
  }

  private Object build(Class<?> type, Map<String, String> unused) {
    List<Object> values = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      Class<?> kind = component.getType();
      String name = hyphenate(component.getName());
      values.add(kind.isRecord() ? build(kind, unused) : value(kind, name, unused.remove(name)));
    }
    try {
      return type.getDeclaredConstructors()[0].newInstance(values.toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private Object value(Class<?> kind, String name, @Nullable String text) {
    if (text == null) {
      throw new IllegalArgumentException(verb + " lacks " + name);
    } else if (kind == long.class) {
      return number(name, text);
    } else if (kind == int.class) {
      long magnitude = number(name, text.replaceFirst("^-", ""));
      if (Long.compareUnsigned(magnitude, 99_999_999) > 0) {
        throw new IllegalArgumentException(
            name + " must be a number of up to 8 digits, not '" + text + "'");
      }
      return (int) (text.startsWith("-") ? -magnitude : magnitude);
    }
    List<?> choices =
        kind == boolean.class ? List.of(false, true) : List.of(kind.getEnumConstants());
    for (Object choice : choices) {
      if (print(choice).equals(text)) {
        return choice;
      }
    }
    throw new IllegalArgumentException(
        name
            + " must be one of "
            + choices.stream().map(StepText::print).toList()
            + ", not '"
            + text
            + "'");
  }

  /** Unsigned, in decimal or as 0x1f. */
  static long number(String name, String text) {
    try {
      return text.startsWith("0x")
          ? Long.parseUnsignedLong(text.substring(2), 16)
          : Long.parseUnsignedLong(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(name + " must be a number, not '" + text + "'", e);
    }
  }

  private static void flatten(Object record, Map<String, String> fields) {
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      try {
        Object value = component.getAccessor().invoke(record);
        if (value instanceof Record) {
          flatten(value, fields);
        } else {
          fields.put(hyphenate(component.getName()), print(value));
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static String print(Object value) {
    return value instanceof Long bits
        ? "0x" + Long.toHexString(bits)
        : value.toString().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static String hyphenate(String camelCase) {
    return camelCase.replaceAll("(?<=.)(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    StringBuilder line = new StringBuilder(verb);
    fields.forEach((name, value) -> line.append(' ').append(name).append('=').append(value));
    return line.toString();
  }
}
