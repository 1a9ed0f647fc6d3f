package org.zhpetest.api.os;

import java.nio.file.Path;
import jnr.ffi.LibraryLoader;
import jnr.ffi.annotations.IgnoreError;
import org.apiguardian.api.API;

/** Loads the C library of cache operations that the jar carries. */
@API(status = API.Status.INTERNAL)
public final class CacheLibrary {
  public static final String RESOURCE = "/libzhpecache.so";

  private static final Path FILE = NativeResource.inMemory(CacheLibrary.class, RESOURCE);
  static final Calls CALLS =
      LibraryLoader.create(Calls.class).failImmediately().load(FILE.toString());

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
}
