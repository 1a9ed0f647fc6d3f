package org.zhpetest.suites.uuid;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;

/**
 * Plays another node's driver: sends the messages of zhpe_msg.h to this one, and takes the replies
 * in a queue of its own.
 */
final class PeerDriver {
  static final int VERSION = 1;
  static final int UUID_IMPORT = 2;
  static final int UUID_FREE = 3;
  static final int UUID_TEARDOWN = 4;
  static final int REPLY = 0x80;

  static final int OK = 0;
  static final int UNKNOWN_OPCODE = -3;
  static final int NO_UUID = -4;
  static final int NOT_LOCAL = -5;
  static final int GCID_MISMATCH = -6;
  static final int ALREADY_THERE = -7;

  private final Rig rig;
  private final CommandQueue queue;
  private final ReceiveQueue inbox;

  /** What a reply says, beyond echoing its request. */
  record Answer(int status, int readOnlyKey, int readWriteKey) {}

  PeerDriver(Rig rig, CommandQueue queue, ReceiveQueue inbox) {
    this.rig = rig;
    this.queue = queue;
    this.inbox = inbox;
  }

  Answer ask(int opcode, Uuid source, Uuid target) {
    int id = send(VERSION, opcode, source, target);
    ByteBuffer reply =
        ByteBuffer.wrap(inbox.receive(Inbox.Wait.SPIN).payload().toArray()).order(LITTLE_ENDIAN);
    assertThat(List.of((int) reply.get(0), (int) reply.getChar(2), reply.getInt(4)))
        .as("the reply's version, id, and context with opcode")
        .containsExactly(VERSION, id, driverContext() << Byte.SIZE | opcode | REPLY);
    return new Answer(reply.get(1), reply.getInt(40), reply.getInt(44));
  }

  /** Returns the message's id. */
  int send(int version, int opcode, Uuid source, Uuid target) {
    int id = rig.random().nextInt(1 << 16);
    ByteBuffer message =
        ByteBuffer.allocate(40)
            .order(LITTLE_ENDIAN)
            .put((byte) version)
            .put((byte) 0)
            .putChar((char) id)
            .putInt(inbox.context() << Byte.SIZE | opcode)
            .order(ByteOrder.BIG_ENDIAN)
            .putLong(source.high())
            .putLong(source.low())
            .putLong(target.high())
            .putLong(target.low());
    queue.run(new Command().enqueue(inbox.gcid(), driverContext(), message.array()));
    return id;
  }

  /** Queue 0 of the first slice. */
  private int driverContext() {
    return rig.slices().get(0);
  }
}
