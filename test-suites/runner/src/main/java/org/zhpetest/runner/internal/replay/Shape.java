package org.zhpetest.runner.internal.replay;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.zhpetest.api.internal.Hw;
import org.zhpetest.api.internal.target.NoTargetException;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.raw.ProtocolException;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;

/**
 * What about a target decides its answers, as the settings of a source line.
 *
 * @param sliceMask 0 if the driver would not give the queues that show it
 */
record Shape(int gcid, int sliceMask, Map<String, String> settings) {
  private static final List<String> PARAMETERS =
      List.of(
          "allow_mmap", "genz_loopback", "no_iommu", "no_rkeys", "req_page_grid", "rsp_page_grid");
  private static final int SMALLEST_RING = 2;

  /** Asks the driver. One that answers wrongly gives a partial shape, and is left to the cases. */
  static Shape probe(Host host) {
    Map<String, String> parameters = host.parameters().values();
    String shown = parameters.getOrDefault("genz_gcid", "");
    long gcid = shown.matches("[0-9]{1,10}") ? Long.parseLong(shown) : Long.MAX_VALUE;
    int sliceMask = 0;
    int clump = 0;
    try (DeviceFile file = open(host)) {
      RawDriver driver = new RawDriver(file);
      Reply<Response.Init> init = driver.call(new Request.Init());
      if (gcid > Uuid.MAX_GCID && init.status().isOk()) {
        gcid = init.orThrow().uuid().gcid();
      }
      for (int slice = 0; slice < Hw.SLICES; slice++) {
        Reply<Response.RqAlloc> queue =
            driver.call(new Request.RqAlloc(SMALLEST_RING, Request.SLICE_DEMAND | (1 << slice)));
        if (queue.status().isOk()) {
          sliceMask |= 1 << slice;
          clump = queue.orThrow().info().clump();
        }
      }
    } catch (ErrnoException | ProtocolException faultyDriver) {
      sliceMask = 0;
    }
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("platform", parameters.getOrDefault("platform", ""));
    if (sliceMask != 0 && clump > 0) {
      settings.put("slices", Integer.toString(Integer.bitCount(sliceMask)));
      settings.put("slice_mask", String.format("%#x", sliceMask));
      settings.put("vectors", Integer.toString(Hw.QUEUES_PER_SLICE / clump));
    }
    settings.put("genz_gcid", gcid > Uuid.MAX_GCID ? "" : String.format("%#x", gcid));
    PARAMETERS.forEach(name -> settings.put(name, parameters.getOrDefault(name, "")));
    settings.values().removeIf(value -> !value.matches("\\S+"));
    return new Shape((int) gcid & Uuid.MAX_GCID, sliceMask, settings);
  }

  boolean usesPhysicalAddresses() {
    return !settings.getOrDefault("no_iommu", "0").equals("0");
  }

  private static DeviceFile open(Host host) {
    try {
      return host.openNonBlocking();
    } catch (ErrnoException e) {
      throw new NoTargetException("the driver cannot be used: " + e.getMessage());
    }
  }

  /**
   * Puts the driver's two turns round the slices where loading leaves them, which is just after the
   * first slice.
   */
  void rewindSlices(Host host) {
    if (Integer.bitCount(sliceMask) < 2) {
      return;
    }
    int first = Request.SLICE_DEMAND | Integer.lowestOneBit(sliceMask);
    try (DeviceFile file = host.openNonBlocking()) {
      RawDriver driver = new RawDriver(file);
      driver.call(new Request.Init()).orThrow();
      driver.call(new Request.XqAlloc(SMALLEST_RING, first)).orThrow();
      driver.call(new Request.RqAlloc(SMALLEST_RING, first)).orThrow();
    }
  }
}
