package org.zhpetest.api.raw;

import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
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
            Abi.describe(request) + ": write took " + taken + " of " + bytes.length + " bytes");
      }
      if ((file.poll(DeviceFile.POLLIN, RESPONSE_TIMEOUT) & DeviceFile.POLLIN) == 0) {
        throw new ProtocolException(
            Abi.describe(request) + ": no response in " + RESPONSE_TIMEOUT.toSeconds() + " s");
      }
      byte[] response = new byte[ROOM_FOR_ANY_RESPONSE];
      return decode(request, lastIndex, Arrays.copyOf(response, file.read(response)));
    } catch (ErrnoException e) {
      ErrnoException named = new ErrnoException(Abi.describe(request), e.errno());
      named.initCause(e);
      throw named;
    }
  }

  /** A request's bytes, for a caller that writes them itself. The response echoes {@code index}. */
  public static byte[] encode(Request<?> request, int index) {
    Abi abi = Abi.of(request);
    byte[] bytes = Abi.header(abi.request(), abi.opcode().number(), index);
    abi.request().write(request, bytes);
    return bytes;
  }

  /** Decodes the response to a request, and throws {@link ProtocolException} if it is not that. */
  public static <R extends Response> Reply<R> decode(
      Request<R> request, int index, byte[] response) {
    Abi abi = Abi.of(request);
    int opcode = abi.opcode().number() | Abi.RESPONSE_BIT;
    expect(request, response, "size", abi.response().size(), response.length);
    expect(request, response, "version", Abi.VERSION_1, Abi.VERSION.get(response));
    expect(request, response, "opcode", opcode, Abi.OPCODE.get(response));
    expect(request, response, "index", index, Abi.INDEX.get(response));
    @SuppressWarnings("unchecked") // Abi pairs each request with the response that it declares.
    R body = (R) abi.response().read(response);
    return new Reply<>(request, Abi.status(response), body);
  }

  private static void expect(Request<?> sent, byte[] bytes, String what, long wanted, long actual) {
    if (wanted != actual) {
      throw new ProtocolException(
          "%s: the response's %s is %#x, not %#x; its bytes are %s"
              .formatted(
                  Abi.describe(sent), what, actual, wanted, HexFormat.of().formatHex(bytes)));
    }
  }
}
