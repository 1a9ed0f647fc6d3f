package org.zhpetest.suites.peer;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;
import static org.zhpetest.suites.internal.PeerMessage.ALREADY_THERE;
import static org.zhpetest.suites.internal.PeerMessage.GCID_MISMATCH;
import static org.zhpetest.suites.internal.PeerMessage.NOP;
import static org.zhpetest.suites.internal.PeerMessage.NOT_LOCAL;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UNKNOWN_OPCODE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;
import static org.zhpetest.suites.internal.PeerMessage.UUID_TEARDOWN;
import static org.zhpetest.suites.internal.PeerMessage.VERSION;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.peer.ScriptedFabric.Heard;
import org.zhpetest.suites.peer.ScriptedFabric.Partner;

/** Each field of the messages that the driver takes, and of its replies. */
@Tag("peer")
@ZhpeSuite("peer")
final class MessageFieldsSuite {
  private static final int HEADER_BYTES = 8;
  private static final int UUID_BYTES = 16;
  private static final int KEYS_AT = HEADER_BYTES + 2 * UUID_BYTES;

  /** The lowest status in zhpe_msg.h. */
  private static final int IO_ERROR = -8;

  @ZhpeTest(
      id = "scripted-reply-echoes",
      rule =
          "A reply goes to the context that its request names, echoes its id and its UUIDs or"
              + " sequence number, and holds nothing of the kernel's or of an earlier reply's.",
      sourced = "zhpe_msg.c msg_setup_rsp_hdr")
  void echoes(Rig rig) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Partner node = fabric.nodes.get(0);
    Uuid own = fabric.open(rig).init().uuid();
    Uuid importer = node.newUuid();
    // Granted, refused, and each of the rest after a reply that had keys.
    List<Integer> opcodes =
        List.of(UUID_IMPORT, NOP, UUID_IMPORT, UUID_FREE, UUID_FREE, UUID_TEARDOWN, 0x7f);

    for (int i = 0; i < opcodes.size(); i++) {
      int opcode = opcodes.get(i);
      int id = i % 2 == 0 ? PeerMessage.IDS - 1 - i : i - 1;
      // A greeting's context is remembered, and the others' are not.
      int context = opcode == NOP ? node.context : rig.random().nextInt(1 << 23, 1 << 24);
      PeerMessage request = PeerMessage.request(opcode, id, context, importer, own);
      byte[] sent = Arrays.copyOf(request.encode(), Command.PAYLOAD_BYTES);

      byte[] reply = node.exchange(request).payload().toArray();

      for (int at = HEADER_BYTES; at < reply.length; at++) {
        boolean isKey = i == 0 && at >= KEYS_AT && at < KEYS_AT + 2 * Integer.BYTES;
        boolean mayBeZero = at >= HEADER_BYTES + echoedBytes(opcode);
        check(
            isKey || reply[at] == sent[at] || (mayBeZero && reply[at] == 0),
            "A reply has a byte that is not its request's\n  at offset %d of %s\n  to %s",
            at,
            HexFormat.of().formatHex(reply),
            request);
      }
    }
  }

  private static int echoedBytes(int opcode) {
    return switch (opcode) {
      case NOP -> Long.BYTES;
      case UUID_TEARDOWN -> UUID_BYTES;
      case UUID_IMPORT, UUID_FREE -> 2 * UUID_BYTES;
      default -> 0;
    };
  }

  @ZhpeTest(
      id = "scripted-header-bits",
      rule =
          "A request whose version differs in any bit is dropped, and one whose opcode has a high"
              + " bit is unknown. Neither imports.",
      sourced = "zhpe_msg.c process_msg")
  void headerBits(Rig rig) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Partner node = fabric.nodes.get(0);
    Uuid own = fabric.open(rig).init().uuid();
    Uuid importer = node.newUuid();

    for (int bit = 0; bit < Byte.SIZE; bit++) {
      node.send(node.request(UUID_IMPORT, importer, own).withVersion(VERSION ^ 1 << bit));
    }
    for (int bit = 0x08; bit < PeerMessage.REPLY; bit <<= 1) {
      node.assertStatus(UNKNOWN_OPCODE, UUID_IMPORT | bit, importer, own);
    }

    node.assertStatus(NO_UUID, UUID_FREE, importer, own);
  }

  @ZhpeTest(
      id = "scripted-gcid-bits",
      rule =
          "A message is refused if its source's GCID differs from the sender's, or its target's"
              + " from the bridge's, in any one of 28 bits.",
      sourced = "zhpe_uuid.c zhpe_gcid_from_uuid")
  void gcidBits(Rig rig) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Partner node = fabric.nodes.get(0);
    Uuid own = fabric.open(rig).init().uuid();
    Uuid importer = node.newUuid();

    for (long bit = Long.MIN_VALUE; new Uuid(bit, 0).gcid() != 0; bit >>>= 1) {
      for (int opcode : List.of(UUID_IMPORT, UUID_FREE, UUID_TEARDOWN)) {
        node.assertStatus(
            GCID_MISMATCH, opcode, new Uuid(importer.high() ^ bit, importer.low()), own);
        if (opcode != UUID_TEARDOWN) {
          node.assertStatus(NOT_LOCAL, opcode, importer, new Uuid(own.high() ^ bit, own.low()));
        }
      }
    }
  }

  @ZhpeTest(
      id = "scripted-many-importers",
      rule =
          "The driver keeps each process's importers apart, and finds each of them whatever the"
              + " order.",
      sourced = "zhpe_uuid.c zhpe_remote_uuid_insert")
  void manyImporters(Rig rig, Child child) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 3);
    Uuid first = fabric.open(rig).init().uuid();
    Uuid second = fabric.open(child.rig()).init().uuid();
    Map<Uuid, Partner> nodeOf = new LinkedHashMap<>();
    for (int i = 0; i < 12; i++) {
      Partner node = fabric.nodes.get(rig.random().nextInt(fabric.nodes.size()));
      nodeOf.put(node.newUuid(), node);
    }
    Random order = new Random(rig.random().nextLong());
    List<Map.Entry<Uuid, Partner>> importers = new ArrayList<>(nodeOf.entrySet());

    for (Round round :
        List.of(
            new Round(UUID_IMPORT, first, OK),
            new Round(UUID_FREE, second, NO_UUID),
            new Round(UUID_IMPORT, second, OK),
            new Round(UUID_IMPORT, first, ALREADY_THERE),
            new Round(UUID_FREE, first, OK),
            new Round(UUID_FREE, first, NO_UUID),
            new Round(UUID_FREE, second, OK),
            new Round(UUID_TEARDOWN, second, NO_UUID))) {
      Collections.shuffle(importers, order);
      importers.forEach(
          each ->
              each.getValue()
                  .assertStatus(round.status, round.opcode, each.getKey(), round.target));
    }
  }

  /** A message that every importer sends, and the status that it must get. */
  private record Round(int opcode, Uuid target, int status) {}

  @ZhpeTest(
      id = "scripted-import-statuses",
      rule = "UUID_IMPORT gives EINVAL for every status of the answer but 0.",
      sourced = "zhpe_msg.c zhpe_msg_send_UUID_IMPORT")
  void importStatuses(Rig rig) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Client client = fabric.open(rig);

    for (int status : statuses()) {
      Request.UuidImport request = new Request.UuidImport(fabric.nodes.get(0).newUuid(), 0);
      assertThat(fabric.call(client, request, status).result())
          .hasStatus(status == OK ? Errno.OK : Errno.EINVAL);
    }
  }

  @ZhpeTest(
      id = "scripted-free-statuses",
      rule =
          "UUID_FREE gives ENOENT if the owner has no such UUID, and EINVAL for its other errors."
              + " The UUID is freed all the same.",
      sourced = "zhpe_msg.c zhpe_msg_send_UUID_FREE")
  void freeStatuses(Rig rig) {
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Client client = fabric.open(rig);

    for (int status : statuses()) {
      // It is an importer too, since 12797ec uses freed memory when a UUID's last reference goes.
      Uuid owner = fabric.importInto(client, fabric.nodes.get(0).newImporterOf(client));
      Errno expected = status == OK ? Errno.OK : status == NO_UUID ? Errno.ENOENT : Errno.EINVAL;

      assertThat(fabric.call(client, new Request.UuidFree(owner), status).result())
          .hasStatus(expected);
      assertThat(client.call(Import.requestPage(owner, 0))).hasStatus(Errno.EINVAL);
    }
  }

  /** Those that have a name, and the ends of the range. */
  private static List<Integer> statuses() {
    return IntStream.concat(
            IntStream.rangeClosed(IO_ERROR, 1), IntStream.of(Byte.MIN_VALUE, Byte.MAX_VALUE))
        .boxed()
        .toList();
  }

  @ZhpeTest(
      id = "scripted-answers-in-any-order",
      rule =
          "Of several imports that wait at once, each takes its own answer: the one with all 16"
              + " bits of its id. A dump of the driver's queue disturbs none.",
      sourced = "zhpe_msg.c msg_state_search")
  void anyOrder(Rig rig) {
    rig.require(
        DriverModule.canBeUnloaded(rig),
        "a real driver, in which several processes can wait at once (--target vm)");
    ScriptedFabric fabric = new ScriptedFabric(rig, 1);
    Partner node = fabric.nodes.get(0);
    Client dumper = fabric.open(rig);
    List<Client> clients = Stream.generate(() -> fabric.open(rig.child().rig())).limit(4).toList();
    List<Waiting> waiting = new ArrayList<>();
    for (Client client : clients) {
      Request.UuidImport request = new Request.UuidImport(node.newUuid(), 0);
      OtherThread<Reply<?>> call = new OtherThread<>("UUID_IMPORT", () -> client.call(request));
      waiting.add(new Waiting(call, fabric.next("No IMPORT message came")));
    }
    List<Integer> ids = waiting.stream().map(each -> each.request.message().id()).toList();
    assertThat(ids).as("the ids of the messages").doesNotHaveDuplicates();

    dumper.ok(new Request.Feature(Request.Feature.DUMP_Q0));
    PeerMessage refused = waiting.get(0).request.message();
    IntStream.range(0, Short.SIZE)
        .map(bit -> refused.id() ^ 1 << bit)
        .filter(id -> !ids.contains(id))
        .mapToObj(id -> PeerMessage.request(UUID_IMPORT, id, 0, refused.source(), refused.target()))
        .forEach(other -> node.send(other.reply(node.context, PeerMessage.Answer.withoutKeys(OK))));

    for (int turn : List.of(2, 0, 3, 1)) {
      waiting.get(turn).request.answer(turn % 2 == 0 ? NO_UUID : OK);
      assertThat(waiting.get(turn).call.result(rig))
          .hasStatus(turn % 2 == 0 ? Errno.EINVAL : Errno.OK);
    }
  }

  private record Waiting(OtherThread<Reply<?>> call, Heard request) {}
}
