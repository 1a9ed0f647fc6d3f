package org.zhpetest.api.os;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * This process has run out of something that the machine or its limits give. That can surface as
 * any error, in any thread, so it is noted where it happens.
 *
 * @param what what is lacking, and the remedy
 * @param ofDescriptors whether the JDK and the simulator may have been left in disorder by it
 */
@API(status = API.Status.INTERNAL)
public record Shortage(String what, boolean ofDescriptors) {
  private static final int RLIMIT_NOFILE = 7;

  /** A message that passes a descriptor loses it without an error, so being this close counts. */
  private static final int SPARE_DESCRIPTORS = 32;

  /** Causes can form a cycle. */
  private static final int MOST_CAUSES = 20;

  private static final AtomicReference<@Nullable Shortage> LATEST = new AtomicReference<>();

  /** Gives the latest shortage that has been noted since this call. */
  @SuppressWarnings("ReferenceEquality") // The same lack a second time is another shortage.
  public static Supplier<Optional<Shortage>> watch() {
    Shortage before = LATEST.get();
    return () -> Optional.ofNullable(LATEST.get()).filter(latest -> latest != before);
  }

  static void noteDescriptors() {
    LATEST.set(new Shortage("The process ran out of descriptors; raise ulimit -n", true));
  }

  static void noteMemory() {
    note("The process ran out of memory or of address space; see ulimit -v");
  }

  static void note(String what) {
    LATEST.set(new Shortage(what, false));
  }

  /** Notes any shortage that explains a failure. Call it before the test's resources are freed. */
  public static void lookFor(@Nullable Throwable failure) {
    long[] limits = new long[2];
    Libc.C.getrlimit(RLIMIT_NOFILE, limits);
    String[] open = new File("/proc/self/fd").list();
    if (open == null || open.length + SPARE_DESCRIPTORS > limits[0]) {
      noteDescriptors();
    }
    File tmp = new File(System.getProperty("java.io.tmpdir"));
    Throwable each = failure;
    for (int depth = 0; each != null && depth < MOST_CAUSES; depth++, each = each.getCause()) {
      String message = String.valueOf(each.getMessage());
      // The JDK has only these words for an errno.
      if (each instanceof IOException && message.matches("(?s).*(error=2[34],|open files).*")) {
        noteDescriptors();
      } else if (each instanceof IOException && message.matches("(?s).*error=1[12],.*")) {
        note("No process could be started; see ulimit -u and -v");
      } else if (each instanceof IOException && message.contains("No space left on device")) {
        note("A disk is full");
      } else if (each instanceof FileSystemException && !(tmp.isDirectory() && tmp.canWrite())) {
        note("No temporary file can be made; see java.io.tmpdir");
      } else if (each instanceof OutOfMemoryError) {
        note("Java ran out of memory or threads; see -Xmx, ulimit -v and -u");
      }
    }
  }
}
