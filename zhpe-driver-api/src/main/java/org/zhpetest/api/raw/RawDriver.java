package org.zhpetest.api.raw;

import java.time.Duration;
import java.util.Arrays;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.DistantFile;
import org.zhpetest.api.os.ErrnoException;

/** Sends requests through a device file and returns their exact status. Threads may share one. */
public final class RawDriver {
  /** Responses are queued before write returns, so only a faulty driver makes anyone wait. */
  private static final Duration RESPONSE_TIMEOUT = Duration.ofSeconds(10);

  private static final int ROOM_FOR_ANY_RESPONSE = 256;

  private final DeviceFile file;
  private int lastIndex;

  /** Uses {@code file}, which stays the caller's to close. */
  public RawDriver(DeviceFile file) {
    this.file = file;
  }

  public DeviceFile file() {
    return file;
  }

  /**
   * One write and one read.
   *
   * @throws ErrnoException if the write or the read itself fails
   * @throws ProtocolException if the response is missing, or is not one to this request
   */
  public synchronized <R extends Response> Reply<R> call(Request<R> request) {
    lastIndex = (lastIndex + 1) & 0xffff;
    byte[] bytes = encode(request, lastIndex);
    try {
      int taken = DistantFile.writeRequest(file, bytes, RESPONSE_TIMEOUT, ROOM_FOR_ANY_RESPONSE);
      if (taken != bytes.length) {
        throw new ProtocolException(
            Codec.describe(request) + ": write took " + taken + " of " + bytes.length + " bytes");
      }
      if ((file.poll(DeviceFile.POLLIN, RESPONSE_TIMEOUT) & DeviceFile.POLLIN) == 0) {
        throw new ProtocolException(
            Codec.describe(request) + ": no response in " + RESPONSE_TIMEOUT.toSeconds() + " s");
      }
      byte[] response = new byte[ROOM_FOR_ANY_RESPONSE];
      return decode(request, lastIndex, Arrays.copyOf(response, file.read(response)));
    } catch (ErrnoException e) {
      ErrnoException named = new ErrnoException(Codec.describe(request), e.errno());
      named.initCause(e);
      throw named;
    }
  }

  /**
   * The bytes of a request, for a caller that writes them itself. The response echoes {@code
   * index}.
   */
  public static byte[] encode(Request<?> request, int index) {
    return Codec.encodeRequest(request, index);
  }

  /** Decodes the response to a request, and throws {@link ProtocolException} if it is not that. */
  public static <R extends Response> Reply<R> decode(
      Request<R> request, int index, byte[] response) {
    return Codec.decodeReply(request, index, response);
  }
}
