package org.zhpetest.suites.protocol;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;

import java.util.Set;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;

/** Everything that a process can map. */
enum MappedThing {
  HANDLED,
  TRIGGERED,
  XDM_REGISTERS,
  COMMAND_RING,
  COMPLETION_RING,
  RDM_REGISTERS,
  RECEIVE_RING,
  WINDOW,
  READ_ONLY_WINDOW;

  /** Rings of four pages. */
  private static final int ENTRIES = 256;

  Memory map(Rig rig, Client client) {
    return map(rig, client, Protection.READ_WRITE);
  }

  /** Makes one and maps it. The mapping goes before what it maps. */
  Memory map(Rig rig, Client client, Set<Protection> protection) {
    QueueKind.Area area = make(rig, client);
    return rig.own(
        client.file().mmap(area.offset(), area.size(), protection, Set.of(MapFlag.SHARED)));
  }

  QueueKind.Area make(Rig rig, Client client) {
    Response.Init init = client.init();
    return switch (this) {
      case HANDLED -> new QueueKind.Area(init.localSharedOffset(), init.localSharedSize());
      case TRIGGERED -> new QueueKind.Area(init.globalSharedOffset(), init.globalSharedSize());
      case XDM_REGISTERS -> ofQueue(client, QueueKind.XDM, 0);
      case COMMAND_RING -> ofQueue(client, QueueKind.XDM, 1);
      case COMPLETION_RING -> ofQueue(client, QueueKind.XDM, 2);
      case RDM_REGISTERS -> ofQueue(client, QueueKind.RDM, 0);
      case RECEIVE_RING -> ofQueue(client, QueueKind.RDM, 1);
      case WINDOW -> window(rig, client, Access.REMOTE);
      case READ_ONLY_WINDOW -> window(rig, client, Access.GET_REMOTE);
    };
  }

  private static QueueKind.Area ofQueue(Client client, QueueKind kind, int area) {
    return kind.describe(client.ok(kind.request(ENTRIES, 0))).areas().get(area);
  }

  private static QueueKind.Area window(Rig rig, Client client, long access) {
    rig.require(
        rig.has(Need.LOOPBACK) && rig.has(Need.LOAD_STORE), "loopback and a load/store window");
    long address =
        Registration.of(client, rig.memory(PAGE_BYTES), Registration.EXPORTED).rspZaddr();
    Uuid alias = new RawLoopback(rig, client).uuid();
    Import imported = Import.of(rig, client, alias, address, PAGE_BYTES, access | Access.REQ_CPU);
    return new QueueKind.Area(imported.offset(), PAGE_BYTES);
  }
}
