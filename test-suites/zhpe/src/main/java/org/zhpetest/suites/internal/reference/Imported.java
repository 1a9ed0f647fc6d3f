package org.zhpetest.suites.internal.reference;

import org.jspecify.annotations.Nullable;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;

/** Memory that was imported, and may have been freed or torn down since. */
public final class Imported {
  /** What comes of an access. */
  public enum Reach {
    /** It succeeds. */
    GRANTED,
    /** It fails and changes nothing. */
    REFUSED,
    /** As {@link #REFUSED}, but only until its ZMMU entry is given out again. */
    STALE,
    /** It fails, but the part within the region may have been done. */
    CUT_SHORT,
    /** HPE's source does not say. */
    UNKNOWN
  }

  public final ReferenceFile file;
  public final Request.RmrImport request;
  public final Response.RmrImport answer;

  /** Null for FAM. */
  public final @Nullable Registered region;

  Imported(
      ReferenceFile file,
      Request.RmrImport request,
      Response.RmrImport answer,
      @Nullable Registered region) {

    this.file = file;
    this.request = request;
    this.answer = answer;
    this.region = region;
  }

  public boolean isLive() {
    return file.imports().contains(this);
  }

  /** Whether it has any of these access bits. */
  public boolean has(long access) {
    return (request.access() & access) != 0;
  }

  /** The pages of its requester entry. */
  public PageRange pages() {
    return PageRange.around(answer.reqAddr(), request.len(), answer.pgPs());
  }

  /** zhpe_zmmu.c zmmu_req_pte_write and zmmu_rsp_pte_write. */
  public Reach reach(int at, int length, boolean writes, boolean rkeys) {
    if (region == null || !pages().hold(answer.reqAddr() + at, length)) {
      return Reach.UNKNOWN;
    }
    if (!isLive()) {
      boolean reused = file.driver.imports().anyMatch(other -> other.pages().overlap(pages()));
      return reused ? Reach.UNKNOWN : Reach.STALE;
    }
    Registered entry = region.entry();
    if (!entry.pages().hold(request.rspZaddr() + at, length)) {
      return Reach.UNKNOWN;
    }
    if (!entry.isLive()) {
      boolean reused =
          file.driver.responderEntries().anyMatch(other -> other.pages().overlap(entry.pages()));
      return reused ? Reach.UNKNOWN : Reach.STALE;
    }
    boolean inside = at >= 0 && at + length <= region.length();
    if (!region.hasOwnEntry() && !(inside && region.isLive())) {
      return Reach.UNKNOWN;
    }
    if (at + length <= 0 || at >= region.length()) {
      return Reach.REFUSED;
    }
    Reach rights = rights(entry, writes, rkeys);
    return inside || rights != Reach.GRANTED ? rights : Reach.CUT_SHORT;
  }

  private Reach rights(Registered entry, boolean writes, boolean rkeys) {
    boolean sendsWriteKey = has(Access.PUT_REMOTE);
    boolean takesWriteKey = entry.has(Access.PUT_REMOTE);
    if (writes) {
      return sendsWriteKey && takesWriteKey ? Reach.GRANTED : rkeys ? Reach.REFUSED : Reach.UNKNOWN;
    }
    boolean readable = has(Access.GET_REMOTE) && entry.has(Access.GET_REMOTE);
    return readable && (takesWriteKey || !sendsWriteKey) ? Reach.GRANTED : Reach.UNKNOWN;
  }
}
