package org.zhpetest.api.raw;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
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

  static final MessageLayout HEADER = new MessageLayout(Header.class).addComponents();

  private static final ClassValue<MessageLayout> MESSAGES =
      new ClassValue<>() {
        @Override
        protected MessageLayout computeValue(Class<?> type) {
          return new MessageLayout(type).addNested("hdr", HEADER).addComponents();
        }
      };

  private final Class<?> type;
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
    this.type = type;
  }

  /** The struct of a request or response: the header, and then the record's components. */
  static MessageLayout ofMessage(Class<?> type) {
    return MESSAGES.get(type);
  }

  private MessageLayout addComponents() {
    for (RecordComponent component : type.getRecordComponents()) {
      String name = component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
      Class<?> part = component.getType();
      if (Records.isNested(part)) {
        addNested(name, new MessageLayout(part).addComponents());
      } else if (part == Uuid.class) {
        members.put(name, new Member(reserve(16, 1), 16));
      } else {
        int size = U8.contains(name) ? 1 : U16.contains(name) ? 2 : part == int.class ? 4 : 8;
        members.put(name, new Member(reserve(size, size), size));
      }
    }
    return this;
  }

  private MessageLayout addNested(String name, MessageLayout inner) {
    int start = reserve(inner.size(), inner.alignment);
    inner.members.forEach(
        (innerName, member) ->
            members.put(name + "." + innerName, new Member(start + member.offset, member.size)));
    return this;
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
  void forEachValue(Object message, BiConsumer<String, Object> action) {
    Iterator<Object> values = Records.values(message).iterator();
    body().forEach(name -> action.accept(name, values.next()));
  }

  void write(Object message, byte[] bytes) {
    forEachValue(message, (name, value) -> member(name).putValue(bytes, value));
  }

  Object read(byte[] bytes) {
    return Records.build(type, body().map(name -> member(name).getValue(bytes)).iterator());
  }

  private Stream<String> body() {
    return members.keySet().stream().skip(HEADER.members.size());
  }
}
