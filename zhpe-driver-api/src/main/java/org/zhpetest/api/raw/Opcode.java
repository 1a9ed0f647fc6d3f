package org.zhpetest.api.raw;

import java.util.Optional;

/** The driver's requests, by number. */
public enum Opcode {
  INIT(0),
  MR_REG(1),
  MR_FREE(2),
  NOP(3),
  RMR_IMPORT(4),
  RMR_FREE(5),
  UUID_IMPORT(6),
  UUID_FREE(7),
  XQALLOC(8),
  XQFREE(9),
  RQALLOC(10),
  RQFREE(11),
  RQALLOC_SPECIFIC(12),
  FEATURE(13),
  MR_REG_EXT(14);

  private static final Opcode[] ALL = values();

  private final int number;

  Opcode(int number) {
    this.number = number;
  }

  public int number() {
    return number;
  }

  public static Optional<Opcode> byNumber(int number) {
    for (Opcode opcode : ALL) {
      if (opcode.number == number) {
        return Optional.of(opcode);
      }
    }
    return Optional.empty();
  }
}
