package org.zhpetest.api.internal.target;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.zhpetest.api.internal.LinuxHost;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.value.Numbers;

/** Where tests run. */
public interface Target {
  /** The name that {@code --target} takes. */
  String name();

  /** What this is, in words that never pass a simulator off as hardware. */
  String description();

  /**
   * Whether the driver runs in a real kernel, which a test could crash and which keeps state
   * between tests.
   */
  boolean hasRealKernel();

  /** Whether every machine is the same one, so that a test finds what the one before it left. */
  default boolean keepsState() {
    return hasRealKernel();
  }

  /** Whether several machines can run at once, with none able to reach another's memory. */
  default boolean hasIndependentMachines() {
    return false;
  }

  /**
   * How many other nodes a test can start processes on. A simulator has such nodes; a lab has
   * peers.
   */
  default int otherNodes() {
    return 0;
  }

  /** The device file, as another process of the machine opens it. */
  default Path deviceFile() {
    return LinuxHost.DEVICE;
  }

  /** Why the target is no longer there, if something outside the tests has ended it. */
  default Optional<String> whyGone() {
    return Optional.empty();
  }

  /** How the kernel under test, or the test's process, has died, if it has. */
  default Optional<String> whyCrashed() {
    return Optional.empty();
  }

  /** Where the tests' calls wait in a kernel that is not this JVM's, if it is another. */
  default Optional<String> kernelStacks() {
    return Optional.empty();
  }

  /** The module's build id note, which an edit changes although it seldom changes the version. */
  default Optional<byte[]> buildNote() {
    return Optional.empty();
  }

  /** Of the kernel that the driver runs in, or that a model of it does. */
  default String kernelRelease() {
    return System.getProperty("os.version", "unknown");
  }

  /** The module's version string. */
  String driverVersion();

  /** The fabric-attached memory that tests may overwrite. */
  List<Fam> famModules();

  /**
   * The machine for one test: freshly booted where the target can do that, with all its chance
   * drawn from {@code seed}.
   */
  Machine start(long seed);

  /** A FAM module. */
  record Fam(int gcid, long bytes) {
    private static final long DEFAULT_BYTES = 2 << 20;

    /** Reads {@code GCID} or {@code GCID:SIZE}. */
    public static Fam parse(String text) {
      String[] parts = text.split(":", 2);
      return new Fam(
          (int) Numbers.parse("a FAM's GCID", parts[0], 0, Uuid.MAX_GCID),
          parts.length == 1
              ? DEFAULT_BYTES
              : Numbers.parse("a FAM's size", parts[1], DEFAULT_BYTES, 1L << 40));
    }
  }
}
