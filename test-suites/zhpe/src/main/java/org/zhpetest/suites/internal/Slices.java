package org.zhpetest.suites.internal;

import java.util.List;
import java.util.stream.IntStream;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;

/** Sweeps over slices, of which a bridge may lack some. */
public final class Slices {
  private Slices() {}

  /** The mask that demands one slice. Ends the test as not run if the bridge lacks it. */
  public static int demand(Rig rig, int slice) {
    return demand(rig, rig.slices(), slice);
  }

  /** As {@link #demand(Rig, int)}, for a bridge that has {@code slices}. */
  public static int demand(Rig rig, List<Integer> slices, int slice) {
    rig.require(slices.contains(slice), "a slice that this bridge lacks");
    return Request.SLICE_DEMAND | 1 << slice;
  }

  /** Command queues, dealt out over all slices. */
  public static List<CommandQueue> spread(Rig rig, Sender sender, int count, int entries) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                sender.commandQueue(
                    new Request.XqAlloc(
                        entries, demand(rig, rig.slices().get(i % rig.slices().size())))))
        .toList();
  }
}
