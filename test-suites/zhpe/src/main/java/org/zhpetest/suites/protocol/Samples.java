package org.zhpetest.suites.protocol;

import java.util.Arrays;
import java.util.List;
import org.zhpetest.api.raw.Opcode;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;

/** A well-formed request of each kind. */
final class Samples {
  /** All but NOP, which has no handler. */
  static final List<Opcode> HANDLED =
      Arrays.stream(Opcode.values()).filter(opcode -> opcode != Opcode.NOP).toList();

  private Samples() {}

  /** Its fields are zeros, so that even a driver that acts on it takes or frees nothing. */
  static Request<?> of(Opcode opcode) {
    Uuid nil = new Uuid(0, 0);
    Response.Qcm qcm = new Response.Qcm(0, 0);
    Response.Ring ring = new Response.Ring(0, 0, 0);
    return switch (opcode) {
      case INIT -> new Request.Init();
      case MR_REG -> new Request.MrReg(0, 0, 0);
      case MR_FREE -> new Request.MrFree(0, 0, 0, 0);
      case NOP -> new Request.Nop(0);
      case RMR_IMPORT -> new Request.RmrImport(nil, 0, 0, 0);
      case RMR_FREE -> new Request.RmrFree(nil, 0, 0, 0, 0);
      case UUID_IMPORT -> new Request.UuidImport(nil, Request.UuidImport.IS_FAM);
      case UUID_FREE -> new Request.UuidFree(nil);
      case XQALLOC -> new Request.XqAlloc(0, 0);
      case XQFREE -> new Request.XqFree(new Response.XqInfo(qcm, ring, ring, 0, 0));
      case RQALLOC -> new Request.RqAlloc(0, 0);
      case RQFREE -> new Request.RqFree(new Response.RqInfo(qcm, ring, 0, 0, 0, 0, 0));
      case RQALLOC_SPECIFIC -> new Request.RqAllocSpecific(0, 0);
      case FEATURE -> new Request.Feature(0);
      case MR_REG_EXT -> new Request.MrRegExt(0, 0, 0, 0);
    };
  }
}
