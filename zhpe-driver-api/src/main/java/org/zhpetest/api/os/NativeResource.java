package org.zhpetest.api.os;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apiguardian.api.API;

/** Unpacks the native code that the jar carries. */
@API(status = API.Status.INTERNAL)
public final class NativeResource {
  private static final Map<String, Path> IN_MEMORY = new ConcurrentHashMap<>();

  private NativeResource() {}

  /**
   * A path at which this process and its children can load or run a resource. A memory file needs
   * no folder that is both writable and executable. It stays open, since the dynamic loader would
   * take another library at the same path for this one.
   */
  public static Path inMemory(Class<?> owner, String resource) {
    return IN_MEMORY.computeIfAbsent(resource, name -> newMemoryFile(owner, name));
  }

  /**
   * Puts a library into a folder. If that is mounted noexec, it gets a link to a memory file, which
   * serves this user's processes in this PID namespace for as long as this one lives.
   */
  public static void install(Class<?> owner, String resource, Path library) throws IOException {
    copy(owner, resource, library);
    Files.setPosixFilePermissions(library, PosixFilePermissions.fromString("r-x------"));
    if (!Files.isExecutable(library)) {
      Files.delete(library);
      Files.createSymbolicLink(library, inMemory(owner, resource));
    }
  }

  private static Path newMemoryFile(Class<?> owner, String resource) {
    int descriptor = Libc.memoryFile(resource.substring(1), 0);
    try {
      Path path = Path.of("/proc/self").toRealPath().resolve("fd/" + descriptor);
      copy(owner, resource, path);
      return path;
    } catch (IOException e) {
      throw new UncheckedIOException("/proc is not mounted", e);
    }
  }

  private static void copy(Class<?> owner, String resource, Path to) {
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
