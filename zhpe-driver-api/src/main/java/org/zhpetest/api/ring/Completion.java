package org.zhpetest.api.ring;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.layout.Words;

/** A holder for one completion, to be filled by {@link XdmQueue#poll} again and again. */
public final class Completion {
  final long[] words = new long[Hw.ENTRY_WORDS];

  public Completion() {}

  static Completion of(long[] entry) {
    Completion completion = new Completion();
    System.arraycopy(entry, 0, completion.words, 0, Hw.ENTRY_WORDS);
    return completion;
  }

  /** One of {@link Status}. */
  public int status() {
    return (int) Hw.Cmpl.STATUS.get(words);
  }

  /** The index that submitting the command returned. */
  public int index() {
    return (int) Hw.Cmpl.INDEX.get(words);
  }

  /** The old value that an atomic returned, unsigned. */
  public long value(Width width) {
    return width.cut(words[Hw.Cmpl.RESULT_OFFSET / Long.BYTES]);
  }

  /** The bytes that a GET_IMM returned. */
  public byte[] data(int length) {
    Objects.checkFromIndexSize(0, length, Command.MAX_IMMEDIATE_BYTES);
    return Words.bytes(words, Hw.Cmpl.RESULT_OFFSET, length);
  }

  /** The completion, decoded. */
  @Override
  public String toString() {
    byte[] result = data(Command.MAX_IMMEDIATE_BYTES);
    boolean blank = Arrays.equals(result, new byte[result.length]);
    String shown = blank ? "" : " result=" + HexFormat.of().formatHex(result);
    return "status=%s index=%s valid=%s%s"
        .formatted(Status.describe(status()), index(), Hw.Cmpl.VALID.get(words), shown);
  }
}
