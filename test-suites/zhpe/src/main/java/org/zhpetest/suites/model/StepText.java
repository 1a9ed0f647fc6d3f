package org.zhpetest.suites.model;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.input.Choices;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.input.Switches;

/** A step as a verb and named fields, which follow from its record. */
record StepText(String verb, Map<String, String> fields) {
  private static final int LARGEST_INT = 99_999_999;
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
    List<String> words = Numbers.rejoin(List.of(line.strip().split("\\s+", -1)), word -> false);
    Map<String, String> fields = new LinkedHashMap<>();
    for (String word : words.subList(1, words.size())) {
      String[] pair = word.split("=", 2);
      if (pair.length < 2 || fields.put(pair[0], pair[1]) != null) {
        throw new IllegalArgumentException("'" + word + "' is not a new NAME=VALUE");
      }
    }
    return new StepText(Choices.find(words.get(0), verbs()).orElse(words.get(0)), fields).toStep();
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
      return Numbers.bits(name, text);
    } else if (kind == int.class) {
      long number = Numbers.bits(name, text);
      if (number < -LARGEST_INT || number > LARGEST_INT) {
        throw new IllegalArgumentException(
            name + " must be a number of up to 8 digits, not '" + text + "'");
      }
      return (int) number;
    } else if (kind == boolean.class) {
      return Switches.parse(name, text);
    }
    return Choices.parse(name, text, List.of(kind.getEnumConstants()));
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
