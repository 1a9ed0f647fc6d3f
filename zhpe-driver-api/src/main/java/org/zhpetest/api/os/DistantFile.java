package org.zhpetest.api.os;

import java.time.Duration;
import org.apiguardian.api.API;

/** A device file for which each call is a round trip, so that it is told what calls are to come. */
@API(status = API.Status.INTERNAL)
public interface DistantFile extends DeviceFile {
  /**
   * A {@link #write}, after which the same thread promises to poll for POLLIN for {@code timeout}
   * if all was taken, and then to read into {@code room} bytes if that found some. The file may
   * make all three calls now, and answer the later two from what they gave.
   */
  int writeRequest(byte[] bytes, Duration timeout, int room);

  /** That, or a plain write where there is no round trip to save. */
  static int writeRequest(DeviceFile file, byte[] bytes, Duration timeout, int room) {
    return file instanceof DistantFile distant
        ? distant.writeRequest(bytes, timeout, room)
        : file.write(bytes);
  }
}
