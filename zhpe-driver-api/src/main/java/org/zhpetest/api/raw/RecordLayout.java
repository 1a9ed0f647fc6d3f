package org.zhpetest.api.raw;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A record's components, by the dotted names that they have in a {@link Struct}. */
final class RecordLayout {
  private static final ClassValue<RecordLayout> BY_TYPE =
      new ClassValue<>() {
        @Override
        protected RecordLayout computeValue(Class<?> type) {
          return new RecordLayout(type, "");
        }
      };

  private record Part(String name, Class<?> type, Method accessor, @Nullable RecordLayout nested) {}

  private final Part[] parts;
  private final Constructor<?> constructor;

  private RecordLayout(Class<?> type, String prefix) {
    parts =
        Arrays.stream(type.getRecordComponents())
            .map(component -> part(component, prefix))
            .toArray(Part[]::new);
    try {
      constructor =
          type.getConstructor(Arrays.stream(parts).map(Part::type).toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new LinkageError(type.toString(), e);
    }
  }

  private static Part part(RecordComponent component, String prefix) {
    String name = prefix + component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    Class<?> type = component.getType();
    boolean plain = type.isPrimitive() || type == Uuid.class;
    return new Part(
        name, type, component.getAccessor(), plain ? null : new RecordLayout(type, name + "."));
  }

  static RecordLayout of(Class<?> type) {
    return BY_TYPE.get(type);
  }

  static <T> T read(Class<T> type, Struct struct, byte[] bytes) {
    return type.cast(of(type).read(struct, bytes));
  }

  void write(Object message, Struct struct, byte[] bytes) {
    forEachField(
        message,
        (name, value) -> {
          if (value instanceof Uuid uuid) {
            struct.member(name).putUuid(bytes, uuid);
          } else {
            struct.member(name).put(bytes, ((Number) value).longValue());
          }
        });
  }

  /** Each value is a number or a {@link Uuid}. */
  void forEachField(Object message, BiConsumer<String, Object> action) {
    for (Part part : parts) {
      Object value;
      try {
        value = requireNonNull(part.accessor.invoke(message), part.name);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(part.name, e);
      }
      if (part.nested == null) {
        action.accept(part.name, value);
      } else {
        part.nested.forEachField(value, action);
      }
    }
  }

  private Object read(Struct struct, byte[] bytes) {
    Object[] values = new Object[parts.length];
    for (int i = 0; i < parts.length; i++) {
      values[i] = readPart(parts[i], struct, bytes);
    }
    try {
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(constructor.toString(), e);
    }
  }

  private static Object readPart(Part part, Struct struct, byte[] bytes) {
    if (part.nested != null) {
      return part.nested.read(struct, bytes);
    }
    Struct.Member member = struct.member(part.name);
    if (part.type == Uuid.class) {
      return member.getUuid(bytes);
    }
    if (part.type == int.class) {
      return (int) member.get(bytes);
    }
    return member.get(bytes);
  }
}
