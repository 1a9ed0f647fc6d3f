package org.zhpetest.suites.memory;

import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.Registration;

/**
 * Where the page grids lie. Two that overlapped would send one's accesses through the other's
 * entries.
 */
@Tag("memory")
@ZhpeSuite("memory")
final class GridPlaceSuite {
  @ZhpeTest(
      id = "grid-places",
      rule =
          "Each grid that the CPU does not see starts at the lowest aligned address from 256 TiB"
              + " that the grids named before it leave free.",
      sourced = "zhpe_zmmu.c zmmu_find_addr_range")
  void places(@Sweep boolean requester, Rig rig, Client client) {
    Uuid owner = MadeUp.importedFam(client);
    NavigableMap<Long, Long> endsByBase = new TreeMap<>();

    for (Grids.Grid grid : Grids.asNamed(rig, requester ? "req_page_grid" : "rsp_page_grid", ":")) {
      long base = Grids.LOWEST_HIDDEN_ADDRESS;
      for (Map.Entry<Long, Long> earlier : endsByBase.entrySet()) {
        if (base + grid.bytes() > earlier.getKey() && base < earlier.getValue()) {
          base = (earlier.getValue() + grid.pageBytes() - 1) & -grid.pageBytes();
        }
      }
      endsByBase.put(base, base + grid.bytes());

      long address;
      if (requester) {
        address = Import.of(rig, client, owner, 0, grid.pageBytes(), Access.REMOTE).reqAddr();
      } else {
        Registration page = Registration.of(client, 0, grid.pageBytes(), Registration.ZMMU_ONLY);
        client.ok(page.free());
        address = page.rspZaddr();
      }
      assertThatAddress("the first page of " + grid, address).isEqualTo(base);
    }
  }
}
