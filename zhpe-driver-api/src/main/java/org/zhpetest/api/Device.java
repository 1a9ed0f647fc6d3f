package org.zhpetest.api;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.XdmQueue;

/**
 * An open and initialised zhpe device. A refused request throws {@link ErrnoException} with its
 * operation and arguments. Closing the device closes every handle that it gave out.
 */
public final class Device implements AutoCloseable {
  private final Host host;
  private final RawDriver driver;
  private final Response.Init init;
  private final boolean physicalAddresses;
  private final Handles handles = new Handles();
  private final List<XdmQueue> commandQueues = new CopyOnWriteArrayList<>();
  private @Nullable Memory triggered;
  private @Nullable Memory handled;

  private Device(Host host, DeviceFile file) {
    this.host = host;
    this.driver = new RawDriver(file);
    this.physicalAddresses = host.parameters().isSet("no_iommu");
    this.init = driver.call(new Request.Init()).orThrow();
  }

  /** Opens the device and sends INIT. */
  public static Device open(Host host) {
    DeviceFile file = host.open();
    try {
      return new Device(host, file);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** This process's name on the fabric. */
  public Uuid uuid() {
    return init.uuid();
  }

  public int gcid() {
    return init.uuid().gcid();
  }

  public Response.Attributes attributes() {
    return init.attr();
  }

  /** The same open file, for requests whose exact status matters. */
  public RawDriver raw() {
    handles.checkOpen();
    return driver;
  }

  /** Asks for the features of {@link Request.Feature}, and returns those granted. */
  public long enableFeatures(long features) {
    return call(new Request.Feature(features)).features();
  }

  /** Sends the NOP request and returns the echo. HPE's driver refuses it with EIO. */
  public long nop(long sequence) {
    return call(new Request.Nop(sequence)).seq();
  }

  /** Registers all of {@code memory} with the bits of {@link Access}. */
  public Region register(Memory memory, long access) {
    return register(memory, 0, memory.length(), access);
  }

  public Region register(Memory memory, long offset, long length, long access) {
    Objects.checkFromIndexSize(offset, length, memory.length());
    Request.MrReg request = new Request.MrReg(memory.address() + offset, length, access);
    return adopt(request, call(request));
  }

  /** Registers with a use counter: the first 8 bytes of {@code counter}, for overlap checking. */
  public Region register(Memory memory, long offset, long length, long access, Memory counter) {
    Objects.checkFromIndexSize(offset, length, memory.length());
    Objects.checkFromIndexSize(0, Long.BYTES, counter.length());
    long address = memory.address() + offset;
    return adopt(
        new Request.MrReg(address, length, access),
        call(new Request.MrRegExt(address, length, access, counter.address())));
  }

  private Region adopt(Request.MrReg request, Response.MrReg response) {
    return handles.add(new Region(this, request, response, physicalAddresses));
  }

  /** Imports another process's UUID or, in loopback, any UUID with this bridge's GCID. */
  public void importUuid(Uuid uuid) {
    call(new Request.UuidImport(uuid, 0));
  }

  /** Imports a UUID of fabric-attached memory, which has no driver to ask. */
  public void importFam(Uuid uuid) {
    call(new Request.UuidImport(uuid, Request.UuidImport.IS_FAM));
  }

  /**
   * Frees an imported UUID before {@link #close} would. HPE's driver at 12797ec uses freed kernel
   * memory when this drops the UUID's last reference; closing is safe.
   */
  public void freeUuid(Uuid uuid) {
    call(new Request.UuidFree(uuid));
  }

  /** Imports an imported UUID's memory at a {@link Region#responderAddress} or an offset in FAM. */
  public RemoteRegion importRegion(Uuid owner, long responderAddress, long length, long access) {
    Request.RmrImport request = new Request.RmrImport(owner, responderAddress, length, access);
    return handles.add(new RemoteRegion(this, request, call(request)));
  }

  /** A command queue of at least {@code entries} entries, on any slice. */
  public XdmQueue xdmQueue(int entries) {
    return xdmQueue(new Request.XqAlloc(entries, 0));
  }

  public XdmQueue xdmQueue(Request.XqAlloc request) {
    XdmQueue queue = new XdmQueue(raw(), request);
    handles.add(queue::closeAtOnce, queue::isClosed);
    commandQueues.removeIf(XdmQueue::isClosed);
    commandQueues.add(queue);
    return queue;
  }

  /** A receive queue of at least {@code entries} entries, on any slice. */
  public RdmQueue rdmQueue(int entries) {
    return rdmQueue(new Request.RqAlloc(entries, 0));
  }

  public RdmQueue rdmQueue(Request<Response.RqAlloc> request) {
    RdmQueue queue = new RdmQueue(raw(), request);
    handles.add(queue::close, queue::isClosed);
    return queue;
  }

  /** Opens the poll device of the vector that {@code queue} interrupts on. */
  public synchronized Interrupt interruptOf(RdmQueue queue) {
    if (triggered == null) {
      triggered =
          mapCounters(init.globalSharedOffset(), init.globalSharedSize(), Protection.READ_ONLY);
    }
    if (handled == null) {
      handled =
          mapCounters(init.localSharedOffset(), init.localSharedSize(), Protection.READ_WRITE);
    }
    handles.checkOpen();
    int vector = queue.info().irqVector();
    return handles.add(new Interrupt(host.openPoll(vector), vector, triggered, handled));
  }

  private Memory mapCounters(long offset, int size, Set<Protection> protection) {
    Memory page = map(offset, size, protection);
    handles.add(page::close, () -> false);
    return page;
  }

  Memory map(long offset, long length, Set<Protection> protection) {
    return raw().file().mmap(offset, length, protection, Set.of(MapFlag.SHARED));
  }

  <R extends Response> R call(Request<R> request) {
    return raw().call(request).orThrow();
  }

  /**
   * Stops the queues that have commands outstanding, so that no memory goes under one. Then it
   * closes the handles, newest first, and the file, even if some cannot be freed.
   */
  @Override
  public void close() {
    try (DeviceFile file = driver.file()) {
      try {
        XdmQueue.stopBusy(commandQueues);
      } finally {
        handles.closeAll();
      }
    }
  }
}
