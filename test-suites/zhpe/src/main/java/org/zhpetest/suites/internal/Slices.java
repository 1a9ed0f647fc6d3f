package org.zhpetest.suites.internal;

import java.util.List;
import java.util.stream.IntStream;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Rig;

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
    return QueueKind.demand(slice);
  }

  /** Command queues, dealt out over all slices. */
  public static List<CommandQueue> spread(Rig rig, int count, int entries) {
    List<Integer> slices = rig.slices();
    return IntStream.range(0, count)
        .mapToObj(i -> new Request.XqAlloc(entries, demand(rig, slices.get(i % slices.size()))))
        .map(rig.sender()::commandQueue)
        .toList();
  }
}
