package org.zhpetest.suites.internal;

import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;

/** Commands that no bridge can run. */
public enum BadCommand {
  UNKNOWN_OPCODE(0x7f, 8),
  IMMEDIATE_OF_33_BYTES(Operation.PUT_IMM.opcode(), 33),
  ATOMIC_OF_NO_KNOWN_SIZE(Operation.SWAP.opcode(), 0x0e);

  private final long firstWord;

  BadCommand(long opcode, long size) {
    firstWord = opcode | size << Integer.SIZE;
  }

  public Command at(long remoteAddress) {
    return new Command().getImmediate(remoteAddress, 8).word(0, firstWord);
  }
}
