package org.zhpetest.suites.internal;

import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;

/** An MR_REG that succeeded: what was asked, and what the driver answered. */
public record Registration(
    long vaddr, long len, long access, long rspZaddr, int pgPs, long physaddr) {
  /** Access for a region that others may read and write through an entry of its own. */
  public static final long EXPORTED = Access.REMOTE | Access.INDIVIDUAL;

  /** Access for the responder entry that regions without INDIVIDUAL share. */
  public static final long ZMMU_ONLY = Access.REMOTE | Access.ZMMU_ONLY;

  public static Registration of(Client client, Memory memory, long access) {
    return of(client, memory.address(), memory.length(), access);
  }

  public static Registration of(Client client, long vaddr, long len, long access) {
    Response.MrReg answer = client.ok(new Request.MrReg(vaddr, len, access));
    return new Registration(
        vaddr, len, access, answer.rspZaddr(), answer.pgPs(), answer.physaddr());
  }

  /** The address of the first byte, for a command. */
  public long local(Rig rig) {
    return rig.parameters().isSet("no_iommu") ? physaddr : vaddr;
  }

  /** The same MR_REG again. */
  public Request.MrReg request() {
    return new Request.MrReg(vaddr, len, access);
  }

  public Request.MrFree free() {
    return new Request.MrFree(vaddr, len, access, rspZaddr);
  }

  /** The request for all of it, for GET and PUT, by a process that knows its owner by this UUID. */
  public Request.RmrImport importFrom(Uuid owner) {
    return new Request.RmrImport(owner, rspZaddr, len, Access.REMOTE);
  }
}
