package org.zhpetest.suites.internal;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;

import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;

/** An RMR_IMPORT that succeeded: what was asked, and what the driver answered. */
public record Import(
    Uuid uuid, long rspZaddr, long len, long access, long reqAddr, long offset, int pgPs) {
  /** Access for an import that can be mapped for loads and stores. */
  public static final long CPU_VISIBLE = Access.REMOTE | Access.REQ_CPU;

  /**
   * A CPU-visible import is freed before the device closes, however the test ends: 12797ec corrupts
   * the kernel's heap if close finds one.
   */
  public static Import of(Rig rig, Client client, Uuid uuid, long rspZaddr, long len, long access) {
    Response.RmrImport answer = client.ok(new Request.RmrImport(uuid, rspZaddr, len, access));
    Import made =
        new Import(uuid, rspZaddr, len, access, answer.reqAddr(), answer.offset(), answer.pgPs());
    if ((access & Access.REQ_CPU) != 0) {
      rig.own(() -> client.call(made.free()));
    }
    return made;
  }

  /** The request for one page. It sends no packet, and succeeds only if the owner is imported. */
  public static Request.RmrImport requestPage(Uuid owner, long address) {
    return new Request.RmrImport(owner, address, PAGE_BYTES, Access.REMOTE);
  }

  /** One page, for GET and PUT. */
  public static Import page(Rig rig, Client client, Uuid owner, long address) {
    return of(rig, client, owner, address, PAGE_BYTES, Access.REMOTE);
  }

  public Request.RmrFree free() {
    return new Request.RmrFree(uuid, rspZaddr, len, access, reqAddr);
  }
}
