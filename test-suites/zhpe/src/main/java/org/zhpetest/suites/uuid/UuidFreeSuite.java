package org.zhpetest.suites.uuid;

import static org.zhpetest.api.os.Errno.EBADRQC;
import static org.zhpetest.api.os.Errno.EBUSY;
import static org.zhpetest.api.os.Errno.ECONNREFUSED;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.ETIME;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;

/** UUID_FREE. At 12797ec, one that drops an imported UUID's last reference uses freed memory. */
@Tag("uuid")
@ZhpeSuite("uuid")
final class UuidFreeSuite {
  @ZhpeTest(
      id = "free-unknown",
      rule = "Freeing a UUID that was never imported gives ENOENT.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_FREE")
  void freeUnknown(Client client) {
    Uuid fam = MadeUp.importedFam(client);
    Uuid own = client.init().uuid();

    Uuid besideFam = new Uuid(fam.high(), fam.low() ^ 1);
    Uuid besideOwn = new Uuid(own.high(), own.low() ^ 1);
    for (Uuid unknown : List.of(new Uuid(0, 0), MadeUp.alias(client), besideFam, besideOwn)) {
      assertThat(client.call(new Request.UuidFree(unknown))).hasStatus(ENOENT);
    }
  }

  @ZhpeTest(
      id = "free-fam-in-use",
      rule = "Freeing a FAM's UUID gives EBUSY while any of its memory is imported.",
      sourced = "zhpe_uuid.c _free_uuid_node")
  void freeFamInUse(Rig rig, Client client) {
    assertBusyWhileImported(rig, client, MadeUp.importedFam(client));
  }

  @ZhpeTest(
      id = "free-alias-in-use",
      rule = "Freeing an alias gives EBUSY while any of its memory is imported.",
      sourced = "zhpe_uuid.c _free_uuid_node",
      needs = Need.LOOPBACK)
  void freeAliasInUse(Rig rig, Client client) {
    assertBusyWhileImported(rig, client, new RawLoopback(rig, client).uuid());
  }

  @ZhpeTest(
      id = "free-own-with-region",
      rule = "Freeing one's own UUID gives EBUSY until all regions are freed.",
      sourced = "zhpe_uuid.c zhpe_free_local_uuid")
  void freeOwnWithRegion(@Sweep boolean pinned, Rig rig, Client client) {
    Request.UuidFree freeOwn = new Request.UuidFree(client.init().uuid());
    long access = pinned ? Access.LOCAL : Registration.ZMMU_ONLY;
    Registration region = Registration.of(client, rig.memory(PAGE_BYTES), access);

    assertThat(client.call(freeOwn)).hasStatus(EBUSY);
    assertThat(client.call(region.free())).succeeded();
    assertThat(client.call(freeOwn)).succeeded();
  }

  @ZhpeTest(
      id = "free-own-with-import",
      rule = "Freeing one's own UUID gives EBUSY while another is imported.",
      sourced = "zhpe_uuid.c zhpe_free_local_uuid")
  void freeOwnWithImport(Client client) {
    MadeUp.importedFam(client);

    assertThat(client.call(new Request.UuidFree(client.init().uuid()))).hasStatus(EBUSY);
    assertThat(client.call(new Request.Feature(0))).succeeded();
  }

  @ZhpeTest(
      id = "free-own-with-queue",
      rule =
          "Queues do not keep one's own UUID from being freed, and are still there after the next"
              + " INIT.",
      sourced = "zhpe_uuid.c zhpe_free_local_uuid")
  void freeOwnWithQueue(@Sweep QueueKind kind, Client client) {
    Allocated queue = kind.allocate(client, 0);

    assertThat(client.call(new Request.UuidFree(client.init().uuid()))).succeeded();

    assertThat(client.call(queue.free())).hasStatus(EBADRQC);
    client.ok(new Request.Init());
    assertThat(client.call(queue.free())).succeeded();
  }

  @ZhpeTest(
      id = "free-fam",
      rule = "A FAM's UUID can be freed once its memory is no longer imported.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_FREE",
      needs = Need.EXPENDABLE_KERNEL)
  void freeFam(Rig rig, Client client) {
    assertCanBeFreed(rig, client, MadeUp.importedFam(client));
  }

  // Only a guest's leak guards can fail this one.
  @ZhpeTest(
      id = "close-imported-importer",
      rule = "A process can close while it is imported on its own node and has imported a FAM.",
      sourced = "zhpe_uuid.c zhpe_free_remote_uuids",
      needs = Need.LOOPBACK)
  void closeImportedImporter(Rig rig) {
    Client other = rig.own(new Client(rig.child().rig()));
    Uuid closed;
    try (Client client = new Client(rig)) {
      closed = client.init().uuid();
      MadeUp.importedFam(client);
      other.ok(new Request.UuidImport(closed, 0));
    }

    assertThat(other.call(new Request.UuidFree(closed))).hasStatus(ENOENT);
  }

  @ZhpeTest(
      id = "free-alias",
      rule = "An alias can be freed once its memory is no longer imported.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_FREE",
      needs = {Need.LOOPBACK, Need.EXPENDABLE_KERNEL})
  void freeAlias(Rig rig, Client client) {
    assertCanBeFreed(rig, client, new RawLoopback(rig, client).uuid());
  }

  @ZhpeTest(
      id = "free-refused",
      rule = "Freeing a UUID whose import was refused gives ENOENT.",
      inferred = "Does a message to a GCID that nothing has complete with an error, or is it lost?",
      needs = {Need.QUEUES_SURVIVE_ERRORS, Need.EXPENDABLE_KERNEL})
  void freeRefused(Client client) {
    Uuid uuid = MadeUp.stranger(client);
    assertThat(client.call(new Request.UuidImport(uuid, 0)).status()).isIn(ECONNREFUSED, ETIME);

    assertThat(client.call(new Request.UuidFree(uuid))).hasStatus(ENOENT);
  }

  private static void assertBusyWhileImported(Rig rig, Client client, Uuid uuid) {
    Import first = Import.page(rig, client, uuid, 0);
    Import second = Import.page(rig, client, uuid, PAGE_BYTES);

    for (Import next : List.of(first, second)) {
      assertThat(client.call(new Request.UuidFree(uuid))).hasStatus(EBUSY);
      assertThat(client.call(next.free())).succeeded();
    }
  }

  private static void assertCanBeFreed(Rig rig, Client client, Uuid uuid) {
    assertBusyWhileImported(rig, client, uuid);

    assertThat(client.call(new Request.UuidFree(uuid))).succeeded();

    assertThat(client.call(new Request.UuidFree(uuid))).hasStatus(ENOENT);
    assertThat(client.call(Import.requestPage(uuid, 0))).hasStatus(EINVAL);
    assertThat(client.call(new Request.UuidFree(client.init().uuid()))).succeeded();
  }
}
