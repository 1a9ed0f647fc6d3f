package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Status;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ScriptedNode;

/** A scripted node whose requests the driver refuses, and so keeps nothing of. */
public final class Asker {
  private final Rig rig;
  private final ScriptedNode node;
  private final int gcid;
  private final int context;
  private final Map<Integer, PeerMessage> awaited = new HashMap<>();

  /** So that the ids wrap in all but the shortest exchange. */
  private int nextId = PeerMessage.IDS - 3;

  public Asker(Rig rig) {
    this(rig, DriverQueue.context(rig));
  }

  /** For a driver that takes its messages at another context than usual. */
  public Asker(Rig rig, int context) {
    this.rig = rig;
    this.context = context;
    node = rig.scriptedNode(payload -> PeerMessage.decode(payload).toString());
    gcid = (int) rig.parameters().number("genz_gcid");
  }

  /** Returns the request's id. */
  public int send() {
    int id = nextId++ % PeerMessage.IDS;
    Uuid source = Uuid.of(node.gcid(), rig.random().nextLong());
    Uuid target = Uuid.of(gcid, rig.random().nextLong());
    PeerMessage request = PeerMessage.request(PeerMessage.UUID_FREE, id, 0, source, target);
    int status = node.send(gcid, context, request.encode());
    check(
        status == Status.SUCCESS,
        "The driver's queue refused a message with status %s",
        Status.describe(status));
    awaited.put(id, request);
    return id;
  }

  /** Takes one reply, which must be to a request that has had none, and returns its id. */
  public int receive(String otherwise) {
    PeerMessage reply =
        node.receive(rig.timeout())
            .map(PeerMessage::decode)
            .orElseThrow(() -> rig.timedOut(otherwise, "while " + node + " listened"));
    PeerMessage request = awaited.remove(reply.id());
    if (request == null) {
      throw new AssertionError("The driver sent a second reply, or one to no request: " + reply);
    }
    assertThat(reply.answerTo(request, context).status())
        .as("the status of a FREE message for no process")
        .isEqualTo(PeerMessage.NO_UUID);
    return reply.id();
  }

  public void assertAnswered() {
    send();
    receive("The driver did not answer a message");
  }

  public void assertNoReplyFor(Duration time) {
    node.receive(time)
        .map(PeerMessage::decode)
        .ifPresent(
            reply -> {
              throw new AssertionError(
                  "The driver answered a message that it did not have: " + reply);
            });
  }
}
