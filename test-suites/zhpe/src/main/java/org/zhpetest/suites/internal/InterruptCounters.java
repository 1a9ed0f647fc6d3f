package org.zhpetest.suites.internal;

import java.util.Set;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Response;

/** The two pages that INIT names, each with a 32-bit counter for every vector. */
public record InterruptCounters(Memory triggeredPage, Memory handledPage) {
  public static InterruptCounters map(DeviceFile file, Response.Init init) {
    Set<MapFlag> shared = Set.of(MapFlag.SHARED);
    return new InterruptCounters(
        file.mmap(init.globalSharedOffset(), init.globalSharedSize(), Protection.READ_ONLY, shared),
        file.mmap(init.localSharedOffset(), init.localSharedSize()));
  }

  public int triggered(int vector) {
    return triggeredPage.getIntVolatile((long) vector * Integer.BYTES);
  }

  public int handled(int vector) {
    return handledPage.getIntVolatile((long) vector * Integer.BYTES);
  }

  public void setHandled(int vector, int count) {
    handledPage.putIntVolatile((long) vector * Integer.BYTES, count);
  }
}
