package org.zhpetest.suites.uuid;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.ALREADY_THERE;
import static org.zhpetest.suites.internal.PeerMessage.GCID_MISMATCH;
import static org.zhpetest.suites.internal.PeerMessage.NOT_LOCAL;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UNKNOWN_OPCODE;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.internal.PeerMessage.Answer;

/** What a driver answers to the messages of others. */
@Tag("uuid")
@ZhpeSuite("uuid")
final class AnswersSuite {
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

    Answer first = peer.ask(PeerMessage.UUID_IMPORT, importer, owner);
    Answer second = peer.ask(PeerMessage.UUID_IMPORT, importer, owner);
    List<Integer> frees =
        Stream.generate(() -> peer.ask(PeerMessage.UUID_FREE, importer, owner).status())
            .limit(2)
            .toList();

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

    for (int opcode : List.of(PeerMessage.UUID_IMPORT, PeerMessage.UUID_FREE)) {
      assertThat(
              List.of(
                  peer.ask(opcode, foreign, own),
                  peer.ask(opcode, own, foreign),
                  peer.ask(opcode, own, unknown)))
          .as("the answers to opcode %d", opcode)
          .containsExactly(
              new Answer(GCID_MISMATCH, 0, 0),
              new Answer(NOT_LOCAL, 0, 0),
              new Answer(NO_UUID, 0, 0));
    }
    assertThat(peer.ask(PeerMessage.UUID_TEARDOWN, foreign, own).status()).isEqualTo(GCID_MISMATCH);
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
      assertThat(peer.ask(PeerMessage.UUID_FREE, own, unknown).status()).isEqualTo(NO_UUID);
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

    peer.send(PeerMessage.VERSION + 1, PeerMessage.UUID_FREE, own, own);
    peer.send(PeerMessage.VERSION, PeerMessage.UUID_FREE | PeerMessage.REPLY, own, own);

    // An answer to either would come before these.
    for (int opcode : List.of(0, PeerMessage.UUID_TEARDOWN + 1)) {
      assertThat(peer.ask(opcode, own, own).status())
          .as("the status for opcode %d", opcode)
          .isEqualTo(UNKNOWN_OPCODE);
    }
  }
}
