package org.zhpetest.suites.internal;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;

import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;

/** A process with a page that others may read and write. */
public record Exporter(Rig rig, Client client, Memory page, Registration region) {
  public static Exporter in(Rig rig) {
    return of(rig, rig.memory(PAGE_BYTES));
  }

  public static Exporter of(Rig rig, Memory page) {
    Client client = new Client(rig);
    return new Exporter(rig, client, page, Registration.of(client, page, Registration.EXPORTED));
  }

  public Uuid uuid() {
    return client.init().uuid();
  }

  /** Imports another's UUID and page, and checks that they can be reached. */
  public Import reach(Exporter owner) {
    client.ok(new Request.UuidImport(owner.uuid(), 0));
    Import imported = Import.page(rig, client, owner.uuid(), owner.region.rspZaddr());
    assertReaches(imported, owner);
    return imported;
  }

  /** Imports its own page under a made-up alias, and checks that it can be reached. */
  public Import reachItself() {
    Import imported =
        Import.page(rig, client, new RawLoopback(rig, client).uuid(), region.rspZaddr());
    assertReaches(imported, this);
    return imported;
  }

  public void assertReaches(Import imported, Exporter owner) {
    RawLoopback.assertLeadsTo(rig, client, imported.reqAddr(), owner.page, 0);
  }
}
