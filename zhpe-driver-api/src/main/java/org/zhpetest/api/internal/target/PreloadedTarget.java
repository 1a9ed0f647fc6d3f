package org.zhpetest.api.internal.target;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.zhpetest.api.internal.LinuxHost;

/**
 * The device file when the preload library stands behind it: the path of a lab's run, but never
 * hardware.
 */
final class PreloadedTarget implements Target {
  private static final LinuxHost HOST = new LinuxHost(LinuxHost.DEVICE, LinuxHost.MODULE);

  private final List<Fam> famModules;
  private final int nodes = Integer.parseInt(read(LinuxHost.MODULE.resolve(Preload.NODES_FILE)));

  /** Simulated FAM may be overwritten, so it need not be named. */
  PreloadedTarget(List<Fam> named) {
    famModules =
        named.isEmpty()
            ? read(LinuxHost.MODULE.resolve(Preload.FAM_FILE)).lines().map(Fam::parse).toList()
            : named;
  }

  static boolean standsBehind(Path device) {
    return device.equals(LinuxHost.DEVICE)
        && (System.getenv(Preload.NODE_VARIABLE) != null
            || Files.exists(LinuxHost.MODULE.resolve(Preload.DESCRIPTION_FILE)));
  }

  @Override
  public String name() {
    return TargetChoice.DEVICE;
  }

  @Override
  public String description() {
    return read(LinuxHost.MODULE.resolve(Preload.DESCRIPTION_FILE))
        + ", at "
        + LinuxHost.DEVICE
        + " through the preload library";
  }

  @Override
  public boolean hasRealKernel() {
    return false;
  }

  @Override
  public boolean keepsState() {
    return true;
  }

  @Override
  public int otherNodes() {
    return nodes - 1;
  }

  @Override
  public String driverVersion() {
    return read(LinuxHost.MODULE.resolve("version"));
  }

  @Override
  public List<Fam> famModules() {
    return famModules;
  }

  @Override
  public Optional<String> whyGone() {
    try {
      read(LinuxHost.DEVICE.resolveSibling(Preload.USAGE_FILE));
      return Optional.empty();
    } catch (NoTargetException gone) {
      return Optional.of("The simulator's daemon has ended, or does not answer");
    }
  }

  @Override
  public Machine start(long seed) {
    return new PreloadedMachine();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw new NoTargetException("the simulator has gone: " + e.getMessage());
    }
  }

  /** The guards ask the simulator, since this machine's own kernel knows nothing of the device. */
  private final class PreloadedMachine extends LinuxMachine {
    PreloadedMachine() {
      super(Path.of("/"), HOST, Optional.empty());
    }

    @Override
    public Map<String, String> environmentOn(int node) {
      int own = Integer.parseInt(System.getenv().getOrDefault(Preload.NODE_VARIABLE, "0"));
      return Map.of(Preload.NODE_VARIABLE, Integer.toString((own + node) % nodes));
    }

    @Override
    public List<String> newKernelLog() {
      try {
        return read(LinuxHost.DEVICE.resolveSibling(Preload.LOG_FILE)).lines().toList();
      } catch (NoTargetException gone) {
        // That is no fault of the driver's, and whyGone reports it.
        return List.of();
      }
    }

    /**
     * The daemon finishes releases before it answers, which a test that only uses its rings never
     * asks for.
     */
    @Override
    public void awaitReleases() {
      read(LinuxHost.DEVICE.resolveSibling(Preload.USAGE_FILE));
    }

    @Override
    public OptionalLong availableMemory() {
      // The daemon of an earlier release gives only the first three.
      return Arrays.stream(usageCounts()).skip(3).findFirst();
    }

    @Override
    public long taint() {
      return 0;
    }

    @Override
    public Usage usage() {
      long[] counts = usageCounts();
      return new Usage(counts[0], counts[1], counts[2]);
    }

    private long[] usageCounts() {
      return Arrays.stream(read(LinuxHost.DEVICE.resolveSibling(Preload.USAGE_FILE)).split(" "))
          .mapToLong(Long::parseLong)
          .toArray();
    }
  }
}
