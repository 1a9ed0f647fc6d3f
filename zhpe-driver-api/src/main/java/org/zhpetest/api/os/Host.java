package org.zhpetest.api.os;

import java.nio.file.Path;

/** One process's view of a machine that has the driver loaded. */
public interface Host {
  /** This process, and the driver at /dev/zhpe. */
  static Host linux() {
    return linux(LinuxHost.DEVICE);
  }

  /** This process, and the driver at {@code device}; poll devices are {@code <device>_poll_N}. */
  static Host linux(Path device) {
    return CurrentUserSpace.get().host(device);
  }

  /** Opens the device for reading and writing. The driver allows a process one open at a time. */
  DeviceFile open();

  /** As {@link #open}, with O_NONBLOCK. */
  DeviceFile openNonBlocking();

  /** Opens the poll device of an interrupt vector. */
  DeviceFile openPoll(int vector);

  ModuleParameters parameters();
}
