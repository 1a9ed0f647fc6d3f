package org.zhpetest.suites.uuid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.PeerMessage;

/**
 * The messages behind UUID_IMPORT and UUID_FREE, which a driver sends even to itself. To have one
 * refused, a test sends the same message first, in the requester's name.
 */
@Tag("uuid")
@ZhpeSuite("uuid")
final class MessageSuite {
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

  @ZhpeTest(
      id = "import-message-refused",
      rule = "UUID_IMPORT gives EINVAL if the owner's driver refuses it.",
      sourced = "zhpe_msg.c zhpe_msg_send_UUID_IMPORT",
      needs = Need.LOOPBACK)
  void importRefused(Rig rig, Child child) {
    Client importer = new Client(child.rig());
    PeerDriver peer = new PeerDriver(rig);
    Uuid owner = peer.uuid();
    assertThat(peer.ask(PeerMessage.UUID_IMPORT, importer.init().uuid(), owner).status()).isZero();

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
    assertThat(peer.ask(PeerMessage.UUID_FREE, importer.init().uuid(), owner).status()).isZero();

    assertThat(importer.call(new Request.UuidFree(owner))).hasStatus(ENOENT);
    assertThat(importer.call(new Request.UuidImport(owner, 0))).succeeded();
  }
}
