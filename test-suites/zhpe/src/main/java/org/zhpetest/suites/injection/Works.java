package org.zhpetest.suites.injection;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;

/** Checks that what a call has given can be used, and that what it has freed is gone. */
final class Works {
  private static final int WORD = Long.BYTES;

  private Works() {}

  /** Has the bridge write to a page of the client's through both ZMMUs. */
  static void checkDataMoves(Rig process, Client client) {
    Memory page = process.memory(PAGE_BYTES);
    checkLeadsTo(process, client, new RawLoopback(process, client).reach(page), page, 0);
  }

  /** Checks that a requester address leads to a word of {@code memory}. */
  static void checkLeadsTo(Rig process, Client client, long address, Memory memory, long offset) {
    try (XdmQueue queue = new XdmQueue(client.raw(), new Request.XqAlloc(2, 0))) {
      checkLeadsTo(process, queue, address, memory, offset);
    }
  }

  static void checkLeadsTo(Rig rig, XdmQueue queue, long address, Memory memory, long offset) {
    Bytes word = rig.payload(WORD);
    rig.background(WORD).copyTo(memory, offset);
    RawQueue.succeed(rig, queue, new Command().putImmediate(address, word.toArray()));
    RawQueue.succeed(rig, queue, new Command().sync());
    assertThat(Bytes.of(memory)).holds(offset, word);
  }

  /** Whether the client may import an owner's memory, which takes an import of its UUID. */
  static boolean hasImported(Client client, Uuid owner) {
    Request.RmrImport page = Import.requestPage(owner, 0);
    Reply<Response.RmrImport> reply = client.call(page);
    if (reply.status().equals(Errno.EINVAL)) {
      return false;
    }
    client.ok(freeOf(page, reply.orThrow()));
    return true;
  }

  static Request.RmrFree freeOf(Request.RmrImport asked, Response.RmrImport answer) {
    return new Request.RmrFree(
        asked.uuid(), asked.rspZaddr(), asked.len(), asked.access(), answer.reqAddr());
  }

  /**
   * A TEARDOWN of a UUID on this bridge tells whether the driver still has a record of it. To
   * kmemleak such a record is in use, since the driver's table holds it.
   */
  static void checkForgotten(PeerDriver asker, Uuid uuid, String whose) {
    check(
        asker.ask(PeerMessage.UUID_TEARDOWN, uuid, new Uuid(0, 0)).status() == PeerMessage.NO_UUID,
        "The driver keeps a record of %s",
        whose);
  }

  static Errno errnoOf(Runnable call) {
    try {
      call.run();
      return Errno.OK;
    } catch (ErrnoException e) {
      return e.errno();
    }
  }
}
