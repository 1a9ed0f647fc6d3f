package org.zhpetest.suites.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.zhpetest.api.os.Memory;

/** The fields of a queue's control page that the driver sets up, from zhpe_driver.h. */
public enum Register {
  XDM_COMMAND_SIZE(0x10, 0, 16),
  XDM_COMPLETION_SIZE(0x10, 32, 16),
  XDM_PASID(0x18, 0, 20),
  XDM_TRAFFIC_CLASS(0x18, 20, 4),
  XDM_PRIORITY(0x18, 24, 1),
  XDM_VIRTUAL(0x18, 30, 1),
  XDM_FABRIC_PASID(0x18, 32, 20),
  XDM_MASTER_STOP(0x20, 0, 1),
  XDM_IN_FLIGHT(0x28, 0, 11),
  XDM_ACTIVE(0x28, 15, 1),
  XDM_ERROR(0x28, 31, 1),
  XDM_STOP(0x40, 0, 1),
  XDM_COMMAND_TAIL(0x80, 0, 16),
  XDM_COMMAND_HEAD(0xc0, 0, 16),
  XDM_COMPLETION_TAIL(0x100, 0, 16),
  XDM_TOGGLE(0x100, 31, 1),
  RDM_SIZE(0x08, 0, 20),
  RDM_PASID(0x08, 32, 20),
  RDM_INTERRUPT_ENABLE(0x08, 62, 1),
  RDM_MASTER_STOP(0x10, 0, 1),
  RDM_ACTIVE(0x18, 0, 1),
  RDM_STOP(0x40, 0, 1),
  RDM_TAIL(0x80, 0, 20),
  RDM_TOGGLE(0x80, 31, 1),
  RDM_HEAD(0xc0, 0, 20);

  private final int offset;
  private final int firstBit;
  private final int width;

  Register(int offset, int firstBit, int width) {
    this.offset = offset;
    this.firstBit = firstBit;
    this.width = width;
  }

  /** The byte offset of the 64-bit word that holds this field. */
  public int offset() {
    return offset;
  }

  public void assertHolds(Memory registers, long expected) {
    assertThat(read(registers)).as("register %s", this).isEqualTo(expected);
  }

  public long read(Memory registers) {
    return in(registers.getLongVolatile(offset));
  }

  /** Its value in the word at its offset. */
  public long in(long word) {
    return (word >>> firstBit) & ((1L << width) - 1);
  }
}
