package org.zhpetest.suites.lifecycle;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;

import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;

/** A process with a page that others may read and write. */
record Exporter(Rig rig, Client client, Memory page, Registration region) {
  static Exporter in(Rig rig) {
    return of(rig, rig.memory(PAGE_BYTES));
  }

  static Exporter of(Rig rig, Memory page) {
    Client client = new Client(rig);
    return new Exporter(rig, client, page, Registration.of(client, page, Registration.EXPORTED));
  }

  Uuid uuid() {
    return client.init().uuid();
  }

  /** Imports another's UUID and page, and checks that they can be reached. */
  Import reach(Exporter owner) {
    client.ok(new Request.UuidImport(owner.uuid(), 0));
    Import imported = Import.page(rig, client, owner.uuid(), owner.region.rspZaddr());
    assertReaches(imported, owner);
    return imported;
  }

  void assertReaches(Import imported, Exporter owner) {
    RawLoopback.assertLeadsTo(rig, client, imported.reqAddr(), owner.page, 0);
  }
}
