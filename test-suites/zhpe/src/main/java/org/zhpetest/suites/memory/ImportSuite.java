package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.api.raw.Response.NO_ADDRESS;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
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

/** RMR_IMPORT and RMR_FREE. Most tests import, but never touch, a FAM that need not exist. */
@Tag("memory")
@ZhpeSuite("memory")
final class ImportSuite {
  private static final long ADDRESS = 0x1242;

  /** A field of RMR_FREE. */
  enum Field {
    GCID,
    RSP_ZADDR,
    LEN,
    ACCESS,
    REQ_ADDR
  }

  /** How two imports of one address can differ. */
  static final List<Field> DIFFERENCES = List.of(Field.LEN, Field.ACCESS);

  @ZhpeTest(
      id = "import",
      rule = "Remote memory can be imported, freed once, and imported again.",
      sourced = "zhpe_memreg.c zhpe_user_req_RMR_FREE")
  void basicCycle(Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);

    for (int round = 0; round < 2; round++) {
      Import remote = Import.page(rig, client, fam, ADDRESS);
      assertThatAddress("mmap offset without REQ_CPU", remote.offset()).isEqualTo(NO_ADDRESS);
      assertThat(client.call(remote.free())).succeeded();
      assertThat(client.call(remote.free())).hasStatus(ENOENT);
    }
  }

  @ZhpeTest(
      id = "import-access",
      rule = "RMR_IMPORT gives EINVAL unless the access is remote.",
      sourced = "zhpe_memreg.c zhpe_user_req_RMR_IMPORT")
  void everyAccess(@Sweep boolean individual, Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);

    for (long bits = 0; bits <= (Access.LOCAL | Access.REMOTE); bits++) {
      long access = bits | (individual ? Access.INDIVIDUAL : 0);
      if ((bits & Access.REMOTE) == 0) {
        assertThat(client.call(new Request.RmrImport(fam, ADDRESS, PAGE_BYTES, access)))
            .hasStatus(EINVAL);
      } else {
        client.ok(Import.of(rig, client, fam, ADDRESS, PAGE_BYTES, access).free());
      }
    }
  }

  @ZhpeTest(
      id = "import-unknown-uuid",
      rule = "RMR_IMPORT gives EINVAL unless that very UUID has been imported.",
      sourced = "zhpe_memreg.c zhpe_user_req_RMR_IMPORT")
  void unknownUuid(Client client) {
    Uuid fam = MadeUp.importedFam(client);

    for (Uuid unknown :
        List.of(new Uuid(fam.high(), fam.low() ^ 1), MadeUp.alias(client), client.init().uuid())) {
      assertThat(client.call(Import.requestPage(unknown, ADDRESS))).hasStatus(EINVAL);
    }
  }

  @ZhpeTest(
      id = "import-several-gcids",
      rule =
          "Imports of the same addresses from several GCIDs are separate, and can be freed in any"
              + " order.",
      sourced = "zhpe_memreg.c rmr_cmp")
  void severalGcids(Rig rig, Client client) {
    Random order = new Random(rig.random().nextLong());
    List<Uuid> owners = new ArrayList<>();
    for (int difference : List.of(1, 2, 1 << 12, 1 << 27)) {
      owners.add(MadeUp.on(client, MadeUp.stranger(client).gcid() ^ difference));
    }
    owners.forEach(uuid -> client.ok(new Request.UuidImport(uuid, Request.UuidImport.IS_FAM)));
    List<Import> imports = new ArrayList<>();
    for (long address : List.of(PAGE_BYTES, 0L, 2 * PAGE_BYTES)) {
      Collections.shuffle(owners, order);
      owners.forEach(uuid -> imports.add(Import.page(rig, client, uuid, address)));
    }
    assertThat(imports).extracting(Import::reqAddr).doesNotHaveDuplicates();

    Collections.shuffle(imports, order);
    for (Import remote : imports) {
      assertThat(client.call(remote.free())).succeeded();
      assertThat(client.call(remote.free())).hasStatus(ENOENT);
    }
  }

  @ZhpeTest(
      id = "import-free-mismatch",
      rule = "RMR_FREE with any one field wrong gives ENOENT and frees nothing.",
      sourced = "zhpe_memreg.c rmr_search")
  void freeMismatch(@Sweep Field wrong, Rig rig, Client client) {
    Import remote = Import.page(rig, client, MadeUp.importedFam(client), ADDRESS);

    boolean narrow = wrong == Field.GCID || wrong == Field.ACCESS;
    for (long error : narrow ? List.of(1L, 8L, 1L << 27) : List.of(1L, 1L << 32)) {
      Request.RmrFree request =
          new Request.RmrFree(
              MadeUp.on(client, remote.uuid().gcid() ^ (wrong == Field.GCID ? (int) error : 0)),
              remote.rspZaddr() ^ (wrong == Field.RSP_ZADDR ? error : 0),
              remote.len() ^ (wrong == Field.LEN ? error : 0),
              remote.access() ^ (wrong == Field.ACCESS ? error : 0),
              remote.reqAddr() ^ (wrong == Field.REQ_ADDR ? error : 0));
      assertThat(client.call(request)).hasStatus(ENOENT);
    }
    assertThat(client.call(remote.free())).succeeded();
  }

  @ZhpeTest(
      id = "import-user-flags",
      rule = "The three user flags are no part of an import's identity.",
      sourced = "zhpe_memreg.c zhpe_user_req_RMR_FREE")
  void userFlags(@Sweep({4, 5, 6}) int bit, Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);
    long access = Access.REMOTE | 1L << bit;
    long address = Import.of(rig, client, fam, ADDRESS, PAGE_BYTES, access).reqAddr();

    Request.RmrFree free =
        new Request.RmrFree(fam, ADDRESS, PAGE_BYTES, access ^ Access.USER_FLAGS, address);
    assertThat(client.call(free)).succeeded();
  }

  @ZhpeTest(
      id = "import-twice",
      rule = "Repeating an import gives the same answer, and takes one more RMR_FREE.",
      sourced = "zhpe_memreg.c rmr_insert",
      needs = Need.EXPENDABLE_KERNEL)
  void twice(Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);
    Import first = Import.page(rig, client, fam, ADDRESS);

    Import second = Import.page(rig, client, fam, ADDRESS);

    assertThatAddress("req_addr of the repeated import", second.reqAddr())
        .isEqualTo(first.reqAddr());
    assertThatAddress("offset of the repeated import", second.offset()).isEqualTo(first.offset());
    assertThat(second.pgPs()).as("pg_ps of the repeated import").isEqualTo(first.pgPs());

    for (Errno expected : List.of(Errno.OK, Errno.OK, ENOENT)) {
      assertThat(client.call(first.free())).hasStatus(expected);
    }
  }

  @ZhpeTest(
      id = "import-same-address",
      rule =
          "Imports of one address that differ in length or access are each freed by their own"
              + " fields.",
      sourced = "zhpe_memreg.c rmr_cmp")
  void sameAddress(@Sweep(from = "DIFFERENCES") Field other, Rig rig, Client client) {
    Uuid fam = MadeUp.importedFam(client);
    Import first = Import.page(rig, client, fam, ADDRESS);
    long length = other == Field.LEN ? 2 * PAGE_BYTES : PAGE_BYTES;
    long access = other == Field.ACCESS ? Access.GET_REMOTE : Access.REMOTE;
    Import second = Import.of(rig, client, fam, ADDRESS, length, access);

    assertThat(client.call(second.free())).succeeded();
    assertThat(client.call(first.free())).succeeded();
  }
}
