package org.zhpetest.api.raw;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Takes a record apart into its numbers and UUIDs, in their order, and builds one from them. */
final class Records {
  private record Shape(List<RecordComponent> components, Constructor<?> constructor) {}

  /** The JVM does not cache a record's components, and each request needs them. */
  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          List<RecordComponent> components = List.of(type.getRecordComponents());
          Class<?>[] types =
              components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new);
          try {
            return new Shape(components, type.getConstructor(types));
          } catch (NoSuchMethodException e) {
            throw new LinkageError(type.toString(), e);
          }
        }
      };

  private Records() {}

  static boolean isNested(Class<?> type) {
    return type.isRecord() && type != Uuid.class;
  }

  static List<Object> values(Object record) {
    List<Object> values = new ArrayList<>();
    for (RecordComponent component : SHAPES.get(record.getClass()).components) {
      try {
        Object value = requireNonNull(component.getAccessor().invoke(record), component.getName());
        values.addAll(isNested(component.getType()) ? values(value) : List.of(value));
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(component.toString(), e);
      }
    }
    return values;
  }

  static Object build(Class<?> type, Iterator<Object> values) {
    Shape shape = SHAPES.get(type);
    List<Object> arguments = new ArrayList<>();
    for (Class<?> part : shape.constructor.getParameterTypes()) {
      arguments.add(isNested(part) ? build(part, values) : values.next());
    }
    try {
      return shape.constructor.newInstance(arguments.toArray());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(type.toString(), e);
    }
  }
}
