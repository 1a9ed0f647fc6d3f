package org.zhpetest.api.raw;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apiguardian.api.API;

/**
 * The C struct of a record, laid out by the x86-64 rules of alignment. Each component is a member,
 * in the same order: {@code rspZaddr} is {@code rsp_zaddr}, and a record is a nested struct.
 */
@API(status = API.Status.INTERNAL)
public final class MessageLayout {
  /** The members that are narrower in C than the {@code int} of their records. */
  private static final Set<String> U8 =
      Set.of("version", "opcode", "traffic_class", "priority", "slice_mask", "slice", "queue");

  private static final Set<String> U16 = Set.of("index", "clump");

  private record Header(int version, int opcode, int index, int status) {}

  /** The JVM does not cache a record's components, and each request needs them. */
  private static final ClassValue<MessageLayout> LAYOUTS =
      new ClassValue<>() {
        @Override
        protected MessageLayout computeValue(Class<?> type) {
          return new MessageLayout(type);
        }
      };

  static final MessageLayout HEADER = of(Header.class);

  private final List<RecordComponent> components;
  private final Constructor<?> constructor;
  private final Map<String, Member> members = new LinkedHashMap<>();
  private int end;
  private int alignment = 1;

  /** An unsigned little-endian number of up to 8 bytes, or a UUID of 16. */
  public record Member(int offset, int size) {
    public boolean isUuid() {
      return size > Long.BYTES;
    }

    public long get(byte[] bytes) {
      long value = 0;
      for (int i = size - 1; i >= 0; i--) {
        value = value << Byte.SIZE | (bytes[offset + i] & 0xff);
      }
      return value;
    }

    public void put(byte[] bytes, long value) {
      for (int i = 0; i < size; i++) {
        bytes[offset + i] = (byte) (value >>> (i * Byte.SIZE));
      }
    }

    public Uuid getUuid(byte[] bytes) {
      ByteBuffer bigEndian = ByteBuffer.wrap(bytes, offset, size);
      return new Uuid(bigEndian.getLong(), bigEndian.getLong());
    }

    public void putUuid(byte[] bytes, Uuid uuid) {
      ByteBuffer.wrap(bytes, offset, size).putLong(uuid.high()).putLong(uuid.low());
    }

    /** The value as a record holds it: a {@link Uuid}, a Long or an Integer. */
    private Object getValue(byte[] bytes) {
      if (isUuid()) {
        return getUuid(bytes);
      }
      return size == Long.BYTES ? (Object) get(bytes) : (int) get(bytes);
    }

    private void putValue(byte[] bytes, Object value) {
      if (value instanceof Uuid uuid) {
        putUuid(bytes, uuid);
      } else {
        put(bytes, ((Number) value).longValue());
      }
    }
  }

  private MessageLayout(Class<?> type) {
    components = List.of(type.getRecordComponents());
    Class<?>[] types = components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new);
    constructor = reflect(() -> type.getDeclaredConstructor(types));
    if (Request.class.isAssignableFrom(type) || Response.class.isAssignableFrom(type)) {
      addNested("hdr", HEADER);
    }
    components.forEach(this::add);
  }

  /** The struct of a request or response has the header before the record's components. */
  static MessageLayout of(Class<?> type) {
    return LAYOUTS.get(type);
  }

  private static boolean isNested(Class<?> type) {
    return type.isRecord() && type != Uuid.class;
  }

  private void add(RecordComponent component) {
    String name = component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    Class<?> part = component.getType();
    if (isNested(part)) {
      addNested(name, of(part));
    } else if (part == Uuid.class) {
      members.put(name, new Member(reserve(16, 1), 16));
    } else {
      int size = U8.contains(name) ? 1 : U16.contains(name) ? 2 : part == int.class ? 4 : 8;
      members.put(name, new Member(reserve(size, size), size));
    }
  }

  private void addNested(String name, MessageLayout inner) {
    int start = reserve(inner.size(), inner.alignment);
    inner.members.forEach(
        (innerName, member) ->
            members.put(name + "." + innerName, new Member(start + member.offset, member.size)));
  }

  private int reserve(int size, int align) {
    int start = (end + align - 1) & -align;
    end = start + size;
    alignment = Math.max(alignment, align);
    return start;
  }

  public int size() {
    return (end + alignment - 1) & -alignment;
  }

  /** The members in order; those of nested structs have dotted names. */
  public Map<String, Member> members() {
    return Collections.unmodifiableMap(members);
  }

  public Member member(String name) {
    return requireNonNull(members.get(name), name);
  }

  /** Gives each member after the header with its value in a message: a number or a UUID. */
  public static void forEachValue(Object message, BiConsumer<String, Object> action) {
    Iterator<Object> values = valuesOf(message).iterator();
    of(message.getClass()).body().forEach(name -> action.accept(name, values.next()));
  }

  private static List<Object> valuesOf(Object record) {
    List<Object> values = new ArrayList<>();
    for (RecordComponent part : of(record.getClass()).components) {
      Object value =
          reflect(() -> requireNonNull(part.getAccessor().invoke(record), part.getName()));
      values.addAll(isNested(part.getType()) ? valuesOf(value) : List.of(value));
    }
    return values;
  }

  void write(Object message, byte[] bytes) {
    forEachValue(message, (name, value) -> member(name).putValue(bytes, value));
  }

  Object read(byte[] bytes) {
    return build(body().map(name -> member(name).getValue(bytes)).iterator());
  }

  private Object build(Iterator<Object> values) {
    List<Object> arguments = new ArrayList<>();
    for (Class<?> part : constructor.getParameterTypes()) {
      arguments.add(isNested(part) ? of(part).build(values) : values.next());
    }
    return reflect(() -> constructor.newInstance(arguments.toArray()));
  }

  private Stream<String> body() {
    return members.keySet().stream().skip(HEADER.members.size());
  }

  private interface Reflection<T> {
    T call() throws ReflectiveOperationException;
  }

  private static <T> T reflect(Reflection<T> reflection) {
    try {
      return reflection.call();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }
}
