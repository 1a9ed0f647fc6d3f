package org.zhpetest.api.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Unpacks the native code that the jar carries. */
public final class NativeResource {
  private NativeResource() {}

  /**
   * A path at which this process and its children can load or run a resource. A memory file needs
   * no folder that is both writable and executable. It stays open, since the dynamic loader would
   * take another library at the same path for this one.
   */
  public static Path inMemory(Class<?> owner, String resource) {
    int descriptor = Libc.memoryFile(resource.substring(1), 0);
    try {
      Path path = Path.of("/proc/self").toRealPath().resolve("fd/" + descriptor);
      copy(owner, resource, path);
      return path;
    } catch (IOException e) {
      throw new UncheckedIOException("/proc is not mounted", e);
    }
  }

  public static void copy(Class<?> owner, String resource, Path to) {
    try (InputStream code = owner.getResourceAsStream(resource)) {
      if (code == null) {
        throw new IllegalStateException(resource + " is not on the class path; build with Maven");
      }
      Files.write(to, code.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot unpack " + resource, e);
    }
  }
}
