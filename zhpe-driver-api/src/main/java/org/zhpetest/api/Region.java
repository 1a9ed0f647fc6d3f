package org.zhpetest.api;

import java.util.Objects;
import org.zhpetest.api.raw.Abi;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;

/** Registered memory of this process. Closing frees the registration, not the memory. */
public final class Region extends Handle implements AutoCloseable {
  private final Device device;
  private final Request.MrReg request;
  private final Response.MrReg response;
  private final long dmaAddress;

  Region(Device device, Request.MrReg request, Response.MrReg response, boolean physicalAddresses) {
    this.device = device;
    this.request = request;
    this.response = response;
    this.dmaAddress = physicalAddresses ? response.physaddr() : request.vaddr();
  }

  public long length() {
    return request.len();
  }

  /**
   * The local address of a byte, for a command. It is physical where the driver runs with no_iommu,
   * and then only holds within the region's first page or huge page.
   */
  public long at(long offset) {
    checkOpen();
    return dmaAddress + Objects.checkIndex(offset, length());
  }

  /** What an importer passes to {@link Device#importRegion}. */
  public long responderAddress() {
    checkOpen();
    if (response.rspZaddr() == Response.NO_ADDRESS) {
      throw new IllegalStateException(this + " has no responder address");
    }
    return response.rspZaddr();
  }

  /** What MR_REG answered. */
  public Response.MrReg info() {
    return response;
  }

  @Override
  public void close() {
    if (markClosed()) {
      device.call(
          new Request.MrFree(request.vaddr(), length(), request.access(), response.rspZaddr()));
    }
  }

  @Override
  public String toString() {
    return "region of " + Abi.describe(request);
  }
}
