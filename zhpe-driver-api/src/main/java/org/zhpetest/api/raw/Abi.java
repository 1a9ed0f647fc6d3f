package org.zhpetest.api.raw;

import java.util.List;
import org.apiguardian.api.API;

/** The structs of one request and of its response. */
@API(status = API.Status.INTERNAL)
public record Abi(Opcode opcode, MessageLayout request, MessageLayout response) {
  public static final int VERSION_1 = 1;
  public static final int RESPONSE_BIT = 0x80;

  public static final int HEADER_BYTES = MessageLayout.HEADER.size();
  public static final MessageLayout.Member VERSION = MessageLayout.HEADER.member("version");
  public static final MessageLayout.Member OPCODE = MessageLayout.HEADER.member("opcode");
  public static final MessageLayout.Member INDEX = MessageLayout.HEADER.member("index");
  public static final MessageLayout.Member STATUS = MessageLayout.HEADER.member("status");

  /** In the order of their opcodes. */
  private static final List<Abi> ALL =
      List.of(
          row(Opcode.INIT, Request.Init.class, Response.Init.class),
          row(Opcode.MR_REG, Request.MrReg.class, Response.MrReg.class),
          row(Opcode.MR_FREE, Request.MrFree.class, Response.Empty.class),
          row(Opcode.NOP, Request.Nop.class, Response.Nop.class),
          row(Opcode.RMR_IMPORT, Request.RmrImport.class, Response.RmrImport.class),
          row(Opcode.RMR_FREE, Request.RmrFree.class, Response.Empty.class),
          row(Opcode.UUID_IMPORT, Request.UuidImport.class, Response.Empty.class),
          row(Opcode.UUID_FREE, Request.UuidFree.class, Response.Empty.class),
          row(Opcode.XQALLOC, Request.XqAlloc.class, Response.XqAlloc.class),
          row(Opcode.XQFREE, Request.XqFree.class, Response.Empty.class),
          row(Opcode.RQALLOC, Request.RqAlloc.class, Response.RqAlloc.class),
          row(Opcode.RQFREE, Request.RqFree.class, Response.Empty.class),
          row(Opcode.RQALLOC_SPECIFIC, Request.RqAllocSpecific.class, Response.RqAlloc.class),
          row(Opcode.FEATURE, Request.Feature.class, Response.Feature.class),
          row(Opcode.MR_REG_EXT, Request.MrRegExt.class, Response.MrReg.class));

  private static <R extends Response> Abi row(
      Opcode opcode, Class<? extends Request<R>> request, Class<R> response) {
    return new Abi(opcode, MessageLayout.ofMessage(request), MessageLayout.ofMessage(response));
  }

  public static Abi of(Opcode opcode) {
    return ALL.get(opcode.number());
  }

  public static Abi of(Request<?> request) {
    MessageLayout struct = MessageLayout.ofMessage(request.getClass());
    return ALL.stream().filter(abi -> abi.request.equals(struct)).findFirst().orElseThrow();
  }
}
