package org.zhpetest.mutation;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pitest.testapi.TestUnit;
import org.zhpetest.harness.Pairing;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.Sample;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.harness.zhpe.Trial;

/**
 * The simulators that the cases run on. PIT looks for tests before it mutates, so they are examined
 * while still healthy.
 */
final class Shapes {
  private static final List<String> SETTINGS =
      List.of(
          "platform=wildcat",
          "platform=carbon",
          "platform=pfslice,no_iommu=1",
          "platform=pfslice,no_rkeys=0,vectors=4",
          "slice_mask=0xc,allow_mmap=0,genz_loopback=0",
          "driver=corrected,slices=3,xdm_request_cfg_bits=0,rsp_page_grid=1G:1K,128T:64,2M:1K,1T:8",
          "allow_mmap=0,msg_qsize=16,rsp_page_grid=1G:1K,128T:8,1T:200,512G:2,2M:1K,2T:63,4T:31",
          // Sixteen requester grids, none of them CPU-visible, and a responder grid too many.
          "rsp_page_grid=1G:1K,256T:4,2M:63K,req_page_grid=1G:1K,2G:2,4G:2,8G:2,16G:2,32G:2,64G:2"
              + ",128G:2,256G:2,512G:2,1T:2,2T:2,4T:2,8T:2,16T:2,128T:8",
          "driver=corrected");

  /** How many of a test's cases run on the first shape. */
  private static final int LAYERS = 32;

  /** And how many on another, unless the first cannot run them. */
  private static final int LAYERS_ELSEWHERE = 1;

  static final Shapes ALL = new Shapes();

  private final Map<String, Trial> trials = new LinkedHashMap<>();

  private Shapes() {
    // A hang is left to PIT, which ends the JVM and with it any thread that the mutant keeps
    // spinning.
    SETTINGS.forEach(
        shape ->
            trials.put(
                shape,
                new Trial(
                    Map.of("sim", shape + ",kmsg_timeout=1", "timeout", "1", "watchdog", "3600"))));
  }

  List<TestUnit> unitsOf(Class<?> suite) {
    // Between two nodes, only the lifecycle cases take other paths through the driver.
    List<List<Case>> layers =
        Sample.inLayers(
            Trial.ofDriver(Catalog.inClass(suite)).stream()
                .filter(each -> (!Pairing.isFor(each) || each.id().startsWith("peer/lifecycle")))
                .toList());
    List<TestUnit> units = new ArrayList<>();
    Trial usual = requireNonNull(trials.get(SETTINGS.get(0)));
    for (int layer = 0; layer < Math.min(layers.size(), LAYERS); layer++) {
      for (Case each : layers.get(layer)) {
        boolean everywhere =
            !usual.canRun(each) || (layer < LAYERS_ELSEWHERE && !Priorities.isSlow(each.id()));
        trials.forEach(
            (shape, trial) -> {
              if ((everywhere || trial.equals(usual)) && trial.canRun(each)) {
                units.add(new CaseUnit(suite, each, shape, trial));
              }
            });
      }
    }
    return units;
  }
}
