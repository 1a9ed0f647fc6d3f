package org.zhpetest.suites.internal;

import static org.zhpetest.suites.internal.Checks.check;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Status;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ScriptedNode;
import org.zhpetest.suites.internal.PeerMessage.Answer;

/**
 * Another node's driver, played by a thread. It answers as HPE's would, and so knows what the
 * driver under test has told it.
 */
public final class FarNode implements AutoCloseable {
  private static final int CONTEXT = 0;
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Uuid NONE = new Uuid(0, 0);

  private final Rig rig;
  private final ScriptedNode node;
  private final int driverGcid;
  private final int driverContext;
  private final Thread server = new Thread(this::serve, "zhpe-test far node");
  private final BlockingQueue<PeerMessage> replies = new LinkedBlockingQueue<>();
  private final List<PeerMessage> held = new ArrayList<>();

  /** Each is an importer and an owner, on either node. */
  private final Set<List<Uuid>> imports = new HashSet<>();

  private boolean holding;
  private int lastId;

  private FarNode(Rig rig) {
    this.rig = rig;
    driverGcid = (int) rig.parameters().number("genz_gcid");
    driverContext = DriverQueue.context(rig);
    node = rig.scriptedNode(payload -> PeerMessage.decode(payload).toString());
    server.setDaemon(true);
    server.start();
  }

  /** One that leaves the fabric after the test. */
  public static FarNode of(Rig rig) {
    return rig.own(new FarNode(rig));
  }

  public Uuid newUuid() {
    return Uuid.of(node.gcid(), rig.random().nextLong());
  }

  /** Whether this node has been told of an import, and not yet of its end. */
  public synchronized boolean records(Uuid importer, Uuid owner) {
    return imports.contains(List.of(importer, owner));
  }

  /** Asks for an import, and returns the driver's answer. */
  public Answer importFrom(Uuid importer, Uuid owner) {
    Answer answer = ask(PeerMessage.UUID_IMPORT, importer, owner);
    synchronized (this) {
      if (answer.status() == OK) {
        imports.add(List.of(importer, owner));
      }
    }
    return answer;
  }

  /** A TEARDOWN of a UUID of this node's tells whether the driver still has a record of it. */
  public void checkForgotten(Uuid uuid) {
    check(
        ask(PeerMessage.UUID_TEARDOWN, uuid, NONE).status() == NO_UUID,
        "The driver keeps a record of a peer's UUID that no process has imported");
  }

  public Answer ask(int opcode, Uuid source, Uuid target) {
    lastId = (lastId + 1) % PeerMessage.IDS;
    PeerMessage request = PeerMessage.request(opcode, lastId, CONTEXT, source, target);
    int status = send(request);
    check(
        status == Status.SUCCESS,
        "The driver's queue refused a message with status %#x%n  status: %s",
        status,
        Status.describe(status));
    Deadline deadline = Deadline.after(rig.timeout());
    try {
      while (true) {
        boolean late = deadline.remainingNanos() == 0;
        PeerMessage reply = replies.poll(POLL.toMillis(), TimeUnit.MILLISECONDS);
        if (reply != null) {
          return reply.answerTo(request, driverContext);
        } else if (late) {
          throw rig.timedOut("No reply to a message came", "while " + node + " listened");
        }
        // This call ends the wait if the message has crashed the kernel.
        rig.availableKernelMemory();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Answers nothing but greetings until {@link #release}. */
  public synchronized void hold() {
    holding = true;
  }

  public synchronized boolean isKeepingTheDriverWaiting() {
    return !held.isEmpty();
  }

  public synchronized void release() {
    holding = false;
    held.forEach(this::take);
    held.clear();
  }

  private void serve() {
    try {
      while (!server.isInterrupted()) {
        node.receive(POLL).map(PeerMessage::decode).ifPresent(this::take);
      }
    } catch (IllegalStateException e) {
      if (!server.isInterrupted()) {
        throw e;
      }
    }
  }

  private synchronized void take(PeerMessage message) {
    if (message.isReply()) {
      replies.add(message);
    } else if (holding && message.opcode() != PeerMessage.NOP) {
      held.add(message);
    } else {
      send(message.reply(CONTEXT, Answer.withoutKeys(grant(message))));
    }
  }

  private int grant(PeerMessage request) {
    List<Uuid> pair = List.of(request.source(), request.target());
    return switch (request.opcode()) {
      case PeerMessage.UUID_IMPORT -> imports.add(pair) ? OK : PeerMessage.ALREADY_THERE;
      case PeerMessage.UUID_FREE -> imports.remove(pair) ? OK : NO_UUID;
      case PeerMessage.UUID_TEARDOWN ->
          imports.removeIf(each -> each.get(1).equals(request.source())) ? OK : NO_UUID;
      default -> OK;
    };
  }

  private int send(PeerMessage message) {
    return node.send(driverGcid, driverContext, message.encode());
  }

  @Override
  public void close() {
    release();
    server.interrupt();
  }
}
