package org.zhpetest.suites.uuid;

import static org.zhpetest.api.os.Errno.ECONNREFUSED;
import static org.zhpetest.api.os.Errno.EEXIST;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ETIME;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.RawLoopback;

/** UUID_IMPORT. Close is left to free the imports, since UUID_FREE of one may crash 12797ec. */
@Tag("uuid")
@ZhpeSuite("uuid")
final class UuidImportSuite {
  private static final int IS_FAM = Request.UuidImport.IS_FAM;
  private static final String UNREACHABLE =
      "Does a message to a GCID that nothing has complete with an error, or is it lost?";

  @ZhpeTest(
      id = "fam",
      rule =
          "A UUID with the FAM flag is imported without asking anyone, whatever the other flags and"
              + " the manager.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_IMPORT")
  void fam(@Sweep boolean extras, Client client) {
    Uuid uuid = MadeUp.stranger(client);
    assertThat(client.call(Import.requestPage(uuid, 0))).hasStatus(EINVAL);

    Request.UuidImport withExtras = new Request.UuidImport(uuid, client.init().uuid(), -1);
    assertThat(client.call(extras ? withExtras : new Request.UuidImport(uuid, IS_FAM))).succeeded();
    assertThat(client.call(Import.requestPage(uuid, 0))).succeeded();
  }

  @ZhpeTest(
      id = "fam-twice",
      rule =
          "Importing a FAM's UUID again gives EEXIST, with or without the flag, and it stays"
              + " imported.",
      sourced = "zhpe_uuid.h zhpe_remote_uuid_alloc_and_insert")
  void famTwice(Client client) {
    Uuid uuid = MadeUp.importedFam(client);

    assertThat(client.call(new Request.UuidImport(uuid, IS_FAM))).hasStatus(EEXIST);
    assertThat(client.call(new Request.UuidImport(uuid, 0))).hasStatus(EEXIST);
    assertThat(client.call(Import.requestPage(uuid, 0))).succeeded();
  }

  @ZhpeTest(
      id = "every-bit-counts",
      rule = "UUIDs that differ in any one bit are imported separately.",
      sourced = "zhpe_uuid.h zhpe_uuid_cmp")
  void everyBitCounts(Client client) {
    Uuid base = MadeUp.importedFam(client);
    List<Uuid> uuids = new ArrayList<>();
    for (int bit = 0; bit < Long.SIZE; bit++) {
      uuids.add(new Uuid(base.high() ^ 1L << bit, base.low()));
      uuids.add(new Uuid(base.high(), base.low() ^ 1L << bit));
    }

    for (Errno expected : List.of(Errno.OK, EEXIST)) {
      for (Uuid uuid : uuids) {
        assertThat(client.call(new Request.UuidImport(uuid, IS_FAM))).hasStatus(expected);
      }
    }
  }

  @ZhpeTest(
      id = "alias",
      rule =
          "With loopback, any made-up UUID with the bridge's GCID stands for the process that"
              + " imports it.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_IMPORT",
      needs = Need.LOOPBACK)
  void alias(Rig rig, Client client) {
    for (int i = 0; i < 3; i++) {
      assertStandsForClient(rig, client, Uuid.of(client.gcid(), client.init().uuid().low() + i));
    }
  }

  @ZhpeTest(
      id = "alias-twice",
      rule = "Importing an alias again gives EEXIST, and it stays imported.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_IMPORT",
      needs = Need.LOOPBACK)
  void aliasTwice(@Sweep boolean fam, Client client) {
    Request.UuidImport request = new Request.UuidImport(MadeUp.alias(client), fam ? IS_FAM : 0);

    assertThat(client.call(request)).succeeded();
    assertThat(client.call(request)).hasStatus(EEXIST);
    assertThat(client.call(Import.requestPage(request.uuid(), 0))).succeeded();
  }

  @ZhpeTest(
      id = "own",
      rule = "With loopback, a process may import its own UUID and reach its memory through it.",
      sourced = "zhpe_uuid.c zhpe_uuid_tracker_insert",
      needs = Need.LOOPBACK)
  void own(Rig rig, Client client) {
    Uuid own = client.init().uuid();
    assertThat(client.call(Import.requestPage(own, 0))).hasStatus(EINVAL);

    assertStandsForClient(rig, client, own);

    assertThat(client.call(new Request.UuidImport(own, 0))).hasStatus(EEXIST);
  }

  @ZhpeTest(
      id = "no-loopback",
      rule = "Without loopback, importing a UUID with the bridge's GCID gives EINVAL, even as FAM.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_IMPORT",
      needs = Need.NO_LOOPBACK)
  void noLoopback(@Sweep boolean fam, Client client) {
    for (Uuid uuid : List.of(MadeUp.alias(client), client.init().uuid())) {
      assertThat(client.call(new Request.UuidImport(uuid, fam ? IS_FAM : 0))).hasStatus(EINVAL);
      assertThat(client.call(Import.requestPage(uuid, 0))).hasStatus(EINVAL);
    }
  }

  @ZhpeTest(
      id = "no-loopback-neighbours",
      rule = "A UUID whose GCID differs from the bridge's in any one of 28 bits is not local.",
      sourced = "zhpe_uuid.c zhpe_gcid_from_uuid",
      needs = Need.NO_LOOPBACK)
  void noLoopbackNeighbours(Client client) {
    for (int bit = 1; bit <= Uuid.MAX_GCID; bit <<= 1) {
      Uuid neighbour = MadeUp.on(client, client.gcid() ^ bit);
      assertThat(client.call(new Request.UuidImport(neighbour, IS_FAM))).succeeded();
    }
  }

  // The driver's own queue carries these messages, and must outlive their errors.
  @ZhpeTest(
      id = "unreachable",
      rule = "Importing a UUID whose node does not answer gives ECONNREFUSED or ETIME.",
      inferred = UNREACHABLE,
      needs = Need.QUEUES_SURVIVE_ERRORS)
  void unreachable(Client client) {
    assertUnanswered(client, MadeUp.stranger(client));
  }

  @ZhpeTest(
      id = "refused-import-undone",
      rule = "A UUID whose import was refused is not imported.",
      inferred = UNREACHABLE,
      needs = Need.QUEUES_SURVIVE_ERRORS)
  void refusedImportUndone(Client client) {
    Uuid uuid = MadeUp.stranger(client);
    assertUnanswered(client, uuid);

    assertThat(client.call(Import.requestPage(uuid, 0))).hasStatus(EINVAL);
    assertUnanswered(client, uuid);
  }

  @ZhpeTest(
      id = "close-frees-fam",
      rule = "Close frees an imported FAM's UUID, even while its memory is imported.",
      sourced = "zhpe_uuid.c zhpe_free_remote_uuids")
  void releaseFreesFam(Rig rig, Client client) {
    Uuid uuid = MadeUp.importedFam(client);
    client.ok(Import.requestPage(uuid, 0));
    client.close();

    Client next = new Client(rig);

    assertThat(next.call(Import.requestPage(uuid, 0))).hasStatus(EINVAL);
    assertThat(next.call(new Request.UuidImport(uuid, IS_FAM))).succeeded();
    assertThat(next.call(Import.requestPage(uuid, 0))).succeeded();
  }

  @ZhpeTest(
      id = "close-frees-local",
      rule = "Close frees a process's own UUID and its aliases, which can then stand for another.",
      sourced = "zhpe_core.c zhpe_release",
      needs = Need.LOOPBACK)
  void releaseFreesLocal(@Sweep boolean own, Rig rig, Client client) {
    Uuid uuid = own ? client.init().uuid() : MadeUp.alias(client);
    assertStandsForClient(rig, client, uuid);
    client.close();

    Client next = new Client(rig);

    assertThat(next.call(Import.requestPage(uuid, 0))).hasStatus(EINVAL);
    assertStandsForClient(rig, next, uuid);
  }

  @ZhpeTest(
      id = "close-of-mutual-importers",
      rule =
          "Two processes of one node that import each other can close in turn, and leave nothing.",
      sourced = "zhpe_uuid.c zhpe_free_remote_uuids",
      needs = Need.LOOPBACK)
  void closeOfMutualImporters(Rig rig, Client client) {
    Client other = new Client(rig.child().rig());
    Uuid gone = other.init().uuid();
    client.ok(new Request.UuidImport(gone, 0));
    other.ok(new Request.UuidImport(client.init().uuid(), 0));
    other.close();

    assertThat(client.call(Import.requestPage(gone, 0))).hasStatus(EINVAL);
  }

  private static void assertUnanswered(Client client, Uuid uuid) {
    Reply<Response.Empty> reply = client.call(new Request.UuidImport(uuid, 0));
    assertThat(reply.status()).as("%s", reply).isIn(ECONNREFUSED, ETIME);
  }

  private static void assertStandsForClient(Rig rig, Client client, Uuid uuid) {
    RawLoopback loopback = new RawLoopback(rig, client, uuid);
    Memory page = rig.memory(PAGE_BYTES);
    loopback.assertLeadsTo(loopback.reach(page), page, 0);
  }
}
