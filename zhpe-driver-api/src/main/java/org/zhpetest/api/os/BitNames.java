package org.zhpetest.api.os;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apiguardian.api.API;

/** The names of the bits in a field, for messages. */
@API(status = API.Status.INTERNAL)
public final class BitNames {
  public static final BitNames NONE = new BitNames(List.of());

  private record Name(long mask, long value, String text) {}

  private final List<Name> names;

  private BitNames(List<Name> names) {
    this.names = names;
  }

  /** Names bit 0, bit 1 and so on. */
  public static BitNames inOrder(String... names) {
    BitNames all = NONE;
    for (int bit = 0; bit < names.length; bit++) {
      all = all.with(1L << bit, names[bit]);
    }
    return all;
  }

  public BitNames with(long bits, String name) {
    return with(bits, bits, name);
  }

  /** Names one value of the bits in {@code mask}. */
  public BitNames with(long mask, long value, String name) {
    List<Name> more = new ArrayList<>(names);
    more.add(new Name(mask, value, name));
    return new BitNames(more);
  }

  /**
   * The number and then its bits, as in {@code 0x103(GET|PUT|0x100)}. It has no space or comma, so
   * a failure's title drops it with the rest of its field.
   */
  public String describe(long number) {
    String digits = number >= 0 && number < 10 ? "" + number : "0x" + Long.toHexString(number);
    if (names.isEmpty()) {
      return digits;
    }
    StringJoiner text = new StringJoiner("|", "(", ")");
    long unnamed = number;
    for (Name name : names) {
      if ((number & name.mask) == name.value) {
        text.add(name.text);
        unnamed &= ~name.mask;
      }
    }
    if (unnamed == number) {
      return digits;
    } else if (unnamed != 0) {
      text.add("0x" + Long.toHexString(unnamed));
    }
    return digits + text;
  }
}
