package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Hardware.ENTRY_BYTES;

import java.util.ArrayList;
import java.util.List;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;

/** The two kinds of queue, for the rules that they share. */
public enum QueueKind {
  XDM,
  RDM;

  /** A range that can be mapped. */
  public record Area(long offset, long size) {
    public Memory map(Client client) {
      return client.file().mmap(offset, size);
    }

    public void assertZeros(Client client) {
      try (Memory memory = map(client)) {
        assertThat(Bytes.of(memory)).hasSameBytesAs(Bytes.of(new byte[(int) size]));
      }
    }
  }

  /** A queue as the driver described it: its registers first, then its rings. */
  public record Allocated(QueueKind kind, int slice, int queue, List<Area> areas) {
    public Memory mapRegisters(Client client) {
      return areas.get(0).map(client);
    }

    public List<Area> rings() {
      return areas.subList(1, areas.size());
    }

    public Allocated at(int otherSlice, int otherQueue) {
      return new Allocated(kind, otherSlice, otherQueue, areas);
    }

    public Allocated withOffset(int area, long offset) {
      List<Area> changed = new ArrayList<>(areas);
      changed.set(area, new Area(offset, areas.get(area).size));
      return new Allocated(kind, slice, queue, changed);
    }

    /** Names the hardware queue, whatever its offsets. */
    public String name() {
      return kind + " queue " + queue + " of slice " + slice;
    }

    /** Unmap the queue first: the driver leaves mappings of its freed rings in place. */
    public Request<Response.Empty> free() {
      Response.Qcm qcm = new Response.Qcm((int) areas.get(0).size, areas.get(0).offset);
      return kind == XDM
          ? new Request.XqFree(new Response.XqInfo(qcm, ring(1), ring(2), slice, queue))
          : new Request.RqFree(new Response.RqInfo(qcm, ring(1), slice, queue, 0, 0, 0));
    }

    private Response.Ring ring(int area) {
      int size = (int) areas.get(area).size;
      return new Response.Ring(size / ENTRY_BYTES, size, areas.get(area).offset);
    }
  }

  /** A slice mask that allows only this slice. */
  public static int demand(int slice) {
    return Request.SLICE_DEMAND | 1 << slice;
  }

  public Request<?> request(int entries, int sliceMask) {
    return this == XDM
        ? new Request.XqAlloc(entries, sliceMask)
        : new Request.RqAlloc(entries, sliceMask);
  }

  /** Allocates a queue with the smallest rings. */
  public Allocated allocate(Client client, int sliceMask) {
    return describe(client.ok(request(2, sliceMask)));
  }

  /** Allocates queues until the driver refuses, which it must do with ENOENT. */
  public List<Allocated> allocateAll(Client client, int sliceMask) {
    List<Allocated> queues = new ArrayList<>();
    Reply<?> reply = client.call(request(2, sliceMask));
    while (reply.status().isOk() && queues.size() < Hardware.SLICES * Hardware.QUEUES_PER_SLICE) {
      queues.add(describe(reply.body()));
      reply = client.call(request(2, sliceMask));
    }
    assertThat(reply).hasStatus(Errno.ENOENT);
    return queues;
  }

  /** Reads the answer to a {@link #request}. */
  public Allocated describe(Response answer) {
    if (answer instanceof Response.XqAlloc xdm) {
      Response.XqInfo info = xdm.info();
      List<Area> areas = List.of(area(info.qcm()), area(info.cmdq()), area(info.cmplq()));
      return new Allocated(this, info.slice(), info.queue(), areas);
    }
    Response.RqInfo info = ((Response.RqAlloc) answer).info();
    return new Allocated(
        this, info.slice(), info.queue(), List.of(area(info.qcm()), area(info.cmplq())));
  }

  private static Area area(Response.Qcm registers) {
    return new Area(registers.off(), registers.size());
  }

  private static Area area(Response.Ring ring) {
    return new Area(ring.off(), ring.size());
  }
}
