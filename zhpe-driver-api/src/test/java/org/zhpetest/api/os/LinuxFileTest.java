package org.zhpetest.api.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JNR path that a lab depends on, against files that every Linux has. */
class LinuxFileTest {
  @Test
  void writePollAndReadGoThroughTheKernel() {
    int[] pipe = Libc.pipe();
    try (LinuxFile file =
        new LinuxFile(Path.of("/proc/self/fd/" + pipe[0]), Libc.O_RDWR | Libc.O_NONBLOCK)) {
      byte[] into = new byte[8];
      assertThat(file.poll(DeviceFile.POLLIN, Duration.ofMillis(1))).isZero();
      assertThatThrownBy(() -> file.read(into)).hasMessageEndingWith("EAGAIN");

      assertThat(file.write(new byte[] {1, 2, 3})).isEqualTo(3);

      assertThat(file.poll(DeviceFile.POLLIN | DeviceFile.POLLOUT, Duration.ZERO))
          .isEqualTo(DeviceFile.POLLIN | DeviceFile.POLLOUT);
      assertThat(file.read(into)).isEqualTo(3);
      assertThat(into).startsWith(1, 2, 3, 0);
    } finally {
      Libc.close(pipe[0]);
      Libc.close(pipe[1]);
    }
  }

  /** JNR-FFI passes a wrong offset to mmap unless it is declared with care. */
  @Test
  void mmapPassesItsOffsetAndOutlivesTheDescriptor(@TempDir Path folder) throws IOException {
    long offset = (1L << 32) + 3 * 4096;
    Path path = folder.resolve("sparse");
    try (FileChannel channel =
        FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      channel.write(ByteBuffer.wrap(new byte[] {77}), offset);
    }
    LinuxFile file = new LinuxFile(path, Libc.O_RDWR);

    try (Memory mapping = file.mmap(offset, 1)) {
      file.close();

      assertThat(mapping.getByte(0)).isEqualTo((byte) 77);
    }
  }

  @Test
  void everyCallOnAClosedFileIsEbadf() {
    LinuxFile file = new LinuxFile(Path.of("/dev/zero"), Libc.O_RDWR);
    file.close();
    file.close();

    assertThat(
            List.<Runnable>of(
                () -> file.write(new byte[1]),
                () -> file.read(new byte[1]),
                () -> file.mmap(0, 4096),
                () -> file.poll(DeviceFile.POLLIN, Duration.ZERO)))
        .allSatisfy(call -> assertThatThrownBy(call::run).hasMessageEndingWith("EBADF"));
  }

  @Test
  void aMissingPollDeviceIsNamed(@TempDir Path folder) {
    assertThatThrownBy(() -> Host.linux(folder.resolve("zhpe")).openPoll(33))
        .hasMessage("open " + folder + "/zhpe_poll_33 failed with ENOENT");
  }
}
