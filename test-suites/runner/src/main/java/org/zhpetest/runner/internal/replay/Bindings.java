package org.zhpetest.runner.internal.replay;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.zhpetest.api.internal.Abi;
import org.zhpetest.api.raw.Uuid;

/** What the names of a playing case stand for. The parser has made sure that each is bound. */
final class Bindings {
  final int gcid;
  final Map<String, Long> addresses = new LinkedHashMap<>();
  final Map<String, Uuid> uuids = new HashMap<>();

  private final Map<String, byte[]> responses = new HashMap<>();

  Bindings(int gcid) {
    this.gcid = gcid;
  }

  long address(String name) {
    return requireNonNull(addresses.get(name));
  }

  Uuid uuid(String name) {
    return requireNonNull(uuids.get(name));
  }

  /** The kept response, followed by zeros. */
  byte[] response(String name) {
    return requireNonNull(responses.get(name));
  }

  /**
   * Keeps zeros for whatever was not answered. The body of a refusal may be leftovers of the
   * kernel's stack, which must not steer later steps.
   */
  void keep(String name, Outcome outcome) {
    byte[] kept = new byte[Connection.ROOM_FOR_ANY_RESPONSE];
    if (outcome instanceof Outcome.Packet packet) {
      int meaningful = packet.status() == 0 ? packet.size() : Abi.HEADER_BYTES;
      System.arraycopy(packet.bytes, 0, kept, 0, Math.min(meaningful, kept.length));
    }
    responses.put(name, kept);
  }
}
