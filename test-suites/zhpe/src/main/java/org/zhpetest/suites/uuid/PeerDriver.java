package org.zhpetest.suites.uuid;

import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.DriverMessage;
import org.zhpetest.suites.internal.DriverMessage.Answer;
import org.zhpetest.suites.internal.DriverQueue;

/**
 * Plays another node's driver: sends the messages of zhpe_msg.h to this one, and takes the replies
 * in a queue of its own.
 */
final class PeerDriver {
  private final Rig rig;
  private final CommandQueue queue;
  private final ReceiveQueue inbox;

  PeerDriver(Rig rig, CommandQueue queue, ReceiveQueue inbox) {
    this.rig = rig;
    this.queue = queue;
    this.inbox = inbox;
  }

  Answer ask(int opcode, Uuid source, Uuid target) {
    DriverMessage request = send(DriverMessage.VERSION, opcode, source, target);
    return DriverMessage.decode(inbox.receive(Inbox.Wait.SPIN).payload().toArray())
        .answerTo(request, DriverQueue.context(rig));
  }

  DriverMessage send(int version, int opcode, Uuid source, Uuid target) {
    int id = rig.random().nextInt(DriverMessage.IDS);
    DriverMessage message =
        DriverMessage.request(opcode, id, inbox.context(), source, target).withVersion(version);
    queue.run(new Command().enqueue(inbox.gcid(), DriverQueue.context(rig), message.encode()));
    return message;
  }
}
