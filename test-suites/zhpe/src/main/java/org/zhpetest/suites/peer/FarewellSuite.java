package org.zhpetest.suites.peer;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;
import static org.zhpetest.suites.internal.PeerMessage.UUID_TEARDOWN;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.peer.ScriptedFabric.Heard;
import org.zhpetest.suites.peer.ScriptedFabric.Partner;
import org.zhpetest.suites.peer.ScriptedFabric.Talk;

/** What the driver tells other nodes when a process closes, and does when they say the same. */
@Tag("peer")
@ZhpeSuite("peer")
final class FarewellSuite {
  private static final String NOTIFY = "zhpe_uuid.c zhpe_notify_remote_uuids";

  /** What becomes of a close's messages. */
  enum Fate {
    GRANTED,
    REFUSED,
    FIRST_NODE_GONE
  }

  /** The message that a close waits for an answer to. */
  enum Notice {
    TEARDOWN,
    FREE
  }

  @ZhpeTest(
      id = "scripted-close",
      rule =
          "A close sends one TEARDOWN to each node that imports the process, and one FREE for each"
              + " UUID that it imports but FAM's, whatever becomes of the others.",
      sourced = NOTIFY,
      needs = Need.QUEUES_SURVIVE_ERRORS)
  void close(@Sweep Fate fate, Rig rig) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 5);
    List<Partner> nodes = fabric.nodes;
    Client client = fabric.open(rig);
    Uuid own = client.init().uuid();
    // In turns, so that neither the first nor the last to come is a node's only one.
    for (int node : List.of(1, 0, 4, 1, 3, 0, 1)) {
      nodes.get(node).newImporterOf(client);
    }
    nodes.get(2).assertStatus(OK, UUID_FREE, nodes.get(2).newImporterOf(client), own);
    List<Uuid> owners = new ArrayList<>();
    for (int node : List.of(2, 0, 4)) {
      // By their ids, FAM lies before, between and behind the others.
      for (long id = 1; id <= 5; id++) {
        Uuid uuid = Uuid.of(nodes.get(node).gcid(), own.low() << 8 | id);
        if (id % 2 == 0) {
          owners.add(fabric.importInto(client, uuid));
        } else {
          client.ok(new Request.UuidImport(uuid, Request.UuidImport.IS_FAM));
        }
      }
    }
    List<Partner> importers = new ArrayList<>(Stream.of(0, 1, 3, 4).map(nodes::get).toList());
    if (fate == Fate.FIRST_NODE_GONE) {
      importers.remove(0).leave();
      owners.removeIf(owner -> owner.gcid() == nodes.get(0).gcid());
    }

    long start = System.nanoTime();
    Talk<Client> talk = fabric.close(client, fate == Fate.REFUSED ? NO_UUID : OK);
    Duration took = Duration.ofNanos(System.nanoTime() - start);

    assertThat(talk.of(UUID_TEARDOWN))
        .as("the nodes that got a TEARDOWN")
        .extracting(Heard::node)
        .containsExactlyInAnyOrderElementsOf(importers);
    assertThat(talk.of(UUID_FREE))
        .as("the UUIDs that a FREE was sent for")
        .extracting(free -> free.message().target())
        .containsExactlyInAnyOrderElementsOf(owners);
    talk.of(UUID_FREE)
        .forEach(
            free ->
                assertThat(free.node().gcid())
                    .as("the node that a FREE went to")
                    .isEqualTo(free.message().target().gcid()));
    assertThat(talk.requests())
        .as("the sources of the messages")
        .extracting(each -> each.message().source())
        .containsOnly(own);
    assertThat(talk.requests())
        .as("the contexts to answer")
        .extracting(each -> each.message().context())
        .containsOnly(DriverQueue.context(rig));
    check(
        took.compareTo(DriverQueue.timeout(rig)) < 0,
        "A close waited out kmsg_timeout although no answer was missing");
  }

  @ZhpeTest(
      id = "scripted-close-waits",
      rule = "A close does not return until the last of its messages is answered.",
      sourced = "zhpe_msg.c zhpe_msg_list_wait")
  void closeWaits(@Sweep Notice message, @Sweep({0, 1}) int slow, Rig rig)
      throws InterruptedException {
    ScriptedFabric fabric = new ScriptedFabric(rig, 2);
    Client client = fabric.open(rig);
    for (Partner node : fabric.nodes) {
      if (message == Notice.TEARDOWN) {
        node.newImporterOf(client);
      } else {
        fabric.importInto(client, node.newUuid());
      }
    }

    OtherThread<?> close = new OtherThread<>("close", Executors.callable(client::close));

    Heard first = fabric.next("A close told no node");
    close.assertWaiting(rig);
    // A driver may also wait for each answer before it sends the next message.
    Optional<Heard> second = slow == 0 ? fabric.poll() : Optional.empty();
    second.orElse(first).answer(OK);
    Heard last = second.isPresent() ? first : fabric.next("A close did not tell each node");

    close.assertWaiting(rig);
    last.answer(OK);
    close.result(rig);
  }

  @ZhpeTest(
      id = "scripted-teardown",
      rule =
          "A TEARDOWN takes its UUID, with all its imports and their offsets, from every process."
              + " Its node's other UUIDs stay, and it can be imported again.",
      sourced = "zhpe_uuid.c zhpe_teardown_remote_uuid")
  void teardown(Rig rig) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Partner node = fabric.nodes.get(0);
    Uuid doomed = node.newUuid();
    List<Uuid> siblings =
        List.of(
            new Uuid(doomed.high(), doomed.low() - 1), new Uuid(doomed.high(), doomed.low() + 1));
    List<Holder> holders = new ArrayList<>();
    for (Rig process : List.of(rig, rig.child().rig(), rig.child().rig())) {
      holders.add(Holder.of(process, fabric, doomed, siblings));
    }

    node.assertStatus(OK, UUID_TEARDOWN, doomed, doomed);

    node.assertStatus(NO_UUID, UUID_TEARDOWN, doomed, doomed);
    for (Holder holder : holders) {
      Client client = holder.client;
      for (Import lost : holder.lost) {
        assertThat(client.call(lost.free())).hasStatus(Errno.ENOENT);
        if (lost.offset() != Response.NO_ADDRESS) {
          assertFailsWith(
              Errno.ENOENT, () -> client.file().mmap(lost.offset(), lost.len()).close());
        }
      }
      assertThat(client.call(Import.requestPage(doomed, 0))).hasStatus(Errno.EINVAL);
      holder.kept.forEach(kept -> assertThat(client.call(kept.free())).succeeded());
    }
    Client first = holders.get(0).client;
    assertThat(first.call(Import.requestPage(fabric.importInto(first, doomed), 0))).succeeded();
    assertThat(fabric.close(holders.get(1).client, OK).requests())
        .as("the UUIDs that a close then sends a FREE for")
        .extracting(free -> free.message().target())
        .containsExactlyInAnyOrderElementsOf(siblings);
  }

  /** A process with imports of a UUID that is to be torn down, and of others. */
  private record Holder(Client client, List<Import> lost, List<Import> kept) {
    static Holder of(Rig rig, ScriptedFabric fabric, Uuid doomed, List<Uuid> siblings) {
      Holder holder = new Holder(fabric.open(rig), new ArrayList<>(), new ArrayList<>());
      Client client = holder.client;
      fabric.importInto(client, doomed);
      // An import is known by its GCID, so each UUID's have addresses of their own.
      for (long page : List.of(6L, 2L, 10L, 0L, 4L, 8L)) {
        holder.lost.add(Import.page(rig, client, doomed, page * PAGE_BYTES));
      }
      for (int i = 0; i < siblings.size(); i++) {
        holder.kept.add(
            Import.page(
                rig,
                client,
                fabric.importInto(client, siblings.get(i)),
                (3L + 4L * i) * PAGE_BYTES));
      }
      if (rig.has(Need.CPU_VISIBLE_IMPORTS)) {
        // Not through Import.of, which would free it after the close.
        Response.RmrImport window =
            client.ok(new Request.RmrImport(doomed, 0, PAGE_BYTES, Import.CPU_VISIBLE));
        holder.lost.add(
            new Import(
                doomed,
                0,
                PAGE_BYTES,
                Import.CPU_VISIBLE,
                window.reqAddr(),
                window.offset(),
                window.pgPs()));
      }
      return holder;
    }
  }

  @ZhpeTest(
      id = "scripted-one-of-two-frees",
      rule =
          "Of two processes that import a UUID, one frees it: the owner is told of that one alone,"
              + " unless it is FAM, and the other keeps it.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_FREE")
  void oneOfTwo(@Sweep boolean fam, Rig rig, Child child) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Uuid owner = fabric.nodes.get(0).newUuid();
    Client leaver = fabric.open(rig);
    Client stayer = fabric.open(child.rig());
    Request.UuidImport wanted = new Request.UuidImport(owner, fam ? Request.UuidImport.IS_FAM : 0);
    for (Client client : List.of(leaver, stayer)) {
      assertTold(fabric.call(client, wanted, OK), fam, UUID_IMPORT, client, owner);
    }
    Import kept = Import.page(rig, stayer, owner, 0);

    assertTold(fabric.call(leaver, new Request.UuidFree(owner), OK), fam, UUID_FREE, leaver, owner);

    assertThat(leaver.call(Import.requestPage(owner, 0))).hasStatus(Errno.EINVAL);
    assertThat(fabric.call(leaver, new Request.UuidFree(owner), OK).result())
        .hasStatus(Errno.ENOENT);
    assertThat(stayer.call(kept.free())).succeeded();
    assertThat(stayer.call(Import.requestPage(owner, 0))).succeeded();
    assertTold(fabric.call(leaver, wanted, OK), fam, UUID_IMPORT, leaver, owner);
  }

  private static void assertTold(
      Talk<Reply<?>> talk, boolean fam, int opcode, Client client, Uuid owner) {
    assertThat(talk.result()).succeeded();
    List<List<Object>> sent =
        talk.requests().stream()
            .map(Heard::message)
            .map(each -> List.<Object>of(each.opcode(), each.source(), each.target()))
            .toList();
    assertThat(sent)
        .as("the opcode, source and target of each message")
        .isEqualTo(fam ? List.of() : List.of(List.of(opcode, client.init().uuid(), owner)));
  }
}
