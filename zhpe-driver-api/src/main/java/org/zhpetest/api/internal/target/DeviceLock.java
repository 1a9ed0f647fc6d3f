package org.zhpetest.api.internal.target;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.zhpetest.api.internal.Deadline;
import org.zhpetest.api.internal.Flock;
import org.zhpetest.api.internal.Libc;
import org.zhpetest.api.os.ErrnoException;

/**
 * Keeps two runs off one real device, whoever starts them. It is a flock on the module's folder in
 * sysfs: every user can open that, nothing is left on disk, and the kernel lets go when the process
 * ends. The device file would not do, as a process may open it only once.
 */
final class DeviceLock {
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(200);
  private static final Map<Path, Integer> DESCRIPTORS = new HashMap<>();

  private DeviceLock() {}

  /**
   * Holds the lock until this process ends.
   *
   * @param shared whether other processes that also share may use the device meanwhile
   */
  static synchronized void hold(Path module, Path device, boolean shared, Duration patience) {
    Deadline deadline = Deadline.after(patience);
    try {
      int descriptor =
          DESCRIPTORS.computeIfAbsent(module, path -> Libc.open(path.toString(), Libc.O_RDONLY));
      for (boolean told = false; !Flock.tryLock(descriptor, shared); told = true) {
        if (deadline.remainingNanos() == 0 || Thread.currentThread().isInterrupted()) {
          throw new NoTargetException(
              device
                  + (told ? " is still in use by " : " is in use by ")
                  + holder(module)
                  + "; try again when that has ended, or queue with --wait TIME");
        }
        if (!told) {
          System.err.println("zhpe-test: waiting for " + device + ", in use by " + holder(module));
        }
        LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
      }
    } catch (ErrnoException e) {
      throw new NoTargetException("cannot keep other runs off " + device + ": " + e.getMessage());
    }
  }

  /** From a line of /proc/locks: {@code 1: FLOCK ADVISORY WRITE PID MAJOR:MINOR:INODE 0 EOF}. */
  private static String holder(Path module) {
    String unknown = "another run";
    try {
      Pattern lock =
          Pattern.compile(
              "\\d+: FLOCK +\\w+ +\\w+ +(\\d+) \\w+:\\w+:"
                  + Files.getAttribute(module, "unix:ino")
                  + " ");
      return lock.matcher(Files.readString(Path.of("/proc/locks")))
          .results()
          .flatMap(found -> ProcessHandle.of(Long.parseLong(found.group(1))).stream())
          .map(
              process ->
                  "process " + process.pid() + process.info().user().map(" of "::concat).orElse(""))
          .findFirst()
          .orElse(unknown);
    } catch (IOException e) {
      return unknown;
    }
  }
}
