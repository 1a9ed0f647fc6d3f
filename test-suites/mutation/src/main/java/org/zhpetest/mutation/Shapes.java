package org.zhpetest.mutation;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pitest.testapi.TestUnit;
import org.zhpetest.harness.internal.Case;
import org.zhpetest.harness.internal.Sample;
import org.zhpetest.harness.internal.Trial;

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
          "driver=corrected");

  /** On all but the first shape, only so many of a test's cases run. */
  private static final int LAYERS_ELSEWHERE = 2;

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
    List<List<Case>> layers = Sample.inLayers(Trial.driverCasesIn(suite));
    List<TestUnit> units = new ArrayList<>();
    trials.forEach(
        (shape, trial) ->
            layers.stream()
                .limit(isUsual(shape) ? layers.size() : LAYERS_ELSEWHERE)
                .flatMap(List::stream)
                .filter(trial::canRun)
                .filter(each -> isUsual(shape) || !Priorities.isSlow(each.id()))
                .forEach(each -> units.add(new CaseUnit(suite, each, shape, trial))));
    return units;
  }

  private static boolean isUsual(String shape) {
    return shape.equals(SETTINGS.get(0));
  }
}
