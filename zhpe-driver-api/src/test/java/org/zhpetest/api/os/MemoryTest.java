package org.zhpetest.api.os;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest {
  private static final long GIB = 1L << 30;

  @Test
  void valuesAreLittleEndianUnlessAskedOtherwise() {
    try (Memory memory = NativeMemory.map(100)) {
      memory.putInt(1, 0x01020304);
      memory.putIntBigEndian(5, 0x01020304);
      memory.putLongBigEndian(9, 0x0102030405060708L);

      assertThat(memory.read(0, 18))
          .containsExactly(0, 4, 3, 2, 1, 1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 7, 8, 0);
      assertThat(memory.getLong(9)).isEqualTo(0x0807060504030201L);
      assertThat(memory.getLongBigEndian(9)).isEqualTo(0x0102030405060708L);
      assertThat(memory.getIntBigEndian(1)).isEqualTo(0x04030201);
    }
  }

  @Property(tries = 200, seed = "1")
  void anAccessWorksExactlyWhenItIsInBounds(
      @ForAll @LongRange(min = -10, max = 110) long near, @ForAll boolean wraps) {
    long offset = wraps ? near + (1L << 32) : near;
    try (Memory memory = NativeMemory.map(100)) {
      Map<Runnable, Integer> widths =
          Map.of(
              () -> memory.putByte(offset, (byte) 1),
              1,
              () -> memory.getInt(offset),
              4,
              () -> memory.putLong(offset, 1),
              8,
              () -> memory.write(offset, new byte[13]),
              13,
              () -> memory.read(offset, 20),
              20,
              () -> memory.commit(offset, 30),
              30);
      widths.forEach(
          (access, width) -> {
            if (offset >= 0 && offset + width <= 100) {
              assertThatCode(access::run).doesNotThrowAnyException();
            } else {
              assertThatThrownBy(access::run).isInstanceOf(IndexOutOfBoundsException.class);
            }
          });
    }
  }

  @Test
  void offsetsGoBeyondFourGib() {
    try (Memory memory = NativeMemory.map(5 * GIB, MapFlag.NORESERVE)) {
      memory.putLong(4 * GIB - 3, 0x0807060504030201L);
      memory.write(2 * GIB - 2, new byte[] {9, 8, 7, 6});

      assertThat(memory.read(4 * GIB - 4, 10)).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 0);
      assertThat(memory.getInt(2 * GIB - 2)).isEqualTo(0x06070809);
      assertThat(memory.getLong(0)).isZero();
    }
  }

  @Test
  void useAfterCloseThrows() {
    for (Memory memory : List.of(NativeMemory.map(4096), NativeMemory.allocate(4096, 64))) {
      memory.close();
      memory.close();

      assertThatThrownBy(() -> memory.getLong(0)).hasMessageEndingWith("is closed");
      assertThatThrownBy(() -> memory.write(0, new byte[1])).hasMessageEndingWith("is closed");
      assertThatThrownBy(() -> memory.invalidate(0, 64)).hasMessageEndingWith("is closed");
    }
  }

  @Test
  void protectionIsEnforcedBeforeTheCpuWould() {
    try (Memory readOnly =
            NativeMemory.map(0, 4096, Protection.READ_ONLY, Set.of(MapFlag.PRIVATE));
        Memory none = NativeMemory.map(0, 4096, Set.of(), Set.of(MapFlag.SHARED))) {
      assertThat(readOnly.getLong(0)).isZero();
      assertThatThrownBy(() -> readOnly.putByte(0, (byte) 1)).hasMessageContaining("protected");
      assertThatThrownBy(() -> none.getByte(0)).hasMessageContaining("protected");
      assertThat(JvmUserSpace.INSTANCE.tryStore(readOnly.address(), 1)).isFalse();
      assertThat(JvmUserSpace.INSTANCE.tryLoad(readOnly.address())).hasValue(0);
      assertThat(JvmUserSpace.INSTANCE.tryLoad(none.address())).isEmpty();
    }
  }

  @Test
  void aFileIsMappedFromItsOffset(@TempDir Path folder) throws IOException {
    byte[] bytes = new byte[3 * 4096];
    bytes[2 * 4096] = 42;
    Path file = Files.write(folder.resolve("file"), bytes);

    try (Memory memory =
        NativeMemory.mapFile(file, 2 * 4096, 4096, Protection.READ_WRITE, Set.of(MapFlag.SHARED))) {
      assertThat(memory.getByte(0)).isEqualTo((byte) 42);
      memory.putByte(1, (byte) 43);
    }

    assertThat(Files.readAllBytes(file)[2 * 4096 + 1]).isEqualTo((byte) 43);
    assertThatThrownBy(
            () ->
                NativeMemory.mapFile(
                    file, 4096, 3 * 4096, Protection.READ_ONLY, Set.of(MapFlag.SHARED)))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  @ParameterizedTest
  @ValueSource(longs = {8, 64, 4096, 1 << 21})
  void heapMemoryIsAlignedAndZeroed(long alignment) {
    for (int reuse = 0; reuse < 3; reuse++) {
      try (Memory memory = NativeMemory.allocate(200, alignment)) {
        assertThat(memory.address() % alignment).isZero();
        assertThat(memory.read(0, 200)).containsOnly(0);
        memory.putLong(64, -1);
      }
    }
  }

  @Test
  void failuresCarryTheirErrno() {
    assertThatThrownBy(() -> NativeMemory.allocate(8, 24))
        .hasMessage("posix_memalign alignment=24 size=8 failed with EINVAL");
    assertThatThrownBy(() -> NativeMemory.map(0)).hasMessageEndingWith("EINVAL");
    assertThatThrownBy(() -> NativeMemory.map(1L << 60)).hasMessageEndingWith("ENOMEM");
    try (Memory taken = NativeMemory.map(4096)) {
      assertThatThrownBy(
              () ->
                  NativeMemory.map(
                      taken.address(),
                      4096,
                      Protection.READ_WRITE,
                      Set.of(MapFlag.PRIVATE, MapFlag.FIXED)))
          .hasMessageEndingWith("EEXIST");
      assertThatThrownBy(() -> taken.advise(1, 100, Advice.DONTNEED))
          .hasMessageEndingWith("EINVAL");
    }
  }

  @Test
  void dontNeedDiscardsOnlyItsPages() {
    try (Memory memory = NativeMemory.map(8192)) {
      memory.putLong(0, 1);
      memory.putLong(4096, 2);

      memory.advise(4096, 4096, Advice.DONTNEED);

      assertThat(List.of(memory.getLong(0), memory.getLong(4096))).containsExactly(1L, 0L);
    }
  }

  @Test
  void populateMakesPagesPresent() throws IOException {
    try (Memory lazy = NativeMemory.map(4096);
        Memory populated = NativeMemory.map(4096, MapFlag.POPULATE)) {
      assertThat(isPresent(lazy)).isFalse();
      assertThat(isPresent(populated)).isTrue();
    }
  }

  private static boolean isPresent(Memory page) throws IOException {
    try (FileChannel pagemap = FileChannel.open(Path.of("/proc/self/pagemap"))) {
      ByteBuffer entry = ByteBuffer.allocate(8).order(LITTLE_ENDIAN);
      pagemap.read(entry, page.address() / 4096 * 8);
      return entry.getLong(0) < 0;
    }
  }

  @Test
  void hugePagesAreRealOrRefused() {
    // Any length is rounded up to a huge page, which munmap insists on.
    try (Memory huge = NativeMemory.map(100, MapFlag.HUGETLB)) {
      assertThat(huge.address() % Memory.HUGE_PAGE_BYTES).isZero();
      assertThat(JvmUserSpace.INSTANCE.tryLoad(huge.address() + Memory.HUGE_PAGE_BYTES - 8))
          .hasValue(0);
    } catch (ErrnoException noPool) {
      assertThat(noPool.errno()).isIn(Errno.ENOMEM, Errno.EINVAL, Errno.ENOSYS);
    }
  }

  @Test
  void cacheOperationsKeepTheDataAndStayInsideTheMapping() {
    try (Memory memory = NativeMemory.map(4096)) {
      memory.putLong(4088, 7);

      memory.flush(4089, 7);
      memory.commit(1, 4095);
      memory.invalidate(0, 4096);
      memory.invalidate(4096, 0);

      assertThat(memory.getLong(4088)).isEqualTo(7);
    }
  }
}
