package org.zhpetest.api;

import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Abi;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;

/** Imported memory of another process, another node or a FAM module. */
public final class RemoteRegion extends Handle implements AutoCloseable {
  private final Device device;
  private final Request.RmrImport request;
  private final Response.RmrImport response;
  private @Nullable Memory window;

  RemoteRegion(Device device, Request.RmrImport request, Response.RmrImport response) {
    this.device = device;
    this.request = request;
    this.response = response;
  }

  public long length() {
    return request.len();
  }

  /** The remote address of a byte, for a command. */
  public long at(long offset) {
    checkOpen();
    return response.reqAddr() + Objects.checkIndex(offset, length());
  }

  /**
   * The load/store window of an import with {@link Access#REQ_CPU}, read-only without {@link
   * Access#PUT_REMOTE}. It is not coherent: commit after storing, and invalidate before loading.
   */
  public synchronized Memory window() {
    checkOpen();
    if ((request.access() & Access.REQ_CPU) == 0) {
      throw new IllegalStateException(this + " is not CPU-visible");
    }
    if (window == null) {
      boolean writable = (request.access() & Access.PUT_REMOTE) != 0;
      Set<Protection> protection = writable ? Protection.READ_WRITE : Protection.READ_ONLY;
      window = device.map(response.offset(), length(), protection);
    }
    return window;
  }

  /** What RMR_IMPORT answered. */
  public Response.RmrImport info() {
    return response;
  }

  /** Unmaps the window and frees the import. */
  @Override
  public synchronized void close() {
    if (markClosed()) {
      if (window != null) {
        window.close();
      }
      long importedAt = response.reqAddr();
      device.call(
          new Request.RmrFree(
              request.uuid(), request.rspZaddr(), length(), request.access(), importedAt));
    }
  }

  @Override
  public String toString() {
    return "region of " + Abi.describe(request);
  }
}
