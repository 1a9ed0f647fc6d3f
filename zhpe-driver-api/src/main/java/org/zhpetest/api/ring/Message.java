package org.zhpetest.api.ring;

import java.util.HexFormat;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.layout.Words;

/** A holder for one received message, to be filled by {@link RdmQueue#poll} again and again. */
public final class Message {
  final long[] words = new long[Hw.ENTRY_WORDS];

  public Message() {}

  static Message of(long[] entry) {
    Message message = new Message();
    System.arraycopy(entry, 0, message.words, 0, Hw.ENTRY_WORDS);
    return message;
  }

  public int senderGcid() {
    return (int) Hw.Msg.SGCID.get(words);
  }

  /** The {@link XdmQueue#context} of the queue that sent it. */
  public int senderContext() {
    return (int) Hw.Msg.CONTEXT.get(words);
  }

  public byte[] payload() {
    return Words.bytes(words, Hw.Msg.PAYLOAD_OFFSET, Command.PAYLOAD_BYTES);
  }

  /** The message, decoded. */
  @Override
  public String toString() {
    return String.format(
        "sgcid=%#x reqctxid=%#x payload=%s",
        senderGcid(), senderContext(), HexFormat.of().formatHex(payload()));
  }
}
