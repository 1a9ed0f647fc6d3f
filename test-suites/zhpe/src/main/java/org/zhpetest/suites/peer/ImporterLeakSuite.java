package org.zhpetest.suites.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;

import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;

/** What a driver keeps of another node's importers. Only an unload shows that. */
@Tag("peer")
@ZhpeSuite("peer")
final class ImporterLeakSuite {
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
}
