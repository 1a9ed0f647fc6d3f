package org.zhpetest.suites.internal;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import org.zhpetest.api.raw.Uuid;

/**
 * What one driver says to another, laid out as in zhpe_msg.h. A NOP has a sequence number in the
 * place of {@code source}, which its reply echoes in the same way.
 *
 * @param context where the sender takes its messages
 */
public record PeerMessage(
    int version, int opcode, int id, int context, Uuid source, Uuid target, Answer answer) {
  public static final int VERSION = 1;

  public static final int NOP = 1;
  public static final int UUID_IMPORT = 2;
  public static final int UUID_FREE = 3;
  public static final int UUID_TEARDOWN = 4;
  public static final int REPLY = 0x80;

  public static final int OK = 0;
  public static final int UNKNOWN_OPCODE = -3;
  public static final int NO_UUID = -4;
  public static final int NOT_LOCAL = -5;
  public static final int GCID_MISMATCH = -6;
  public static final int ALREADY_THERE = -7;

  /** An id has 16 bits. */
  public static final int IDS = 1 << 16;

  private static final int BYTES = 48;

  /** What a reply says, beyond echoing its request. */
  public record Answer(int status, int readOnlyKey, int readWriteKey) {
    public static Answer withoutKeys(int status) {
      return new Answer(status, 0, 0);
    }
  }

  public static PeerMessage request(int opcode, int id, int context, Uuid source, Uuid target) {
    return new PeerMessage(VERSION, opcode, id, context, source, target, Answer.withoutKeys(OK));
  }

  public PeerMessage reply(int fromContext, Answer given) {
    return new PeerMessage(version, opcode | REPLY, id, fromContext, source, target, given);
  }

  public PeerMessage withVersion(int other) {
    return new PeerMessage(other, opcode, id, context, source, target, answer);
  }

  public PeerMessage withOpcode(int other) {
    return new PeerMessage(version, other, id, context, source, target, answer);
  }

  public boolean isReply() {
    return (opcode & REPLY) != 0;
  }

  /** Asserts that this is the reply to {@code request} from a driver at {@code driverContext}. */
  public Answer answerTo(PeerMessage request, int driverContext) {
    assertThat(List.of(version, id, context, opcode))
        .as("the reply's version, id, context and opcode")
        .containsExactly(VERSION, request.id, driverContext, request.opcode | REPLY);
    return answer;
  }

  public byte[] encode() {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES).order(LITTLE_ENDIAN);
    bytes.put((byte) version).put((byte) answer.status).putChar((char) id);
    bytes.putInt(context << Byte.SIZE | opcode);
    for (Uuid uuid : List.of(source, target)) {
      bytes.order(BIG_ENDIAN).putLong(uuid.high()).putLong(uuid.low());
    }
    bytes.order(LITTLE_ENDIAN).putInt(answer.readOnlyKey).putInt(answer.readWriteKey);
    return bytes.array();
  }

  public static PeerMessage decode(byte[] payload) {
    ByteBuffer numbers = ByteBuffer.wrap(payload).order(LITTLE_ENDIAN);
    ByteBuffer uuids = ByteBuffer.wrap(payload).order(BIG_ENDIAN);
    return new PeerMessage(
        Byte.toUnsignedInt(numbers.get(0)),
        Byte.toUnsignedInt(numbers.get(4)),
        numbers.getChar(2),
        numbers.getInt(4) >>> Byte.SIZE,
        new Uuid(uuids.getLong(8), uuids.getLong(16)),
        new Uuid(uuids.getLong(24), uuids.getLong(32)),
        new Answer(numbers.get(1), numbers.getInt(40), numbers.getInt(44)));
  }

  @Override
  public String toString() {
    String name =
        switch (opcode & ~REPLY) {
          case NOP -> "NOP";
          case UUID_IMPORT -> "IMPORT";
          case UUID_FREE -> "FREE";
          case UUID_TEARDOWN -> "TEARDOWN";
          default -> "opcode " + (opcode & ~REPLY);
        };
    String title = isReply() ? "reply to " + name + " status=" + describe(answer.status) : name;
    String uuids = (opcode & ~REPLY) == NOP ? "" : " src=" + source + " tgt=" + target;
    return title + (version == VERSION ? "" : " version=" + version) + " msgid=" + id + uuids;
  }

  private static String describe(int status) {
    return status
        + switch (status) {
          case OK -> "(OK)";
          case UNKNOWN_OPCODE -> "(UNKNOWN_OPCODE)";
          case NO_UUID -> "(NO_UUID)";
          case NOT_LOCAL -> "(NOT_LOCAL)";
          case GCID_MISMATCH -> "(GCID_MISMATCH)";
          case ALREADY_THERE -> "(ALREADY_THERE)";
          default -> "";
        };
  }
}
