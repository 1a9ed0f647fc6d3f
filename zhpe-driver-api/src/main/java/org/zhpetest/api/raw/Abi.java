package org.zhpetest.api.raw;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.BitNames;
import org.zhpetest.api.os.Errno;

/** The structs of one request and of its response, and their forms as bytes and as text. */
@API(status = API.Status.INTERNAL)
public record Abi(Opcode opcode, MessageLayout request, MessageLayout response) {
  public static final int VERSION_1 = 1;
  public static final int RESPONSE_BIT = 0x80;

  public static final int HEADER_BYTES = MessageLayout.HEADER.size();
  public static final MessageLayout.Member VERSION = MessageLayout.HEADER.member("version");
  public static final MessageLayout.Member OPCODE = MessageLayout.HEADER.member("opcode");
  public static final MessageLayout.Member INDEX = MessageLayout.HEADER.member("index");
  public static final MessageLayout.Member STATUS = MessageLayout.HEADER.member("status");

  private static final long CACHE_MODE = Access.REQ_CPU_UC;

  private static final Map<String, BitNames> BIT_FIELDS =
      Map.of(
          "access",
          BitNames.inOrder("GET", "PUT", "GET_REMOTE", "PUT_REMOTE", "FLAG0", "FLAG1", "FLAG2")
              .with(Access.INDIVIDUAL, "INDIVIDUAL")
              .with(Access.REQ_CPU, "REQ_CPU")
              .with(CACHE_MODE, Access.REQ_CPU_WC, "REQ_CPU_WC")
              .with(CACHE_MODE, Access.REQ_CPU_WT, "REQ_CPU_WT")
              .with(CACHE_MODE, Access.REQ_CPU_UC, "REQ_CPU_UC")
              .with(Access.ZMMU_ONLY, "ZMMU_ONLY"),
          "slice_mask",
          BitNames.inOrder("slice0", "slice1", "slice2", "slice3")
              .with(Request.SLICE_DEMAND, "SLICE_DEMAND"),
          "uu_flags",
          BitNames.inOrder("IS_FAM"),
          "features",
          BitNames.inOrder("MR_OVERLAP_CHECKING", "DUMP_Q0"));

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

  private static final Map<MessageLayout, Abi> BY_REQUEST =
      ALL.stream().collect(Collectors.toMap(Abi::request, abi -> abi));

  private static <R extends Response> Abi row(
      Opcode opcode, Class<? extends Request<R>> request, Class<R> response) {
    return new Abi(opcode, MessageLayout.of(request), MessageLayout.of(response));
  }

  public static Abi of(Opcode opcode) {
    return ALL.get(opcode.number());
  }

  public static Abi of(Request<?> request) {
    MessageLayout struct = MessageLayout.of(request.getClass());
    return requireNonNull(BY_REQUEST.get(struct));
  }

  /** A response with {@code body}, or with zeros if there is none. */
  public byte[] encodeResponse(int index, Errno status, @Nullable Response body) {
    byte[] bytes = header(response, opcode.number() | RESPONSE_BIT, index);
    STATUS.put(bytes, -status.number());
    if (body != null) {
      MessageLayout.of(body.getClass()).write(body, bytes);
    }
    return bytes;
  }

  public Request<?> decodeRequest(byte[] bytes) {
    return (Request<?>) request.read(bytes);
  }

  /** The body of a response of the right size. */
  public Response decodeResponse(byte[] bytes) {
    return (Response) response.read(bytes);
  }

  /** A request as its opcode and fields, or a response as its fields. */
  public static String describe(Object message) {
    StringBuilder text = new StringBuilder();
    if (message instanceof Request<?> request) {
      text.append(of(request).opcode.name());
    }
    MessageLayout.forEachValue(
        message,
        (name, value) ->
            text.append(text.isEmpty() ? "" : " ")
                .append(name)
                .append('=')
                .append(text(name, value)));
    return text.toString();
  }

  /** A response of the right size as its status and, after a success, its fields. */
  public String describeResponse(byte[] bytes) {
    return describeOutcome(status(bytes), decodeResponse(bytes));
  }

  static String describeOutcome(Errno status, Response body) {
    return status.isOk() ? ("0 " + describe(body)).strip() : "-" + status;
  }

  static Errno status(byte[] response) {
    return new Errno(-(int) STATUS.get(response));
  }

  private static String text(String name, Object value) {
    BitNames bits = BIT_FIELDS.getOrDefault(name, BitNames.NONE);
    if (value instanceof Integer number) {
      return bits.describe(Integer.toUnsignedLong(number));
    }
    return value instanceof Long number ? bits.describe(number) : value.toString();
  }

  static byte[] header(MessageLayout struct, int opcode, int index) {
    byte[] bytes = new byte[struct.size()];
    VERSION.put(bytes, VERSION_1);
    OPCODE.put(bytes, opcode);
    INDEX.put(bytes, index);
    return bytes;
  }
}
