package org.zhpetest.api.raw;

/**
 * A request, with the fields of its C struct. Fields are unsigned, and are cut to the struct's
 * widths but not checked.
 *
 * @param <R> the body of its response
 */
public sealed interface Request<R extends Response> {
  /** In a slice mask: the slices in bits 0 to 3 are binding, not a hint. */
  int SLICE_DEMAND = 0x80;

  /** INIT. */
  record Init() implements Request<Response.Init> {}

  /** MR_REG. */
  record MrReg(long vaddr, long len, long access) implements Request<Response.MrReg> {}

  /** MR_REG_EXT. {@code activeUptr} is the address of the program's 64-bit use counter. */
  record MrRegExt(long vaddr, long len, long access, long activeUptr)
      implements Request<Response.MrReg> {}

  /** MR_FREE. */
  record MrFree(long vaddr, long len, long access, long rspZaddr)
      implements Request<Response.Empty> {}

  /** NOP, which HPE's driver declares but refuses with EIO. */
  record Nop(long seq) implements Request<Response.Nop> {}

  /** RMR_IMPORT. */
  record RmrImport(Uuid uuid, long rspZaddr, long len, long access)
      implements Request<Response.RmrImport> {}

  /** RMR_FREE. */
  record RmrFree(Uuid uuid, long rspZaddr, long len, long access, long reqAddr)
      implements Request<Response.Empty> {}

  /** UUID_IMPORT. */
  record UuidImport(Uuid uuid, Uuid mgrUuid, int uuFlags) implements Request<Response.Empty> {
    public static final int IS_FAM = 1;

    public UuidImport(Uuid uuid, int uuFlags) {
      this(uuid, new Uuid(0, 0), uuFlags);
    }
  }

  /** UUID_FREE. */
  record UuidFree(Uuid uuid) implements Request<Response.Empty> {}

  /** XQALLOC. */
  record XqAlloc(int cmdqEnt, int cmplqEnt, int trafficClass, int priority, int sliceMask)
      implements Request<Response.XqAlloc> {
    public XqAlloc(int entries, int sliceMask) {
      this(entries, entries, 0, 0, sliceMask);
    }
  }

  /** XQFREE. */
  record XqFree(Response.XqInfo info) implements Request<Response.Empty> {}

  /** RQALLOC. */
  record RqAlloc(int cmplqEnt, int sliceMask) implements Request<Response.RqAlloc> {}

  /** RQALLOC_SPECIFIC. {@code qspecific} is a context id, or 0 for any. */
  record RqAllocSpecific(int cmplqEnt, int qspecific) implements Request<Response.RqAlloc> {}

  /** RQFREE. */
  record RqFree(Response.RqInfo info) implements Request<Response.Empty> {}

  /** FEATURE. */
  record Feature(long features) implements Request<Response.Feature> {
    public static final long MR_OVERLAP_CHECKING = 1;
    public static final long DUMP_Q0 = 2;
  }
}
