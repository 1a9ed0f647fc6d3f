package org.zhpetest.api.ring;

import org.jspecify.annotations.Nullable;

/** What a command does. */
public enum Operation {
  NOP(0x00),
  ENQA(0x01),
  PUT(0x02),
  GET(0x03),
  PUT_IMM(0x04),
  GET_IMM(0x05),
  SYNC(0x1f),
  SWAP(0x20),
  ADD(0x22),
  AND(0x24),
  OR(0x25),
  XOR(0x26),
  SMIN(0x28),
  SMAX(0x29),
  UMIN(0x2a),
  UMAX(0x2b),
  CAS(0x2c);

  private static final @Nullable Operation[] BY_OPCODE = new Operation[0x100];

  static {
    for (Operation operation : values()) {
      BY_OPCODE[operation.opcode] = operation;
    }
  }

  private final int opcode;

  Operation(int opcode) {
    this.opcode = opcode;
  }

  public int opcode() {
    return opcode;
  }

  public boolean isAtomic() {
    return opcode >= SWAP.opcode;
  }

  /** The operation with this opcode, given without the fence bit; or null. */
  public static @Nullable Operation byOpcode(int opcode) {
    return opcode >= 0 && opcode < BY_OPCODE.length ? BY_OPCODE[opcode] : null;
  }
}
