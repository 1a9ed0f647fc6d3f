package org.zhpetest.suites.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.PeerMessage;

/** Requests that a scripted node sends to the driver. */
@Tag("peer")
@ZhpeSuite("peer")
final class PeerRequestSuite {
  /** The rest are replies to nothing, which an emulated driver drops far sooner than it answers. */
  private static final int REQUESTS_PER_RING = 128;

  /** The flood ends when the queue has been full this often. */
  private static final int ENOUGH_REFUSALS = 100;

  /** A driver may keep up, so the flood also ends after this many rings' worth. */
  private static final int MOST_RINGS = 4;

  // The node sends faster than the driver reads.
  @ZhpeTest(
      id = "scripted-flood",
      rule =
          "In a flood of messages the driver answers each request that its queue took, once, and"
              + " afterwards it still answers and imports.",
      sourced = "zhpe_msg.c zhpe_msg_worker")
  void flood(Rig rig, Client client) {
    ScriptedPeer peer = ScriptedPeer.of(rig, client);
    Uuid own = client.init().uuid();

    Map<Integer, PeerMessage> awaited = sendFlood(rig, peer, own);

    // Two CPUs may take messages at once, so the replies have no order.
    while (!awaited.isEmpty()) {
      PeerMessage reply = peer.receive(awaited.size() + " request(s) of the flood got no reply");
      PeerMessage request = awaited.remove(reply.id());
      if (request == null) {
        throw new AssertionError("The driver sent a second reply, or one to no request: " + reply);
      }
      int status = reply.answerTo(request, DriverQueue.context(rig)).status();
      assertThat(status).as("the status of a FREE message from no importer").isEqualTo(NO_UUID);
    }
    int status = peer.ask(UUID_IMPORT, peer.newUuid(), own).status();
    assertThat(status).as("the status of an IMPORT message after the flood").isEqualTo(OK);
    peer.grant(peer.startImport());
  }

  // Only an unload shows what a driver keeps of another node's importers.
  @ZhpeTest(
      id = "scripted-importer-of-freed-uuid",
      rule = "A process that frees its UUID while another node has imported it leaks nothing.",
      sourced = "zhpe_uuid.c zhpe_free_local_uuid")
  void importerOfFreedUuid(Rig rig) {
    DriverModule module = new DriverModule(rig);
    module.startAfresh();
    Client owner = rig.own(new Client(rig));
    ScriptedPeer importer = ScriptedPeer.of(rig, owner);

    assertThat(importer.ask(UUID_IMPORT, importer.newUuid(), owner.init().uuid()).status())
        .isEqualTo(OK);

    owner.ok(new Request.UuidFree(owner.init().uuid()));
    importer.closeClient();

    module.assertUnloadsWithoutLeak();
  }

  /** Returns the requests that the driver's queue took, by their ids. */
  private static Map<Integer, PeerMessage> sendFlood(Rig rig, ScriptedPeer peer, Uuid own) {
    long ring = DriverQueue.entries(rig);
    long spacing = Math.max(1, ring / REQUESTS_PER_RING);
    Uuid stranger = peer.newUuid();
    PeerMessage noise = ScriptedPeer.replyTo(peer.request(UUID_FREE, own, stranger), OK);
    Map<Integer, PeerMessage> requests = new HashMap<>();
    long sent = 0;
    long refused = 0;
    for (; refused < ENOUGH_REFUSALS && sent < MOST_RINGS * ring; sent++) {
      PeerMessage message = sent % spacing == 0 ? peer.request(UUID_FREE, stranger, own) : noise;
      if (!peer.offer(message)) {
        refused++;
      } else if (!message.isReply()) {
        requests.put(message.id(), message);
      }
    }
    rig.step("the flood had " + sent + " messages, of which " + refused + " found the queue full");
    return requests;
  }
}
