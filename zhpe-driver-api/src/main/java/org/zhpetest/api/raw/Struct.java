package org.zhpetest.api.raw;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apiguardian.api.API;

/** The layout of a C struct, worked out from its members by the x86-64 rules of alignment. */
@API(status = API.Status.INTERNAL)
public final class Struct {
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
  }

  Struct() {}

  Struct u8(String... names) {
    return add(1, 1, names);
  }

  Struct u16(String... names) {
    return add(2, 2, names);
  }

  Struct u32(String... names) {
    return add(4, 4, names);
  }

  Struct u64(String... names) {
    return add(8, 8, names);
  }

  Struct uuid(String... names) {
    return add(16, 1, names);
  }

  Struct nested(String name, Struct inner) {
    int start = reserve(inner.size(), inner.alignment);
    inner.members.forEach(
        (innerName, member) ->
            members.put(name + "." + innerName, new Member(start + member.offset, member.size)));
    return this;
  }

  private Struct add(int size, int align, String... names) {
    for (String name : names) {
      members.put(name, new Member(reserve(size, align), size));
    }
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
}
