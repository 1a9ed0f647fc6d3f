package org.zhpetest.api.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The simulator shares this library's constants, so they are held here to the numbers in
 * zhpe_uapi.h.
 */
class CommandTest {
  @ParameterizedTest
  @CsvSource({
    "NOP,0",
    "ENQA,1",
    "PUT,2",
    "GET,3",
    "PUT_IMM,4",
    "GET_IMM,5",
    "SYNC,0x1f",
    "SWAP,0x20",
    "ADD,0x22",
    "AND,0x24",
    "OR,0x25",
    "XOR,0x26",
    "SMIN,0x28",
    "SMAX,0x29",
    "UMIN,0x2a",
    "UMAX,0x2b",
    "CAS,0x2c"
  })
  void opcodes(Operation operation, int opcode) {
    assertThat(operation.opcode()).isEqualTo(opcode);
  }

  @Test
  void transfersReadAtByte8AndWriteAtByte16() {
    assertThat(new Command().put(0xaa, 0xbb, 1L << 31).fenced().words)
        .containsExactly(0x8000_0000_0000_0102L, 0xaa, 0xbb, 0, 0, 0, 0, 0);
    assertThat(new Command().get(0xbb, 0xaa, 5).words)
        .containsExactly(0x5_0000_0003L, 0xbb, 0xaa, 0, 0, 0, 0, 0);
  }

  @Test
  void theSecondOperandOfACasFollowsTheFirstDirectly() {
    assertThat(new Command().compareAndSwap(Width.BITS_32, 0x40, -1, 2).fetching().words)
        .containsExactly(0x5_0000_002cL, 0x40, 0, 0, 0x2_ffff_ffffL, 0, 0, 0);
    assertThat(new Command().compareAndSwap(Width.BITS_64, 0x40, -1, 2).words)
        .containsExactly(0x6_0000_002cL, 0x40, 0, 0, -1, 2, 0, 0);
  }

  @Test
  void aMessageHasItsAddressBeforeItsPayload() {
    assertThat(
            new Command().enqueue(0xfedcba9, 0x123456, new byte[] {1, 2, 3, 4, (byte) 0x85}).words)
        .containsExactly(0xfedc_ba90_0000_0001L, 0x0403_0201_0012_3456L, 0x85, 0, 0, 0, 0, 0);
  }

  @Test
  void reuseLeavesNothingOfTheLastCommand() {
    Command command = new Command().putImmediate(8, new byte[] {-1, -1}).fenced();

    assertThat(command.sync().words).containsExactly(0x11f, 0, 0, 0, 0, 0, 0, 0);
  }

  @Test
  void whatDoesNotFitIsRefusedAndNotCut() {
    Command command = new Command();

    assertThatThrownBy(() -> command.put(0, 0, 1L << 32)).hasMessageContaining("length 4294967296");
    assertThatThrownBy(() -> command.putImmediate(0, new byte[33]))
        .hasMessageContaining("33 is not in 1..32");
    assertThatThrownBy(() -> command.getImmediate(0, 0)).hasMessageContaining("0 is not in 1..32");
    assertThatThrownBy(() -> command.enqueue(1 << 28, 0, new byte[0])).hasMessageContaining("GCID");
    assertThatThrownBy(() -> command.enqueue(0, 0, new byte[53])).hasMessageContaining("payload");
    assertThatThrownBy(() -> command.atomic(Operation.CAS, Width.BITS_32, 0, 0))
        .hasMessageContaining("CAS");
    assertThatThrownBy(() -> command.nop().fetching()).hasMessageContaining("only an atomic");
  }
}
