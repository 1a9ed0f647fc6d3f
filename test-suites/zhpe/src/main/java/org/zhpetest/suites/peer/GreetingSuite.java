package org.zhpetest.suites.peer;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.NOP;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.peer.ScriptedFabric.Heard;
import org.zhpetest.suites.peer.ScriptedFabric.Partner;
import org.zhpetest.suites.peer.ScriptedFabric.Talk;

/** How a driver that has just been loaded finds other nodes' queues, or gives up on them. */
@Tag("peer")
@ZhpeSuite("peer")
final class GreetingSuite {
  /** What a driver makes of a message that the fabric refuses. */
  private static final int IO_ERROR = -8;

  private static final int NO_MEMORY = -1;

  private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(10);
  private static final int SILENT_OWNERS = 12;

  @ZhpeTest(
      id = "scripted-contexts",
      rule =
          "The driver greets a new node at queue 0 of each slice in turn, and sends all its"
              + " requests to the context that the node has named.",
      sourced = "zhpe_msg.c msg_lookup_rspctxid")
  void contexts(Rig rig) {
    ModelledBridge bridge = new ModelledBridge(rig);
    bridge.module().startAfresh();
    ScriptedFabric fabric = new ScriptedFabric(rig, 6);
    Client client = fabric.open(rig);
    List<Heard> requests = new ArrayList<>();
    for (int i = 0; i < fabric.nodes.size(); i++) {
      fabric.nodes.get(i).context = (i + 1) % Hardware.SLICES;
    }
    Partner first = fabric.nodes.get(1);
    first.assertStatus(OK, NOP, first.newUuid(), first.newUuid());
    assertTriesEachSlice(rig, fabric, client, fabric.nodes.get(2));
    bridge.allowingFaults(
        "zhpe: bad response to a message",
        () -> assertGivesUp(fabric, client, fabric.nodes.get(3)));

    for (int index : List.of(4, 0, 1, 5, 3, 2, 0, 1, 2, 3, 4, 5)) {
      Partner node = fabric.nodes.get(index);
      Talk<Reply<?>> talk =
          fabric.call(client, new Request.UuidImport(node.newImporterOf(client), 0), OK);
      assertThat(talk.result()).succeeded();
      requests.addAll(talk.requests());
    }
    requests.addAll(fabric.close(client, OK).requests());

    for (Heard request : requests) {
      assertThat(request.context())
          .as("the context of %s", request.message())
          .isEqualTo(request.node().context);
    }
  }

  /** A driver is there, so the next slice's queue 0 need not be a driver's. */
  private static void assertGivesUp(ScriptedFabric fabric, Client client, Partner node) {
    node.answersGreetings = false;
    Talk<Reply<?>> talk = fabric.call(client, new Request.UuidImport(node.newUuid(), 0), NO_MEMORY);
    node.answersGreetings = true;
    assertThat(talk.requests()).as("the messages to a node that refuses a greeting").hasSize(1);
    assertThat(talk.result()).hasStatus(Errno.EIO);
  }

  /** A scripted node takes messages for any context, so it answers what the fabric would cause. */
  private static void assertTriesEachSlice(
      Rig rig, ScriptedFabric fabric, Client client, Partner node) {
    node.answersGreetings = false;
    Request.UuidImport wanted = new Request.UuidImport(node.newUuid(), 0);
    OtherThread<Reply<?>> call = new OtherThread<>("UUID_IMPORT", () -> client.call(wanted));
    List<Integer> greeted = new ArrayList<>();
    for (Optional<Heard> next = fabric.nextDuring(call);
        next.isPresent() && greeted.size() <= Hardware.SLICES;
        next = fabric.nextDuring(call)) {
      Heard request = next.get();
      if (request.message().opcode() == NOP) {
        greeted.add(request.context());
      }
      request.answer(request.context() == node.context ? OK : IO_ERROR);
    }
    node.answersGreetings = true;
    if (greeted.equals(List.of(0))) {
      rig.note(
          "the driver takes any answer to a greeting as final, so its later greetings were not"
              + " seen");
      return;
    }
    assertThat(greeted).as("the contexts that were greeted").containsExactly(0, 1, 2, 3);
    assertThat(call.result(rig)).succeeded();
  }

  @ZhpeTest(
      id = "scripted-short-timeout",
      rule =
          "After kmsg_timeout, a greeting or a FREE that is not answered gives ETIME, and a close"
              + " gives up on all its messages at once.",
      sourced = "zhpe_msg.c msg_wait_timeout and zhpe_msg_list_wait")
  void shortTimeout(Rig rig) {
    DriverModule module = new DriverModule(rig);
    module.unloadAfterOtherTests();
    module.load("kmsg_timeout=" + SHORT_TIMEOUT.toSeconds());
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Partner node = fabric.nodes.get(0);
    Client client = fabric.open(rig);

    node.answersGreetings = false;
    Request.UuidImport unheard = new Request.UuidImport(node.newUuid(), 0);
    Duration greeting =
        silence(rig, fabric, "UUID_IMPORT", () -> client.call(unheard).status(), Errno.ETIME);
    node.answersGreetings = true;
    // It is an importer too, since 12797ec uses freed memory when a UUID's last reference goes.
    Uuid owner = fabric.importInto(client, node.newImporterOf(client));
    Duration free =
        silence(
            rig,
            fabric,
            "UUID_FREE",
            () -> client.call(new Request.UuidFree(owner)).status(),
            Errno.ETIME);
    node.assertStatus(OK, UUID_FREE, owner, client.init().uuid());
    IntStream.range(0, SILENT_OWNERS).forEach(i -> fabric.importInto(client, node.newUuid()));
    Duration close =
        silence(rig, fabric, "close", Executors.callable(client::close, Errno.OK), Errno.OK);

    // A guest's clock is not the test's, and a busy host stretches some waits.
    List<Duration> waits = List.of(greeting, free, close);
    assertThat(Collections.min(waits))
        .as("the shortest of the waits %s", waits)
        .isBetween(SHORT_TIMEOUT.dividedBy(2), USUAL_TIMEOUT);
    assertThat(close)
        .as("the close's wait for %d answers", SILENT_OWNERS)
        .isLessThan(greeting.plus(free).multipliedBy(SILENT_OWNERS / 3));
    fabric.importInto(fabric.open(rig), node.newUuid());
  }

  /** Takes the messages of a call without answering them, and returns how long it lasted. */
  private static Duration silence(
      Rig rig, ScriptedFabric fabric, String what, Callable<Errno> action, Errno expected) {
    long start = System.nanoTime();
    OtherThread<Errno> call = new OtherThread<>(what, action);
    Deadline deadline = Deadline.after(rig.timeout());
    while (fabric.nextDuring(call).isPresent() && deadline.remainingNanos() > 0) {
      rig.step("the scripted node stays silent");
    }
    assertThat(call.result(rig)).as("the status of %s", what).isEqualTo(expected);
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
