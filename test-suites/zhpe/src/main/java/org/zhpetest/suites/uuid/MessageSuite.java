package org.zhpetest.suites.uuid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.ALREADY_THERE;
import static org.zhpetest.suites.internal.PeerMessage.Answer.withoutKeys;
import static org.zhpetest.suites.internal.PeerMessage.GCID_MISMATCH;
import static org.zhpetest.suites.internal.PeerMessage.NOT_LOCAL;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UNKNOWN_OPCODE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;
import static org.zhpetest.suites.internal.PeerMessage.UUID_TEARDOWN;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.internal.PeerMessage.Answer;
import org.zhpetest.suites.internal.Release;

/**
 * The messages behind UUID_IMPORT and UUID_FREE, which a driver sends even to itself, and its
 * answers to those of others. No request shows a leaked UUID, but the answers do.
 */
@Tag("uuid")
@ZhpeSuite("uuid")
final class MessageSuite {
  private static final int KEY_BITS = 20;
  private static final int BEYOND_THE_LAP = 100;

  @ZhpeTest(
      id = "message-import",
      rule =
          "An IMPORT message is answered with the owner's two keys, once, and a FREE message undoes"
              + " it, once.",
      sourced = "zhpe_msg.c msg_req_UUID_IMPORT")
  void importAndFree(Rig rig) {
    PeerDriver peer = new PeerDriver(rig);
    Uuid owner = peer.uuid();
    Uuid importer = Uuid.of(owner.gcid(), owner.low());

    Answer first = peer.ask(UUID_IMPORT, importer, owner);
    Answer second = peer.ask(UUID_IMPORT, importer, owner);
    List<Integer> frees =
        Stream.generate(() -> peer.ask(UUID_FREE, importer, owner).status()).limit(2).toList();

    int shared = first.readOnlyKey() & ((1 << KEY_BITS) - 1);
    assertThat(first).isEqualTo(new Answer(OK, 2 << KEY_BITS | shared, 3 << KEY_BITS | shared));
    assertThat(second).isEqualTo(new Answer(ALREADY_THERE, 0, 0));
    assertThat(frees).as("the statuses of two FREEs").containsExactly(OK, NO_UUID);
  }

  @ZhpeTest(
      id = "message-refused",
      rule =
          "A message is refused, without keys, if its source is not the sender's, or its target is"
              + " foreign or unknown.",
      sourced = "zhpe_msg.c msg_req_UUID_FREE")
  void refused(Rig rig) {
    PeerDriver peer = new PeerDriver(rig);
    Uuid own = peer.uuid();
    Uuid unknown = Uuid.of(own.gcid(), own.low());
    Uuid foreign = Uuid.of(own.gcid() ^ Uuid.MAX_GCID, own.low());

    for (int opcode : List.of(UUID_IMPORT, UUID_FREE)) {
      String what = "the answer to opcode " + opcode;
      assertThat(peer.ask(opcode, foreign, own)).as(what).isEqualTo(withoutKeys(GCID_MISMATCH));
      assertThat(peer.ask(opcode, own, foreign)).as(what).isEqualTo(withoutKeys(NOT_LOCAL));
      assertThat(peer.ask(opcode, own, unknown)).as(what).isEqualTo(withoutKeys(NO_UUID));
    }
    assertThat(peer.ask(UUID_TEARDOWN, foreign, own).status()).isEqualTo(GCID_MISMATCH);
  }

  @ZhpeTest(
      id = "message-lap",
      rule =
          "The driver goes on answering after its own rings, of msg_qsize entries, have wrapped.",
      sourced = "zhpe_msg.c msg_rdm_get_cmpl")
  void lap(Rig rig) {
    PeerDriver peer = new PeerDriver(rig);
    Uuid own = peer.uuid();
    Uuid unknown = Uuid.of(own.gcid(), own.low());
    long ring = DriverQueue.entries(rig);

    for (long sent = 0; sent < ring + BEYOND_THE_LAP; sent++) {
      assertThat(peer.ask(UUID_FREE, own, unknown).status()).isEqualTo(NO_UUID);
    }
  }

  @ZhpeTest(
      id = "message-unknown",
      rule =
          "A message of another version, or a reply to nothing, is dropped, and an unknown opcode"
              + " is answered as such.",
      sourced = "zhpe_msg.c process_msg")
  void unknown(Rig rig) {
    PeerDriver peer = new PeerDriver(rig);
    Uuid own = peer.uuid();

    peer.send(PeerMessage.VERSION + 1, UUID_FREE, own, own);
    peer.send(PeerMessage.VERSION, UUID_FREE | PeerMessage.REPLY, own, own);

    // An answer to either would come before these.
    for (int opcode : List.of(0, UUID_TEARDOWN + 1)) {
      Answer answer = peer.ask(opcode, own, own);
      assertThat(answer.status()).as("the status for opcode %d", opcode).isEqualTo(UNKNOWN_OPCODE);
    }
  }

  @ZhpeTest(
      id = "forgets-own",
      rule = "A UUID that its process has given up can be neither imported nor torn down.",
      sourced = "zhpe_uuid.c zhpe_free_local_uuid")
  void own(@Sweep Release by, Rig rig, Child child) {
    PeerDriver peer = new PeerDriver(rig);
    Client other = new Client(child.rig());
    Uuid gone = other.init().uuid();
    Uuid own = peer.uuid();

    if (by == Release.FREE) {
      other.ok(new Request.UuidFree(gone));
    } else {
      child.end(Child.End.EXIT);
    }

    assertThat(peer.ask(UUID_IMPORT, own, gone).status()).as("IMPORT").isEqualTo(NO_UUID);
    assertThat(peer.ask(UUID_TEARDOWN, gone, own).status()).as("TEARDOWN").isEqualTo(NO_UUID);
  }

  @ZhpeTest(
      id = "forgets-closed-importer",
      rule = "A close sends a FREE message for each UUID that the process had imported.",
      sourced = "zhpe_uuid.c zhpe_notify_remote_uuids",
      needs = Need.LOOPBACK)
  void closedImporter(Rig rig, Child child) {
    PeerDriver peer = new PeerDriver(rig);
    Client other = new Client(child.rig());
    Uuid importer = other.init().uuid();
    Uuid own = peer.uuid();
    other.ok(new Request.UuidImport(own, 0));
    Answer again = peer.ask(UUID_IMPORT, importer, own);
    assertThat(again.status()).as("IMPORT again").isEqualTo(ALREADY_THERE);

    child.end(Child.End.EXIT);

    assertThat(peer.ask(UUID_FREE, importer, own).status()).as("FREE again").isEqualTo(NO_UUID);
  }

  @ZhpeTest(
      id = "forgets-importers",
      rule = "A close drops the UUIDs that the driver knew only as the process's importers.",
      sourced = "zhpe_uuid.c teardown_local_uuid")
  void importers(Rig rig, Child child) {
    PeerDriver peer = new PeerDriver(rig);
    Client owner = new Client(child.rig());
    Uuid importer = MadeUp.alias(owner);
    assertThat(peer.ask(UUID_IMPORT, importer, owner.init().uuid()).status()).isEqualTo(OK);

    child.end(Child.End.EXIT);

    Answer teardown = peer.ask(UUID_TEARDOWN, importer, owner.init().uuid());
    assertThat(teardown.status()).as("TEARDOWN of the importer").isEqualTo(NO_UUID);
  }

  @ZhpeTest(
      id = "reply-wakes",
      rule =
          "A reply ends the wait for it: an import that is answered does not last all of"
              + " kmsg_timeout.",
      sourced = "zhpe_msg.c process_msg",
      needs = Need.LOOPBACK)
  void replyWakes(Rig rig, Client client) {
    Duration timeout = DriverQueue.timeout(rig);

    // A busy machine may hold up one import, but hardly both.
    for (int attempt = 0; attempt < 2; attempt++) {
      long start = System.nanoTime();
      client.ok(new Request.UuidImport(Uuid.of(client.gcid(), rig.random().nextLong()), 0));
      if (System.nanoTime() - start < timeout.toNanos()) {
        return;
      }
    }
    throw new AssertionError(
        "Two UUID_IMPORTs each succeeded only after kmsg_timeout, %s s, had run out"
            .formatted(timeout.toSeconds()));
  }

  // To have a message refused, these tests send the same one first, in the requester's name.
  @ZhpeTest(
      id = "import-message-refused",
      rule = "UUID_IMPORT gives EINVAL if the owner's driver refuses it.",
      sourced = "zhpe_msg.c zhpe_msg_send_UUID_IMPORT",
      needs = Need.LOOPBACK)
  void importRefused(Rig rig, Child child) {
    Client importer = new Client(child.rig());
    PeerDriver peer = new PeerDriver(rig);
    Uuid owner = peer.uuid();
    assertThat(peer.ask(UUID_IMPORT, importer.init().uuid(), owner).status()).isZero();

    assertThat(importer.call(new Request.UuidImport(owner, 0))).hasStatus(EINVAL);
  }

  @ZhpeTest(
      id = "free-message-refused",
      rule =
          "UUID_FREE gives ENOENT if the owner's driver has forgotten the importer, and frees the"
              + " UUID all the same.",
      sourced = "zhpe_msg.c zhpe_msg_send_UUID_FREE",
      needs = Need.LOOPBACK)
  void freeRefused(Rig rig, Child child) {
    Client importer = new Client(child.rig());
    PeerDriver peer = new PeerDriver(rig);
    Uuid owner = peer.uuid();
    importer.ok(new Request.UuidImport(owner, 0));
    assertThat(peer.ask(UUID_FREE, importer.init().uuid(), owner).status()).isZero();

    assertThat(importer.call(new Request.UuidFree(owner))).hasStatus(ENOENT);
    assertThat(importer.call(new Request.UuidImport(owner, 0))).succeeded();
  }
}
