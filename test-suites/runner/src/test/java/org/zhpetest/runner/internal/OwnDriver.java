package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;
import org.zhpetest.guest.GuestModule;
import org.zhpetest.guest.Kernel;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.UnavailableException;

/**
 * The project's own small zhpe driver, on the vm target. Without a guest kernel, its tests are
 * skipped, except under ci/test.
 */
final class OwnDriver {
  private static final String[] INCLUDES =
      Stream.of("abi", "bridge", "clients", "files", "memory", "messages", "queues", "uuids")
          .map(name -> "driver/" + name + ".h")
          .toArray(String[]::new);

  private OwnDriver() {}

  /** A command's words, with those that put it on that driver and a bridge of one slice. */
  static Object[] command(String name, Object... more) {
    return command(kernel(), name, more);
  }

  static Object[] command(Kernel kernel, String name, Object... more) {
    Path module = GuestModule.build(kernel, OwnDriver.class, "driver/zhpe.c", INCLUDES);
    return Stream.concat(
            Stream.of(
                name,
                "--target",
                "vm",
                "--kernel",
                kernel.image(),
                "--module",
                module,
                "--sim",
                "slices=1"),
            Stream.of(more))
        .toArray();
  }

  static Tool call(String name, Object... more) {
    return Tool.call(command(name, more));
  }

  private static Kernel kernel() {
    try {
      Programs.find("qemu-system-x86_64", "qemu-system-x86");
      Programs.find("make", "make");
      return Kernel.distribution();
    } catch (UnavailableException e) {
      throw System.getProperty("zhpe.require") != null
          ? e
          : new TestAbortedException(e.getMessage());
    }
  }
}
