package org.zhpetest.api.raw;

import java.util.List;
import org.apiguardian.api.API;

/** The structs and records of one request and of its response. */
@API(status = API.Status.INTERNAL)
public record Abi(
    Opcode opcode,
    Class<? extends Request<?>> requestType,
    Struct request,
    Class<? extends Response> responseType,
    Struct response) {
  public static final int VERSION_1 = 1;
  public static final int RESPONSE_BIT = 0x80;

  private static final Struct HEADER =
      new Struct().u8("version", "opcode").u16("index").u32("status");
  public static final int HEADER_BYTES = HEADER.size();
  public static final Struct.Member VERSION = HEADER.member("version");
  public static final Struct.Member OPCODE = HEADER.member("opcode");
  public static final Struct.Member INDEX = HEADER.member("index");
  public static final Struct.Member STATUS = HEADER.member("status");

  private static final Struct QCM = new Struct().u32("size").u64("off");
  private static final Struct RING = new Struct().u32("ent", "size").u64("off");
  private static final Struct ATTR =
      new Struct()
          .u32("max_tx_queues", "max_rx_queues", "max_tx_qlen", "max_rx_qlen")
          .u64("max_dma_len")
          .u32("num_slices");
  private static final Struct INIT =
      message()
          .u32("magic")
          .nested("attr", ATTR)
          .uuid("uuid")
          .u64("global_shared_offset")
          .u32("global_shared_size")
          .u64("local_shared_offset")
          .u32("local_shared_size");
  private static final Struct REGION = message().u64("rsp_zaddr").u32("pg_ps").u64("physaddr");
  private static final Struct XQ =
      message()
          .nested(
              "info",
              new Struct()
                  .nested("qcm", QCM)
                  .nested("cmdq", RING)
                  .nested("cmplq", RING)
                  .u8("slice", "queue"));
  private static final Struct RQ =
      message()
          .nested(
              "info",
              new Struct()
                  .nested("qcm", QCM)
                  .nested("cmplq", RING)
                  .u8("slice", "queue")
                  .u16("clump")
                  .u32("rspctxid", "irq_vector"));

  private static final List<Abi> ALL =
      List.of(
          new Abi(Opcode.INIT, Request.Init.class, message(), Response.Init.class, INIT),
          new Abi(
              Opcode.MR_REG,
              Request.MrReg.class,
              message().u64("vaddr", "len", "access"),
              Response.MrReg.class,
              REGION),
          statusOnly(
              Opcode.MR_FREE,
              Request.MrFree.class,
              message().u64("vaddr", "len", "access", "rsp_zaddr")),
          new Abi(
              Opcode.NOP,
              Request.Nop.class,
              message().u64("seq"),
              Response.Nop.class,
              message().u64("seq")),
          new Abi(
              Opcode.RMR_IMPORT,
              Request.RmrImport.class,
              message().uuid("uuid").u64("rsp_zaddr", "len", "access"),
              Response.RmrImport.class,
              message().u64("req_addr", "offset").u32("pg_ps")),
          statusOnly(
              Opcode.RMR_FREE,
              Request.RmrFree.class,
              message().uuid("uuid").u64("rsp_zaddr", "len", "access", "req_addr")),
          statusOnly(
              Opcode.UUID_IMPORT,
              Request.UuidImport.class,
              message().uuid("uuid", "mgr_uuid").u32("uu_flags")),
          statusOnly(Opcode.UUID_FREE, Request.UuidFree.class, message().uuid("uuid")),
          new Abi(
              Opcode.XQALLOC,
              Request.XqAlloc.class,
              message().u32("cmdq_ent", "cmplq_ent").u8("traffic_class", "priority", "slice_mask"),
              Response.XqAlloc.class,
              XQ),
          statusOnly(Opcode.XQFREE, Request.XqFree.class, XQ),
          new Abi(
              Opcode.RQALLOC,
              Request.RqAlloc.class,
              message().u32("cmplq_ent").u8("slice_mask"),
              Response.RqAlloc.class,
              RQ),
          statusOnly(Opcode.RQFREE, Request.RqFree.class, RQ),
          new Abi(
              Opcode.RQALLOC_SPECIFIC,
              Request.RqAllocSpecific.class,
              message().u32("cmplq_ent", "qspecific"),
              Response.RqAlloc.class,
              RQ),
          new Abi(
              Opcode.FEATURE,
              Request.Feature.class,
              message().u64("features"),
              Response.Feature.class,
              message().u64("features")),
          new Abi(
              Opcode.MR_REG_EXT,
              Request.MrRegExt.class,
              message().u64("vaddr", "len", "access", "active_uptr"),
              Response.MrReg.class,
              REGION));

  private static Struct message() {
    return new Struct().nested("hdr", HEADER);
  }

  private static Abi statusOnly(Opcode opcode, Class<? extends Request<?>> type, Struct request) {
    return new Abi(opcode, type, request, Response.Empty.class, message());
  }

  public static Abi of(Opcode opcode) {
    return ALL.get(opcode.number());
  }

  public static Abi of(Request<?> request) {
    for (Abi abi : ALL) {
      if (abi.requestType.isInstance(request)) {
        return abi;
      }
    }
    throw new IllegalArgumentException(request.getClass() + " is no request of the driver's");
  }
}
