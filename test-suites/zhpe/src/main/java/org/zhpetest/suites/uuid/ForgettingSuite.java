package org.zhpetest.suites.uuid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.ALREADY_THERE;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;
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
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.Release;

/** No request shows a leaked UUID, but the driver's answers to messages about it do. */
@Tag("uuid")
@ZhpeSuite("uuid")
final class ForgettingSuite {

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
    assertThat(peer.ask(UUID_IMPORT, importer, own).status())
        .as("IMPORT again")
        .isEqualTo(ALREADY_THERE);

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

    assertThat(peer.ask(UUID_TEARDOWN, importer, owner.init().uuid()).status())
        .as("TEARDOWN of the importer")
        .isEqualTo(NO_UUID);
  }
}
