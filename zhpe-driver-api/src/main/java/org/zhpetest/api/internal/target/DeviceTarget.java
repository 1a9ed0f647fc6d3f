package org.zhpetest.api.internal.target;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.zhpetest.api.internal.LinuxHost;
import org.zhpetest.api.internal.kernel.Subject;

/** Whatever answers at the device file. No other run can have it while this process lives. */
final class DeviceTarget implements Target {
  private final Path root;
  private final LinuxHost host;

  /** One reader for as long as the process lives, so that no line falls between two tests. */
  private final KernelLog log;

  /** Found at the start, since a fatal PCIe error may take the bridge out of sysfs. */
  private final Subject subject;

  private final List<Fam> famModules;

  DeviceTarget(Path root, Path device, List<Fam> famModules, boolean shared, Duration wait) {
    this.root = root;
    this.host = new LinuxHost(device, root.resolve("sys/module/zhpe"));
    this.famModules = List.copyOf(famModules);
    if (!Files.exists(device)) {
      throw new NoTargetException(
          device
              + " does not exist: the zhpe driver is not loaded, or found no bridge;"
              + " run modprobe zhpe, and see dmesg");
    }
    // Requests are written to it, which would ruin a file or a disk.
    if (!isCharacterDevice(device)) {
      throw new NoTargetException(device + " is not a character device");
    }
    if (!Files.isReadable(device) || !Files.isWritable(device)) {
      throw new NoTargetException(
          "this user may not read and write "
              + device
              + "; the driver makes it with mode 666, so look for a udev rule, or run as root");
    }
    try {
      host.parameters();
    } catch (UncheckedIOException e) {
      throw new NoTargetException(e.getMessage() + ": is the driver loaded?");
    }
    DeviceLock.hold(host.module(), device, shared, wait);
    this.log = new KernelLog(root.resolve("dev/kmsg"));
    this.subject = Subjects.zhpe(root);
  }

  private static boolean isCharacterDevice(Path path) {
    try {
      return ((int) Files.getAttribute(path, "unix:mode") & 0xf000) == 0x2000;
    } catch (IOException e) {
      throw new NoTargetException("cannot examine " + path + ": " + e);
    }
  }

  @Override
  public String name() {
    return TargetChoice.DEVICE;
  }

  @Override
  public String description() {
    return "the driver at " + host.device();
  }

  @Override
  public Path deviceFile() {
    return host.device();
  }

  @Override
  public boolean hasRealKernel() {
    return true;
  }

  @Override
  public String driverVersion() {
    try {
      return Files.readString(host.module().resolve("version")).strip();
    } catch (IOException e) {
      return "unknown";
    }
  }

  @Override
  public Optional<byte[]> buildNote() {
    try {
      return Optional.of(Files.readAllBytes(host.module().resolve(LinuxHost.BUILD_NOTE)));
    } catch (IOException builtInOrNone) {
      return Optional.empty();
    }
  }

  @Override
  public List<Fam> famModules() {
    return famModules;
  }

  @Override
  public Machine start(long seed) {
    return new LinuxMachine(root, host, Optional.of(log), subject);
  }
}
