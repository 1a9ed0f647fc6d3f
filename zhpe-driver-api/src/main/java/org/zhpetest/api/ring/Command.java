package org.zhpetest.api.ring;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.layout.Words;

/**
 * One 64-byte command. Each method named after an operation overwrites the whole command, so one
 * object can be used again and again without allocation. Submitting copies it.
 */
public final class Command {
  public static final int MAX_IMMEDIATE_BYTES = 32;
  public static final int PAYLOAD_BYTES = 52;

  private static final int OPERAND_WORD = Hw.Cmd.DATA_OFFSET / Long.BYTES;

  final long[] words = new long[Hw.ENTRY_WORDS];

  /** A NOP, until it is made into something else. */
  public Command() {}

  static Command of(long[] entry) {
    Command command = new Command();
    System.arraycopy(entry, 0, command.words, 0, Hw.ENTRY_WORDS);
    return command;
  }

  public Command nop() {
    return start(Operation.NOP);
  }

  /** A fenced SYNC, after which the data of earlier GETs may be read. */
  public Command sync() {
    return start(Operation.SYNC).fenced();
  }

  public Command put(long localAddress, long remoteAddress, long length) {
    return transfer(Operation.PUT, localAddress, remoteAddress, length);
  }

  public Command get(long remoteAddress, long localAddress, long length) {
    return transfer(Operation.GET, remoteAddress, localAddress, length);
  }

  public Command putImmediate(long remoteAddress, byte[] data) {
    immediate(Operation.PUT_IMM, remoteAddress, data.length);
    Words.fill(words, Hw.Cmd.DATA_OFFSET, data);
    return this;
  }

  public Command getImmediate(long remoteAddress, int length) {
    return immediate(Operation.GET_IMM, remoteAddress, length);
  }

  /** An atomic of one operand, cut to the width. It returns nothing unless {@link #fetching}. */
  public Command atomic(Operation operation, Width width, long remoteAddress, long operand) {
    if (!operation.isAtomic() || operation == Operation.CAS) {
      throw new IllegalArgumentException(operation + " is not an atomic of one operand");
    }
    return operands(operation, width, remoteAddress, operand, 0);
  }

  public Command compareAndSwap(Width width, long remoteAddress, long expected, long replacement) {
    return operands(Operation.CAS, width, remoteAddress, expected, replacement);
  }

  /** Sends up to 52 bytes, zero-padded, to the receive queue {@code context} of {@code gcid}. */
  public Command enqueue(int gcid, int context, byte[] payload) {
    checkRange("payload length", payload.length, 0, PAYLOAD_BYTES);
    checkRange("GCID", gcid, 0, Hw.Cmd.DGCID.max());
    checkRange("context", context, 0, Hw.Cmd.CONTEXT.max());
    start(Operation.ENQA);
    Hw.Cmd.DGCID.set(words, gcid);
    Hw.Cmd.CONTEXT.set(words, context);
    Words.fill(words, Hw.Cmd.PAYLOAD_OFFSET, payload);
    return this;
  }

  /** Makes an atomic return the old value. */
  public Command fetching() {
    Operation operation = operation();
    if (operation == null || !operation.isAtomic()) {
      throw new IllegalStateException("only an atomic can return the old value, not " + this);
    }
    words[0] |= Hw.Cmd.ATOMIC_SIZE.with(Hw.Cmd.ATOMIC_RETURN);
    return this;
  }

  /** Holds this command until its queue's earlier ones have completed. Binding only in the ring. */
  public Command fenced() {
    words[0] |= Hw.Cmd.OPCODE.with(Hw.Cmd.FENCE);
    return this;
  }

  /** One of the eight little-endian words. */
  public long word(int index) {
    return words[index];
  }

  /** Overwrites a word unchecked, to make a command that the other methods refuse. */
  public Command word(int index, long value) {
    words[index] = value;
    return this;
  }

  /** What this command does, or null if its opcode is unknown. */
  public @Nullable Operation operation() {
    return Operation.byOpcode((int) Hw.Cmd.OPCODE.get(words) & ~Hw.Cmd.FENCE);
  }

  public Command copy() {
    return of(words);
  }

  private Command start(Operation operation) {
    Words.clear(words);
    Hw.Cmd.OPCODE.set(words, operation.opcode());
    return this;
  }

  private Command transfer(Operation operation, long from, long to, long length) {
    checkRange("length", length, 0, Hw.Cmd.LENGTH.max());
    start(operation);
    Hw.Cmd.LENGTH.set(words, length);
    Hw.Cmd.READ_ADDRESS.set(words, from);
    Hw.Cmd.WRITE_ADDRESS.set(words, to);
    return this;
  }

  private Command immediate(Operation operation, long remoteAddress, int length) {
    checkRange("immediate length", length, 1, MAX_IMMEDIATE_BYTES);
    start(operation);
    Hw.Cmd.LENGTH.set(words, length);
    Hw.Cmd.REMOTE_ADDRESS.set(words, remoteAddress);
    return this;
  }

  private Command operands(
      Operation operation, Width width, long remoteAddress, long first, long second) {
    start(operation);
    Hw.Cmd.ATOMIC_SIZE.set(words, width.code());
    Hw.Cmd.REMOTE_ADDRESS.set(words, remoteAddress);
    if (width == Width.BITS_32) {
      words[OPERAND_WORD] = width.cut(first) | second << Integer.SIZE;
    } else {
      words[OPERAND_WORD] = first;
      words[OPERAND_WORD + 1] = second;
    }
    return this;
  }

  private static void checkRange(String what, long value, long least, long most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(what + " " + value + " is not in " + least + ".." + most);
    }
  }

  /** The command, decoded. */
  @Override
  public String toString() {
    Operation operation = operation();
    if (operation == null) {
      return String.format("unknown opcode %#x", Hw.Cmd.OPCODE.get(words));
    }
    boolean fenced = (Hw.Cmd.OPCODE.get(words) & Hw.Cmd.FENCE) != 0;
    return operation + (fenced ? "|FENCE" : "") + describeFields(operation);
  }

  private String describeFields(Operation operation) {
    long length = Hw.Cmd.LENGTH.get(words);
    long address = Hw.Cmd.REMOTE_ADDRESS.get(words);
    return switch (operation) {
      case NOP, SYNC -> "";
      case PUT, GET ->
          String.format(
              " len=%d rd_addr=%#x wr_addr=%#x",
              length, Hw.Cmd.READ_ADDRESS.get(words), Hw.Cmd.WRITE_ADDRESS.get(words));
      case GET_IMM -> String.format(" len=%d rem_addr=%#x", length, address);
      case PUT_IMM -> {
        String data = hex(Hw.Cmd.DATA_OFFSET, (int) Math.min(length, MAX_IMMEDIATE_BYTES));
        yield String.format(" len=%d rem_addr=%#x data=%s", length, address, data);
      }
      case ENQA ->
          String.format(
                  " dgcid=%#x rspctxid=%#x payload=",
                  Hw.Cmd.DGCID.get(words), Hw.Cmd.CONTEXT.get(words))
              + hex(Hw.Cmd.PAYLOAD_OFFSET, PAYLOAD_BYTES);
      default -> describeAtomic(operation, address);
    };
  }

  private String describeAtomic(Operation operation, long address) {
    long size = Hw.Cmd.ATOMIC_SIZE.get(words);
    long code = size & ~Hw.Cmd.ATOMIC_RETURN;
    boolean narrow = code == Width.BITS_32.code();
    long first = narrow ? Width.BITS_32.cut(words[OPERAND_WORD]) : words[OPERAND_WORD];
    long second = narrow ? words[OPERAND_WORD] >>> Integer.SIZE : words[OPERAND_WORD + 1];
    String width = narrow ? "32-bit" : code == Width.BITS_64.code() ? "64-bit" : "size=" + size;
    String operands =
        operation == Operation.CAS
            ? String.format("compare=%#x swap=%#x", first, second)
            : String.format("operand=%#x", first);
    return String.format(
        " %s%s rem_addr=%#x %s", width, code == size ? "" : " returning", address, operands);
  }

  private String hex(int offset, int length) {
    return HexFormat.of().formatHex(Words.bytes(words, offset, length));
  }
}
