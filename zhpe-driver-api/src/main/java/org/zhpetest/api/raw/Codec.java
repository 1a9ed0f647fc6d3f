package org.zhpetest.api.raw;

import java.util.HexFormat;
import java.util.StringJoiner;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.layout.Words;
import org.zhpetest.api.os.Errno;

/** Turns requests and responses into bytes and back, and into text. */
@API(status = API.Status.INTERNAL)
public final class Codec {
  private Codec() {}

  static byte[] encodeRequest(Request<?> request, int index) {
    Abi abi = Abi.of(request);
    byte[] bytes = header(abi.request(), abi.opcode().number(), index);
    abi.request().write(request, bytes);
    return bytes;
  }

  /** A response with {@code body}, or with zeros if there is none. */
  public static byte[] encodeResponse(Abi abi, int index, Errno status, @Nullable Response body) {
    byte[] bytes = header(abi.response(), abi.opcode().number() | Abi.RESPONSE_BIT, index);
    Abi.STATUS.put(bytes, -status.number());
    if (body != null) {
      MessageLayout.ofMessage(body.getClass()).write(body, bytes);
    }
    return bytes;
  }

  public static Request<?> decodeRequest(Abi abi, byte[] bytes) {
    return (Request<?>) abi.request().read(bytes);
  }

  static <R extends Response> Reply<R> decodeReply(Request<R> request, int index, byte[] bytes) {
    Abi abi = Abi.of(request);
    expect(request, bytes, "size", abi.response().size(), bytes.length);
    expect(request, bytes, "version", Abi.VERSION_1, Abi.VERSION.get(bytes));
    expect(
        request, bytes, "opcode", abi.opcode().number() | Abi.RESPONSE_BIT, Abi.OPCODE.get(bytes));
    expect(request, bytes, "index", index, Abi.INDEX.get(bytes));
    @SuppressWarnings("unchecked") // Abi pairs each request with the response that it declares.
    R body = (R) abi.response().read(bytes);
    return new Reply<>(request, status(bytes), body);
  }

  /** A request as its opcode and fields, or a response as its fields. */
  public static String describe(Object message) {
    StringJoiner text = new StringJoiner(" ");
    if (message instanceof Request<?> request) {
      text.add(Abi.of(request).opcode().name());
    }
    MessageLayout.ofMessage(message.getClass())
        .forEachValue(message, (name, value) -> text.add(name + "=" + text(value)));
    return text.toString();
  }

  /** A response of the right size as its status and, after a success, its fields. */
  public static String describeResponse(Abi abi, byte[] bytes) {
    return describeOutcome(status(bytes), (Response) abi.response().read(bytes));
  }

  static String describeOutcome(Errno status, Response body) {
    return status.isOk() ? ("0 " + describe(body)).strip() : "-" + status;
  }

  private static Errno status(byte[] response) {
    return new Errno(-(int) Abi.STATUS.get(response));
  }

  private static String text(Object value) {
    if (value instanceof Integer number) {
      return Words.number(Integer.toUnsignedLong(number));
    }
    return value instanceof Long number ? Words.number(number) : value.toString();
  }

  private static void expect(
      Request<?> request, byte[] bytes, String what, long expected, long actual) {
    if (expected != actual) {
      throw new ProtocolException(
          String.format(
              "%s: the response's %s is %#x, not %#x; its bytes are %s",
              describe(request), what, actual, expected, HexFormat.of().formatHex(bytes)));
    }
  }

  private static byte[] header(MessageLayout struct, int opcode, int index) {
    byte[] bytes = new byte[struct.size()];
    Abi.VERSION.put(bytes, Abi.VERSION_1);
    Abi.OPCODE.put(bytes, opcode);
    Abi.INDEX.put(bytes, index);
    return bytes;
  }
}
