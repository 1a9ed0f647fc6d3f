package org.zhpetest.api.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that are long enough to go through memmove. */
class BlockTest {
  private static final int LONG = Block.LONG_COPY_BYTES;
  private static final int BYTES = 3 * LONG;

  private final Block block = Block.hidden(BYTES);
  private final byte[] expected = noise(1, BYTES);

  @BeforeEach
  void fill() {
    block.write(0, ByteBuffer.wrap(expected));
  }

  @AfterEach
  void close() {
    block.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1, 4099})
  void aWriteChangesOnlyTheAddressedBytes(int extra) {
    int length = LONG + extra;
    byte[] source = noise(2, length + 20);
    ByteBuffer from = direct(source).position(7).limit(7 + length);

    block.write(13, from);

    System.arraycopy(source, 7, expected, 13, length);
    assertAsExpected();
    assertThat(from.remaining()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {-4097, -1, 0, 1, 4097})
  void theSourceMayOverlapTheDestination(int shift) {
    block.write(5000 + shift, block.slice(5000, LONG + 3));

    System.arraycopy(expected, 5000, expected, 5000 + shift, LONG + 3);
    assertAsExpected();
  }

  @Test
  void aWriteMayReachTheEndButNotPassIt() {
    byte[] source = noise(2, LONG);

    for (long offset : new long[] {-1, BYTES - LONG + 1, Long.MAX_VALUE}) {
      assertThatThrownBy(() -> block.write(offset, direct(source)))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
    assertAsExpected();

    block.write(BYTES - LONG, direct(source));
    System.arraycopy(source, 0, expected, BYTES - LONG, LONG);
    assertAsExpected();
  }

  @Test
  void aWriteMayCrossFromOneViewToTheNext() {
    byte[] source = noise(2, 2 * LONG + 3);
    long start = (1L << 30) - LONG - 1;
    ByteBuffer found = ByteBuffer.allocate(source.length);

    try (Block large = Block.hidden((1L << 30) + BYTES)) {
      large.write(start, direct(source));
      large.read(start, found);
    }

    assertThat(Arrays.mismatch(found.array(), source)).as("the first wrong byte").isEqualTo(-1);
  }

  private void assertAsExpected() {
    ByteBuffer found = ByteBuffer.allocate(BYTES);
    block.read(0, found);
    assertThat(Arrays.mismatch(found.array(), expected)).as("the first wrong byte").isEqualTo(-1);
  }

  private static ByteBuffer direct(byte[] bytes) {
    return ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
  }

  private static byte[] noise(long seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
