package org.zhpetest.api.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import jnr.ffi.LibraryLoader;
import jnr.ffi.annotations.IgnoreError;

/** Loads the C library of cache operations that the jar carries. */
public final class CacheLibrary {
  public static final String RESOURCE = "/libzhpecache.so";

  static final Calls CALLS = load();

  /** The functions of cache.c. */
  public interface Calls {
    @IgnoreError
    void flush(long address, long length, boolean fence);

    @IgnoreError
    void commit(long address, long length, boolean fence);

    @IgnoreError
    void invalidate(long address, long length, boolean fence);
  }

  private CacheLibrary() {}

  private static Calls load() {
    // A memory file needs no folder that is both writable and executable. It stays open, since
    // the dynamic loader would take another library at the same path for this one.
    Path path = Path.of("/proc/self/fd/" + Libc.memoryFile("libzhpecache", 0));
    try (InputStream library = CacheLibrary.class.getResourceAsStream(RESOURCE)) {
      if (library == null) {
        throw new IllegalStateException(RESOURCE + " is not on the class path; build with Maven");
      }
      Files.write(path, library.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot unpack " + RESOURCE, e);
    }
    return LibraryLoader.create(Calls.class).failImmediately().load(path.toString());
  }
}
