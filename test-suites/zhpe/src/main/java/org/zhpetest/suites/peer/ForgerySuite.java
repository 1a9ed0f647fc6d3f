package org.zhpetest.suites.peer;

import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.GCID_MISMATCH;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;
import static org.zhpetest.suites.internal.PeerMessage.UUID_TEARDOWN;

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
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.PeerMessage.Answer;

/**
 * Requests from a scripted node in the name of a real process, which is on the driver's own node
 * or, with {@code direction=out}, on a second one.
 */
@Tag("peer")
@ZhpeSuite(value = "peer", betweenNodes = true)
final class ForgerySuite {
  /** The request that is forged. */
  enum Forged {
    IMPORT,
    FREE,
    TEARDOWN
  }

  @ZhpeTest(
      id = "scripted-forged",
      rule =
          "A message that claims another node's GCID is refused without keys, and changes nothing"
              + " for the process that it names.",
      sourced = "zhpe_msg.c msg_req_UUID_IMPORT, msg_req_UUID_FREE and msg_req_UUID_TEARDOWN",
      needs = {Need.LOOPBACK, Need.DRIVER_MESSAGES})
  void forged(@Sweep Forged message, Rig rig, Client client, Child child) {
    ScriptedPeer forger = ScriptedPeer.of(rig, client);
    Client victim = new Client(child.rig());
    Uuid own = client.init().uuid();
    Uuid claimed = victim.init().uuid();

    switch (message) {
      case IMPORT -> {
        assertRefused(forger.ask(UUID_IMPORT, claimed, own));
        assertThat(victim.call(new Request.UuidImport(own, 0)))
            .as("the true import, which is refused if the forged one is on record")
            .succeeded();
      }
      case FREE -> {
        victim.ok(new Request.UuidImport(own, 0));
        assertRefused(forger.ask(UUID_FREE, claimed, own));
        // UUID_FREE would show it too, but between nodes that may crash 12797ec.
        client.close();
        assertThat(victim.call(Import.requestPage(own, 0)))
            .as("the closed owner's memory, which only an importer on record is told to forget")
            .hasStatus(EINVAL);
      }
      case TEARDOWN -> {
        client.ok(new Request.UuidImport(claimed, 0));
        assertRefused(forger.ask(UUID_TEARDOWN, claimed, own));
        assertThat(client.call(Import.requestPage(claimed, 0)))
            .as("the memory of the UUID, which must still be imported")
            .succeeded();
      }
    }
  }

  private static void assertRefused(Answer answer) {
    Answer refusal = Answer.withoutKeys(GCID_MISMATCH);
    assertThat(answer).as("the answer to a message in another's name").isEqualTo(refusal);
  }
}
