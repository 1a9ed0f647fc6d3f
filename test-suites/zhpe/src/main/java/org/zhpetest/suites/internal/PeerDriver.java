package org.zhpetest.suites.internal;

import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.PeerMessage.Answer;

/**
 * Plays another node's driver: sends the messages of zhpe_msg.h to this one through the rig's
 * sender, and takes the replies in a queue of its own.
 */
public final class PeerDriver {
  private final Rig rig;
  private final CommandQueue queue;
  private final ReceiveQueue inbox;

  public PeerDriver(Rig rig) {
    this.rig = rig;
    queue = rig.sender().commandQueue();
    inbox = rig.sender().receiveQueue(new Request.RqAlloc(64, 0));
  }

  /** The UUID of the process that plays the driver. */
  public Uuid uuid() {
    return rig.sender().device().uuid();
  }

  public Answer ask(int opcode, Uuid source, Uuid target) {
    PeerMessage request = send(PeerMessage.VERSION, opcode, source, target);
    return PeerMessage.decode(inbox.receive(Inbox.Wait.SPIN).payload().toArray())
        .answerTo(request, DriverQueue.context(rig));
  }

  public PeerMessage send(int version, int opcode, Uuid source, Uuid target) {
    int id = rig.random().nextInt(PeerMessage.IDS);
    PeerMessage message =
        PeerMessage.request(opcode, id, inbox.context(), source, target).withVersion(version);
    queue.run(new Command().enqueue(inbox.gcid(), DriverQueue.context(rig), message.encode()));
    return message;
  }
}
