package org.zhpetest.bench;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.zhpetest.core.process.Threads;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;

/** A target of the zhpe driver. */
public final class DriverSite extends BenchSite {
  private final Target target;
  private final boolean inThisJvm;

  public DriverSite(Target target, boolean inThisJvm) {
    this.target = target;
    this.inThisJvm = inThisJvm;
  }

  @Override
  String name() {
    return target.name();
  }

  @Override
  String description() {
    return target.description();
  }

  @Override
  Optional<ForkedRun> start(BenchPlan plan, Consumer<RunEvent> listener) {
    if (inThisJvm) {
      Threads.start("bench run", () -> BenchRun.run(plan, listener));
      return Optional.empty();
    }
    Process jvm = ForkedRun.jvmOnThisMachine(List.of());
    boolean onDevice = name().equals(TargetChoice.DEVICE);
    return Optional.of(new ForkedRun(jvm, onDevice, target::whyGone, plan, listener));
  }
}
