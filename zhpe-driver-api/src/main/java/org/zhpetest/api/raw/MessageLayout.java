package org.zhpetest.api.raw;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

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

  private final Part[] parts;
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

    private Member movedBy(int bytes) {
      return bytes == 0 ? this : new Member(offset + bytes, size);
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

  /** One of the record's components, which is a struct of its own if it is {@code nested}. */
  private record Part(String name, Field field, Member member, @Nullable MessageLayout nested) {
    Object valueIn(Object record) {
      try {
        return requireNonNull(field.get(record), field.getName());
      } catch (IllegalAccessException e) {
        throw new LinkageError(e.toString(), e);
      }
    }
  }

  private MessageLayout(Class<?> type) {
    if (Request.class.isAssignableFrom(type) || Response.class.isAssignableFrom(type)) {
      addNested("hdr", HEADER);
    }
    RecordComponent[] components = type.getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    parts = new Part[components.length];
    try {
      for (int i = 0; i < parts.length; i++) {
        types[i] = components[i].getType();
        parts[i] = add(type.getDeclaredField(components[i].getName()));
      }
      constructor = type.getDeclaredConstructor(types);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
    // Or each use would walk the stack to find its caller.
    constructor.setAccessible(true);
  }

  /** The struct of a request or response has the header before the record's components. */
  static MessageLayout of(Class<?> type) {
    return LAYOUTS.get(type);
  }

  private Part add(Field field) {
    field.setAccessible(true);
    String name = field.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    Class<?> type = field.getType();
    if (type.isRecord() && type != Uuid.class) {
      return new Part(name, field, addNested(name, of(type)), of(type));
    }
    int size = U8.contains(name) ? 1 : U16.contains(name) ? 2 : type == int.class ? 4 : 8;
    Member member =
        type == Uuid.class ? new Member(reserve(16, 1), 16) : new Member(reserve(size, size), size);
    members.put(name, member);
    return new Part(name, field, member, null);
  }

  private Member addNested(String name, MessageLayout inner) {
    int start = reserve(inner.size(), inner.alignment);
    inner.members.forEach(
        (innerName, member) -> members.put(name + "." + innerName, member.movedBy(start)));
    return new Member(start, inner.size());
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
    of(message.getClass()).forEachValue(message, "", action);
  }

  private void forEachValue(Object record, String prefix, BiConsumer<String, Object> action) {
    for (Part part : parts) {
      if (part.nested == null) {
        action.accept(prefix.concat(part.name), part.valueIn(record));
      } else {
        part.nested.forEachValue(part.valueIn(record), prefix + part.name + ".", action);
      }
    }
  }

  void write(Object message, byte[] bytes) {
    write(message, bytes, 0);
  }

  private void write(Object record, byte[] bytes, int start) {
    for (Part part : parts) {
      Member member = part.member.movedBy(start);
      if (part.nested == null) {
        member.putValue(bytes, part.valueIn(record));
      } else {
        part.nested.write(part.valueIn(record), bytes, member.offset);
      }
    }
  }

  Object read(byte[] bytes) {
    return read(bytes, 0);
  }

  private Object read(byte[] bytes, int start) {
    Object[] values = new Object[parts.length];
    for (int i = 0; i < parts.length; i++) {
      Member member = parts[i].member.movedBy(start);
      MessageLayout nested = parts[i].nested;
      values[i] = nested == null ? member.getValue(bytes) : nested.read(bytes, member.offset);
    }
    try {
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }
}
