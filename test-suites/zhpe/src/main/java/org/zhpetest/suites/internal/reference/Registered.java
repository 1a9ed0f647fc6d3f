package org.zhpetest.suites.internal.reference;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.suites.internal.reference.ReferenceMemory.Range;

/** A region that was registered, and may have been freed since. */
public final class Registered {
  public final ReferenceFile file;
  public final Uuid owner;
  public final Request.MrReg request;
  public final Response.MrReg answer;
  private final Range bytes;
  private final @Nullable Registered sharedEntry;

  Registered(ReferenceFile file, Request.MrReg request, Response.MrReg answer, Range bytes) {
    this.file = file;
    this.owner = requireNonNull(file.uuid());
    this.request = request;
    this.answer = answer;
    this.bytes = bytes;
    this.sharedEntry = file.sharedEntry().orElse(null);
  }

  public int length() {
    return (int) request.len();
  }

  /** Bytes counted from the region's start; they may lie outside it. */
  public Range range(int from, int length) {
    return new Range(bytes.memory(), bytes.offset() + from, length);
  }

  public boolean isLive() {
    return file.regions().contains(this);
  }

  /** Whether it is live, and a region of {@code user} with this access. */
  public boolean serves(ReferenceFile user, long access) {
    return isLive() && file.equals(user) && has(access);
  }

  /** Whether it has any of these access bits. */
  public boolean has(long access) {
    return (request.access() & access) != 0;
  }

  public boolean hasOwnEntry() {
    return has(Access.REMOTE) && has(Access.INDIVIDUAL | Access.ZMMU_ONLY);
  }

  /** The region through whose responder entry this one is reached. */
  Registered entry() {
    return hasOwnEntry() ? this : requireNonNull(sharedEntry);
  }

  /** zhpe_memreg.c umem_rsp_zaddr, which follows the shared entry of the moment. */
  public long responderAddressNow() {
    if (hasOwnEntry()) {
      return answer.rspZaddr();
    }
    return file.sharedEntry()
        .filter(shared -> has(Access.REMOTE))
        .map(shared -> shared.answer.rspZaddr() + request.vaddr() - shared.request.vaddr())
        .orElse(Response.NO_ADDRESS);
  }

  /** The pages of its own responder entry. */
  public PageRange pages() {
    return PageRange.around(answer.rspZaddr(), request.len(), answer.pgPs());
  }
}
