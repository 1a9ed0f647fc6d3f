package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.suites.internal.Registration.EXPORTED;

import java.util.List;
import java.util.stream.Stream;
import org.zhpetest.api.os.Memory;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;

/** A write of one entry too many shows only where the next entry is in use. */
@ZhpeSuite("memory")
final class NeighbourEntrySuite {
  @ZhpeTest(
      id = "entry-neighbours",
      rule = "Freeing and refilling a ZMMU entry leaves the entries on both sides of it alone.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write",
      needs = Need.LOOPBACK)
  void neighbours(Rig rig, Client client) {
    RawLoopback loopback = new RawLoopback(rig, client);
    List<Reached> row = Stream.generate(() -> Reached.of(rig, client, loopback)).limit(3).toList();

    client.ok(row.get(1).imported.free());
    client.ok(row.get(1).region.free());
    Reached between = Reached.of(rig, client, loopback);

    for (Reached each : List.of(row.get(0), between, row.get(2))) {
      loopback.assertLeadsTo(each.imported.reqAddr(), each.page, 0);
    }
  }

  private record Reached(Memory page, Registration region, Import imported) {
    static Reached of(Rig rig, Client client, RawLoopback loopback) {
      Memory page = rig.memory(PAGE_BYTES);
      Registration region = Registration.of(client, page, EXPORTED);
      return new Reached(
          page, region, Import.page(rig, client, loopback.uuid(), region.rspZaddr()));
    }
  }
}
