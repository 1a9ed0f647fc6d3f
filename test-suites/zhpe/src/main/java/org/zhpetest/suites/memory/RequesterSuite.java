package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Errno.ENOSPC;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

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
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.RawQueue;

/** The entries of the requester ZMMU that imports take. */
@Tag("memory")
@ZhpeSuite("memory")
final class RequesterSuite {
  private static final String INVALID_ENTRY =
      "Does a read through an invalid requester entry complete with an error?";

  @ZhpeTest(
      id = "import-grid",
      rule =
          "An import's page is chosen as a region's is, and its address keeps the offset in that"
              + " page.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_alloc")
  void grid(@Sweep Grids.Shape shape, Rig rig, Client client) {
    Grids.Span span = shape.in(Grids.requester(rig, false));

    Uuid fam = MadeUp.importedFam(client);

    Import remote = Import.of(rig, client, fam, span.address(), span.length(), Access.REMOTE);

    span.assertPlacedAt(remote.reqAddr(), remote.pgPs());
    assertThatAddress("req_addr", remote.reqAddr())
        .isGreaterThanOrEqualTo(Grids.LOWEST_HIDDEN_ADDRESS);
  }

  @ZhpeTest(
      id = "import-straddling",
      rule = "An import that crosses a page boundary takes both pages.",
      sourced = "zhpe_zmmu.c zmmu_pg_page_size")
  void straddling(Rig rig, Client client) {
    long page = Grids.requester(rig, false).smallest().pageBytes();
    Uuid fam = MadeUp.importedFam(client);

    Import across = Import.of(rig, client, fam, page - 1, 2, Access.REMOTE);

    assertApart(across, Import.of(rig, client, fam, 4 * page, 1, Access.REMOTE));
  }

  @ZhpeTest(
      id = "import-longer",
      rule =
          "A longer import of an address that is already imported gets entries for all its length.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_alloc")
  void longer(Rig rig, Client client) {
    long page = Grids.requester(rig, false).smallest().pageBytes();
    Uuid fam = MadeUp.importedFam(client);
    Import.of(rig, client, fam, page - 1, 1, Access.REMOTE);

    Import longer = Import.of(rig, client, fam, page - 1, 2, Access.REMOTE);

    assertApart(longer, Import.of(rig, client, fam, 4 * page, 1, Access.REMOTE));
  }

  @ZhpeTest(
      id = "import-no-space",
      rule = "An import that its grid has no room for gives ENOSPC and leaves nothing behind.",
      sourced = "zhpe_zmmu.c zmmu_find_pte_range",
      needs = Need.EXPENDABLE_KERNEL)
  void noSpace(Rig rig, Client client) {
    long bytes = Grids.requester(rig, false).largest().bytes();
    Uuid fam = MadeUp.importedFam(client);

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThat(client.call(new Request.RmrImport(fam, 0, bytes + 1, Access.REMOTE)))
          .hasStatus(ENOSPC);
    }
    client.ok(Import.page(rig, client, fam, 0).free());
  }

  @ZhpeTest(
      id = "import-entry-given-back",
      rule = "RMR_FREE and close give an import's entry back for the next to take.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_free")
  void entryGivenBack(Rig rig, Client client) {
    long page = Grids.requester(rig, false).smallest().pageBytes();
    Uuid fam = MadeUp.importedFam(client);
    Import first = Import.page(rig, client, fam, 0);

    // Each has another address, or it would share an entry that had been leaked.
    client.ok(first.free());
    assertThatAddress("req_addr after RMR_FREE", Import.page(rig, client, fam, page).reqAddr())
        .isEqualTo(first.reqAddr());

    client.close();
    Client next = new Client(rig);
    Import again = Import.page(rig, next, MadeUp.importedFam(next), 2 * page);
    assertThatAddress("req_addr after close", again.reqAddr()).isEqualTo(first.reqAddr());
  }

  @ZhpeTest(
      id = "import-gone-after-free",
      rule = "The address of a freed import leads nowhere.",
      inferred = INVALID_ENTRY,
      needs = Need.LOOPBACK)
  void goneAfterFree(Rig rig) {
    Exporter process = Exporter.in(rig);
    Import remote = process.reachItself();

    process.client().ok(remote.free());

    RawQueue.assertUnreachable(rig, process.client(), remote.reqAddr());
  }

  @ZhpeTest(
      id = "import-gone-after-close",
      rule = "The address of an import leads nowhere once its owner has closed the device.",
      inferred = INVALID_ENTRY,
      needs = Need.LOOPBACK)
  void goneAfterClose(Rig rig) {
    Exporter process = Exporter.in(rig);
    long address = process.reachItself().reqAddr();

    process.client().close();

    // The region takes its old entry again, so that a stale import would find something to read.
    RawQueue.assertUnreachable(rig, Exporter.of(rig, process.page()).client(), address);
  }

  private static void assertApart(Import one, Import other) {
    if (one.reqAddr() + one.len() > other.reqAddr()
        && other.reqAddr() + other.len() > one.reqAddr()) {
      throw new AssertionError(
          "The import of %s bytes at req_addr %#x runs into that of other memory at %#x"
              .formatted(one.len(), one.reqAddr(), other.reqAddr()));
    }
  }
}
