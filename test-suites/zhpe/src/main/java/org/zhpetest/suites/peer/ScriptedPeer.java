package org.zhpetest.suites.peer;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.NOP;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Status;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ScriptedNode;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.internal.PeerMessage.Answer;

/**
 * Speaks the drivers' protocol from a scripted node to a client's driver. The test answers each
 * IMPORT. Other requests are granted as they come, so no test depends on whether the driver knows
 * this GCID from an earlier one or greets it with a NOP.
 */
final class ScriptedPeer {
  /** Always the same, since a driver remembers a GCID's context for as long as it is loaded. */
  private static final int CONTEXT = 0;

  private static final Duration POLL = Duration.ofMillis(2);

  private final Rig rig;
  private final Client client;
  private final ScriptedNode node;
  private final Set<PeerMessage> unanswered = new LinkedHashSet<>();
  private final int driverContext;
  private int lastId;

  /** A UUID_IMPORT that is under way, and the message that it has sent. */
  record PendingImport(OtherThread<Reply<Response.Empty>> call, PeerMessage request) {}

  private ScriptedPeer(Rig rig, Client client) {
    this.rig = rig;
    this.client = client;
    driverContext = DriverQueue.context(rig);
    node = rig.scriptedNode(payload -> PeerMessage.decode(payload).toString());
    lastId = rig.random().nextInt(PeerMessage.IDS);
  }

  /** After the test it closes the client, whose driver then has messages for it. */
  static ScriptedPeer of(Rig rig, Client client) {
    ScriptedPeer peer = new ScriptedPeer(rig, client);
    rig.<AutoCloseable>own(peer::closeClient);
    return peer;
  }

  /** Another node, which must not import from the client or be imported by it. */
  ScriptedPeer bystander() {
    return new ScriptedPeer(rig, client);
  }

  /** The UUID of a process that this node might have. */
  Uuid newUuid() {
    return Uuid.of(node.gcid(), rig.random().nextLong());
  }

  /** Has the client import a new UUID of this node, and returns once the driver has asked. */
  PendingImport startImport() {
    Uuid owner = newUuid();
    OtherThread<Reply<Response.Empty>> call =
        new OtherThread<>("UUID_IMPORT", () -> client.call(new Request.UuidImport(owner, 0)));
    PeerMessage request =
        next(Deadline.after(rig.timeout()), call::isDone, "No IMPORT message came")
            .orElseThrow(
                () -> new AssertionError("UUID_IMPORT did not ask the owner: " + call.result(rig)));
    if (!request.isReply()) {
      unanswered.add(request);
    }
    Uuid own = client.init().uuid();
    assertThat(request)
        .as("the driver's message for UUID_IMPORT")
        .isEqualTo(PeerMessage.request(UUID_IMPORT, request.id(), driverContext, own, owner));
    return new PendingImport(call, request);
  }

  /** Grants an import, which must then succeed. */
  void grant(PendingImport pending) {
    answer(pending.request, OK);
    assertThat(pending.call.result(rig)).succeeded();
    Import memory = Import.page(rig, client, pending.request.target(), 0);
    // To HPE's driver the next UUID's would be the same import again, and that uses freed memory.
    client.ok(memory.free());
  }

  void answer(PeerMessage request, int status) {
    unanswered.remove(request);
    send(replyTo(request, status));
  }

  static PeerMessage replyTo(PeerMessage request, int status) {
    return request.reply(CONTEXT, Answer.withoutKeys(status));
  }

  /** A request with the next id, not yet sent. */
  PeerMessage request(int opcode, Uuid source, Uuid target) {
    lastId = (lastId + 1) % PeerMessage.IDS;
    return PeerMessage.request(opcode, lastId, CONTEXT, source, target);
  }

  Answer ask(int opcode, Uuid source, Uuid target) {
    PeerMessage request = request(opcode, source, target);
    send(request);
    return receive("No reply to a message came").answerTo(request, driverContext);
  }

  /** Returns once the driver has taken from its queue all that was sent before. */
  void awaitDriver() {
    Uuid none = new Uuid(0, 0);
    assertThat(ask(NOP, none, none).status()).as("the status of a NOP message").isEqualTo(OK);
  }

  /** The next reply or IMPORT. */
  PeerMessage receive(String otherwise) {
    return next(Deadline.after(rig.timeout()), () -> false, otherwise).orElseThrow();
  }

  /** Waits for room in the driver's queue. */
  void send(PeerMessage message) {
    Deadline deadline = Deadline.after(rig.timeout());
    for (boolean late = false; !offer(message); late = deadline.remainingNanos() == 0) {
      if (late) {
        throw rig.timedOut("The driver made no room in its message queue", "for " + node);
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** Returns whether the driver's queue had room. */
  boolean offer(PeerMessage message) {
    int status = node.send(client.gcid(), driverContext, message.encode());
    if (status != Status.SUCCESS && status != Status.RDM_QUEUE_FULL) {
      throw new AssertionError(
          "The driver's queue refused a message with status " + Status.describe(status));
    }
    return status == Status.SUCCESS;
  }

  /** The next reply or IMPORT; empty if there is none and the wait is {@code over}. */
  private Optional<PeerMessage> next(Deadline deadline, BooleanSupplier over, String otherwise) {
    while (true) {
      // Both are read first, so that a thread which was off the CPU looks once more.
      boolean ended = over.getAsBoolean();
      boolean late = deadline.remainingNanos() == 0;
      Optional<PeerMessage> message =
          node.receive(ended ? Duration.ZERO : POLL).map(PeerMessage::decode);
      if (message.filter(each -> !each.isReply() && each.opcode() != UUID_IMPORT).isPresent()) {
        answer(message.get(), OK);
      } else if (message.isPresent() || ended) {
        return message;
      }
      if (late) {
        throw rig.timedOut(otherwise, "while " + node + " listened");
      }
    }
  }

  /**
   * A close waits for replies, and a message to a node that has left halts the driver's queue on
   * some bridges. So this node stays and answers until the close is over.
   */
  void closeClient() {
    List.copyOf(unanswered).forEach(request -> answer(request, OK));
    OtherThread<?> close = new OtherThread<>("close", Executors.callable(client::close));
    Deadline deadline = Deadline.after(rig.timeout());
    while (!close.isDone() && deadline.remainingNanos() > 0) {
      next(deadline, close::isDone, "close did not return")
          .filter(message -> !message.isReply())
          .ifPresent(request -> answer(request, OK));
    }
    close.result(rig);
  }
}
