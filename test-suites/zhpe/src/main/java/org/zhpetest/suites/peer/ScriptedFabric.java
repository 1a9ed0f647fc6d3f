package org.zhpetest.suites.peer;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;
import static org.zhpetest.suites.internal.PeerMessage.NOP;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Status;
import org.zhpetest.harness.AddressedNode;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.PeerMessage;

/**
 * Several scripted nodes. Unlike {@link ScriptedPeer}, it shows the test every request of the
 * driver's but the greetings, with the node and the context that it went to.
 */
final class ScriptedFabric {
  private static final Duration POLL = Duration.ofMillis(1);

  /** The nodes, in the order of their GCIDs. */
  final List<Partner> nodes;

  private final Rig rig;
  private final int driverGcid;
  private int lastId;

  /** A message from the driver. */
  record Heard(Partner node, int context, PeerMessage message, Bytes payload) {
    void answer(int status) {
      node.send(message.reply(node.context, PeerMessage.Answer.withoutKeys(status)));
    }
  }

  /** What a call returned, and the requests that the driver sent meanwhile. */
  record Talk<T>(T result, List<Heard> requests) {
    List<Heard> of(int opcode) {
      return requests.stream().filter(each -> each.message.opcode() == opcode).toList();
    }
  }

  ScriptedFabric(Rig rig, int count) {
    this.rig = rig;
    driverGcid = (int) rig.parameters().number("genz_gcid");
    nodes =
        Stream.generate(Partner::new)
            .limit(count)
            .sorted(Comparator.comparingInt(Partner::gcid))
            .toList();
    lastId = rig.random().nextInt(PeerMessage.IDS);
  }

  /** Opens the device in a process. After the test it is closed while the nodes still answer. */
  Client open(Rig process) {
    Client client = new Client(process);
    rig.<AutoCloseable>own(() -> close(client, OK));
    return client;
  }

  Talk<Client> close(Client client, int status) {
    return during("close", Executors.callable(client::close, client), status);
  }

  Talk<Reply<?>> call(Client client, Request<?> request, int status) {
    return during(request.getClass().getSimpleName(), () -> client.call(request), status);
  }

  /** Has a client import a UUID, which its node grants. */
  Uuid importInto(Client client, Uuid owner) {
    assertThat(call(client, new Request.UuidImport(owner, 0), OK).result()).succeeded();
    return owner;
  }

  /** Answers all requests with one status; those that come together, in any order. */
  private <T> Talk<T> during(String what, Callable<T> action, int status) {
    OtherThread<T> call = new OtherThread<>(what, action);
    Deadline deadline = Deadline.after(rig.timeout());
    List<Heard> all = new ArrayList<>();
    List<Heard> batch = new ArrayList<>();
    while (next(deadline, call::isDone, what + " did not return").map(batch::add).isPresent()) {
      LockSupport.parkNanos(POLL.toNanos());
      Stream.generate(this::poll)
          .takeWhile(Optional::isPresent)
          .forEach(more -> batch.add(more.orElseThrow()));
      all.addAll(batch);
      while (!batch.isEmpty()) {
        Heard request = batch.remove(rig.random().nextInt(batch.size()));
        check(
            !request.message.isReply(),
            "The driver sent a reply to no request: %s",
            request.message);
        request.answer(status);
      }
    }
    return new Talk<>(call.result(rig), all);
  }

  Heard next(String otherwise) {
    return next(Deadline.after(rig.timeout()), () -> false, otherwise).orElseThrow();
  }

  /** The next message; empty if there is none and the call is over. */
  Optional<Heard> nextDuring(OtherThread<?> call) {
    return next(
        Deadline.after(rig.timeout()), call::isDone, "Neither a message nor a response came");
  }

  private Optional<Heard> next(Deadline deadline, BooleanSupplier over, String otherwise) {
    while (true) {
      // Both are read first, so that a thread which was off the CPU looks once more.
      boolean ended = over.getAsBoolean();
      boolean late = deadline.remainingNanos() == 0;
      Optional<Heard> heard = poll();
      if (heard.isPresent() || ended) {
        return heard;
      } else if (late) {
        throw rig.timedOut(otherwise, "while the scripted nodes listened");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** A message that has come already. */
  Optional<Heard> poll() {
    for (Partner node : nodes) {
      Optional<Heard> heard = node.take();
      if (heard.isPresent() && heard.get().message.opcode() == NOP && node.answersGreetings) {

        heard.get().answer(OK);
      } else if (heard.isPresent()) {
        return heard;
      }
    }
    return Optional.empty();
  }

  /** One node. */
  final class Partner {
    /** Where it says that it takes messages. A driver remembers the first that it hears. */
    int context;

    boolean answersGreetings = true;

    private final AddressedNode port =
        new AddressedNode(rig, payload -> PeerMessage.decode(payload).toString());

    int gcid() {
      return port.node().gcid();
    }

    Uuid newUuid() {
      return Uuid.of(gcid(), rig.random().nextLong());
    }

    /** A new UUID of this node, which has imported the client's. */
    Uuid newImporterOf(Client client) {
      Uuid importer = newUuid();
      assertStatus(OK, UUID_IMPORT, importer, client.init().uuid());
      return importer;
    }

    void leave() {
      rig.step(this + " leaves the fabric");
      port.leave();
    }

    PeerMessage request(int opcode, Uuid source, Uuid target) {
      lastId = (lastId + 1) % PeerMessage.IDS;
      return PeerMessage.request(opcode, lastId, context, source, target);
    }

    /** Sends a request, and returns the reply. */
    Heard exchange(PeerMessage request) {
      send(request);
      Heard reply = next("No reply to a message came");
      check(reply.node.equals(this), "The reply to a message of %s went to %s", this, reply.node);
      reply.message.answerTo(request, DriverQueue.context(rig));
      assertThat(reply.context)
          .as("the context that the reply went to")
          .isEqualTo(request.context());
      return reply;
    }

    void assertStatus(int expected, int opcode, Uuid source, Uuid target) {
      PeerMessage request = request(opcode, source, target);
      assertThat(exchange(request).message.answer().status())
          .as("the status of %s", request)
          .isEqualTo(expected);
    }

    void send(PeerMessage message) {
      int status = port.node().send(driverGcid, DriverQueue.context(rig), message.encode());
      check(
          status == Status.SUCCESS,
          "The driver's queue refused a message with status %s",
          Status.describe(status));
    }

    private Optional<Heard> take() {
      return port.node()
          .receive(Duration.ZERO)
          .map(
              payload ->
                  new Heard(
                      this, port.lastContext(), PeerMessage.decode(payload), Bytes.of(payload)));
    }

    @Override
    public String toString() {
      return port.node().toString();
    }
  }
}
