package org.zhpetest.suites.internal.reference;

import java.util.List;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.suites.internal.Hardware;

/** What zhpe_queue.c makes of a request for a queue, on a bridge with these slices. */
public record QueueRules(List<Integer> slices) {
  private static final int SMALLEST_RING = 64;
  private static final int LARGEST_COMMAND_RING = 1 << 16;
  private static final int LARGEST_RECEIVE_RING = 1 << 20;

  public Errno allocate(Request.XqAlloc request) {
    return fits(request.cmdqEnt(), LARGEST_COMMAND_RING)
            && fits(request.cmplqEnt(), LARGEST_COMMAND_RING)
        ? choose(request.sliceMask(), Errno.EINVAL)
        : Errno.EINVAL;
  }

  /** alloc_rqueue returns a bare -1 where alloc_xqueue returns EINVAL. */
  public Errno allocate(Request.RqAlloc request) {
    boolean fits = fits(request.cmplqEnt(), LARGEST_RECEIVE_RING);
    return fits ? choose(request.sliceMask(), Errno.EPERM) : Errno.EINVAL;
  }

  public Errno allocate(Request.RqAllocSpecific request, boolean taken) {
    int queue = request.qspecific() / Hardware.SLICES;
    boolean exists = queue != 0 && queue < Hardware.QUEUES_PER_SLICE;
    if (!fits(request.cmplqEnt(), LARGEST_RECEIVE_RING) || !exists) {
      return Errno.EINVAL;
    } else if (!slices.contains(request.qspecific() % Hardware.SLICES)) {
      return Errno.ENOENT;
    }
    return taken ? Errno.EADDRINUSE : Errno.OK;
  }

  /** The slices that a queue may come from while none of them is full. */
  public List<Integer> slicesFor(int mask) {
    List<Integer> named = slices.stream().filter(slice -> (mask >> slice & 1) != 0).toList();
    return named.isEmpty() && (mask & Request.SLICE_DEMAND) == 0 ? slices : named;
  }

  public static int ringFor(int entries) {
    return Integer.highestOneBit(2 * Math.max(entries, SMALLEST_RING) - 1);
  }

  private Errno choose(int mask, Errno forAnEmptyDemand) {
    if (mask == Request.SLICE_DEMAND) {
      return forAnEmptyDemand;
    }
    return slicesFor(mask).isEmpty() ? Errno.ENOENT : Errno.OK;
  }

  private static boolean fits(int entries, int largest) {
    return entries >= 2 && entries <= largest;
  }
}
