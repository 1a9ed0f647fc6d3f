package org.zhpetest.api.raw;

import java.util.HexFormat;
import java.util.Optional;
import org.apiguardian.api.API;

/** Reads what was written to the device or read from it, which may be any bytes. */
@API(status = API.Status.INTERNAL)
public final class MessageBytes {
  private MessageBytes() {}

  public static Optional<Request<?>> requestIn(byte[] bytes) {
    return abiOf(bytes, 0)
        .filter(
            abi -> abi.request().size() == bytes.length && Abi.VERSION.get(bytes) == Abi.VERSION_1)
        .map(abi -> abi.decodeRequest(bytes));
  }

  public static Optional<Response> responseIn(byte[] bytes) {
    return abiOfResponse(bytes).map(abi -> abi.decodeResponse(bytes));
  }

  public static String describeRequest(byte[] bytes) {
    return requestIn(bytes).map(Abi::describe).orElseGet(() -> "write " + describeBytes(bytes));
  }

  public static String describeResponse(byte[] bytes) {
    return abiOfResponse(bytes)
        .map(abi -> abi.describeResponse(bytes))
        .orElseGet(() -> describeBytes(bytes));
  }

  private static Optional<Abi> abiOfResponse(byte[] bytes) {
    return abiOf(bytes, Abi.RESPONSE_BIT).filter(abi -> abi.response().size() == bytes.length);
  }

  private static Optional<Abi> abiOf(byte[] message, int responseBit) {
    return message.length < Abi.HEADER_BYTES
        ? Optional.empty()
        : Opcode.byNumber((int) Abi.OPCODE.get(message) ^ responseBit).map(Abi::of);
  }

  private static String describeBytes(byte[] bytes) {
    String start = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 96));
    return bytes.length + " bytes " + start;
  }
}
