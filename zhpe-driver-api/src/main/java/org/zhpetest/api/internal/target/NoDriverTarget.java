package org.zhpetest.api.internal.target;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.zhpetest.api.internal.LinuxHost;
import org.zhpetest.api.internal.kernel.Subject;

/** This machine, for tests that have no use for the zhpe driver and must not touch it. */
public final class NoDriverTarget implements Target {
  public static final String NAME = "none";
  private static final Path NOWHERE = Path.of("/dev/null/this-suite-has-no-zhpe-device");

  private final Optional<KernelLog> log;
  private final Subject subject = Subjects.rdma(Path.of("/"));

  /** A kernel that takes no part in the tests is not watched, since its faults are not theirs. */
  public NoDriverTarget(boolean watchKernel) {
    log = watchKernel ? Optional.of(new KernelLog(Path.of("/dev/kmsg"))) : Optional.empty();
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return "no selected test uses the zhpe driver";
  }

  @Override
  public boolean hasRealKernel() {
    return log.isPresent();
  }

  @Override
  public String driverVersion() {
    return NAME;
  }

  @Override
  public List<Fam> famModules() {
    return List.of();
  }

  @Override
  public Machine start(long seed) {
    return new LinuxMachine(Path.of("/"), new LinuxHost(NOWHERE, NOWHERE), log, subject) {
      @Override
      public long taint() {
        return log.isPresent() ? super.taint() : 0;
      }
    };
  }
}
