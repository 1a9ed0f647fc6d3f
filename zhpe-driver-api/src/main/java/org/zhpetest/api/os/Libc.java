package org.zhpetest.api.os;

import java.util.Set;
import jnr.ffi.LastError;
import jnr.ffi.LibraryLoader;
import jnr.ffi.Pointer;
import jnr.ffi.annotations.In;
import jnr.ffi.annotations.Out;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** The C library's calls, with -1 turned into {@link ErrnoException}. */
@API(status = API.Status.INTERNAL)
public final class Libc {
  public static final int O_RDONLY = 0;
  public static final int O_RDWR = 2;
  public static final int O_NONBLOCK = 0x800;
  private static final int O_CLOEXEC = 0x80000;

  private static final long SYS_GETTID = 186;
  private static final long SYS_MEMFD_CREATE = 319;

  /** Only a test of bad input asks for more. */
  private static final long LARGEST_REAL_MAPPING = 1L << 40;

  static {
    Jffi.configure();
  }

  public static final Calls C = bind(Calls.class);
  private static final jnr.ffi.Runtime RUNTIME = jnr.ffi.Runtime.getRuntime(C);

  /** Declarations only, with C's names and argument order. */
  public interface Calls {
    int open(String path, int flags);

    int close(int fd);

    // Not @Out, which would fill the unread rest of the array with garbage.
    long read(int fd, byte[] into, long count);

    long read(int fd, long address, long count);

    long write(int fd, @In byte[] from, long count);

    long write(int fd, long address, long count);

    long lseek(int fd, long offset, int whence);

    int ftruncate(int fd, long length);

    int pipe2(@Out int[] fds, int flags);

    int poll(int[] pollfd, long count, int timeoutMillis);

    // With only primitive arguments JNR-FFI 2.3.7 passes garbage as the sixth, the offset.
    long mmap(@Nullable Pointer address, long length, int prot, int flags, int fd, long offset);

    int munmap(long address, long length);

    int madvise(long address, long length, int advice);

    int mlock(long address, long length);

    int munlock(long address, long length);

    int posix_memalign(@Out long[] address, long alignment, long size);

    long memset(long address, int value, long length);

    long memmove(long to, long from, long length);

    void free(long address);

    int kill(int pid, int signal);

    int isatty(int fd);

    int flock(int fd, int operation);

    int sched_getaffinity(int thread, long bytes, long[] mask);

    int sched_setaffinity(int thread, long bytes, @In long[] mask);

    int getrlimit(int resource, @Out long[] limits);

    int setrlimit(int resource, @In long[] limits);

    int capget(int[] header, @Out int[] data);

    int capset(int[] header, @In int[] data);

    int pthread_sigmask(int how, @In long[] set, @Out long[] previous);

    int sigtimedwait(@In long[] set, @Nullable Pointer info, @In long[] timeout);

    long syscall(long number, String name, long flags);

    long syscall(long number, long first, long second);

    /** As get_mempolicy. */
    long syscall(long number, int[] mode, long nodes, long mostNodes, long address, long flags);

    /** As mbind. */
    long syscall(
        long number,
        long address,
        long length,
        long mode,
        @Nullable Pointer nodes,
        long mostNodes,
        long flags);
  }

  private Libc() {}

  /** Binds C library functions as a C program finds them, so a preloaded library comes first. */
  public static <T> T bind(Class<T> declarations) {
    return LibraryLoader.create(declarations).failImmediately().load(LibraryLoader.DEFAULT_LIBRARY);
  }

  public static Errno errno() {
    Errno errno = new Errno(LastError.getLastError(RUNTIME));
    if (errno.equals(Errno.EMFILE) || errno.equals(Errno.ENFILE)) {
      Shortage.noteDescriptors();
    }
    return errno;
  }

  public static long check(long result, String operation) {
    if (result == -1) {
      throw new ErrnoException(operation, errno());
    }
    return result;
  }

  public static int open(String path, int flags) {
    return (int) check(C.open(path, flags | O_CLOEXEC), "open " + path);
  }

  public static void close(int descriptor) {
    check(C.close(descriptor), "close");
  }

  public static boolean isTerminal(int descriptor) {
    return C.isatty(descriptor) == 1;
  }

  /** The kernel's number for the calling thread. C libraries before 2.30 have no gettid. */
  public static long threadId() {
    return C.syscall(SYS_GETTID, "", 0);
  }

  /** Sends SIGINT, which the JDK cannot. */
  public static void interrupt(long pid) {
    C.kill((int) pid, 2);
  }

  /** An anonymous file of {@code length} zero bytes, which take memory only when touched. */
  public static int memoryFile(String name, long length) {
    // By number, because C libraries before 2.27 have no memfd_create.
    int descriptor =
        (int) check(C.syscall(SYS_MEMFD_CREATE, name, /* MFD_CLOEXEC */ 1), "memfd_create");
    if (C.ftruncate(descriptor, length) != 0) {
      Errno errno = errno();
      close(descriptor);
      Shortage.note("The process may not make a large memory file; see ulimit -f");
      throw new ErrnoException("ftruncate to " + length, errno);
    }
    return descriptor;
  }

  /** The reading and the writing end of a new pipe. */
  public static int[] pipe() {
    int[] ends = new int[2];
    check(C.pipe2(ends, O_CLOEXEC | O_NONBLOCK), "pipe2");
    return ends;
  }

  public static long mmap(
      long address, long length, int prot, int flags, int descriptor, long offset) {
    Pointer hint = address == 0 ? null : Pointer.wrap(RUNTIME, address);
    long result = C.mmap(hint, length, prot, flags, descriptor, offset);
    if (result == -1) {
      Errno errno = errno();
      if (errno.equals(Errno.ENOMEM) && isShortOfMemory(length, flags)) {
        Shortage.noteMemory();
      }
      throw new ErrnoException(describeMmap(length, prot, flags, offset), errno);
    }
    return result;
  }

  /** A driver may answer ENOMEM too, and huge pages are a need that a test declares. */
  private static boolean isShortOfMemory(long length, int flags) {
    boolean huge = (flags & MapFlag.bits(Set.of(MapFlag.HUGETLB))) != 0;
    if (length < 0 || length > LARGEST_REAL_MAPPING || huge) {
      return false;
    }
    if ((flags & MapFlag.bits(Set.of(MapFlag.ANONYMOUS))) != 0) {
      return true;
    }
    long room =
        C.mmap(null, length, 0, MapFlag.bits(Set.of(MapFlag.PRIVATE, MapFlag.ANONYMOUS)), -1, 0);
    return room == -1 || C.munmap(room, length) != 0;
  }

  static void munmap(long address, long length) {
    check(C.munmap(address, length), "munmap");
  }

  /** Memory from the C heap, for {@code free}. */
  static long allocateZeroed(long length, long alignment) {
    long[] address = new long[1];
    int error = length > 0 ? C.posix_memalign(address, alignment, length) : Errno.EINVAL.number();
    if (error == Errno.ENOMEM.number()) {
      Shortage.noteMemory();
    }
    if (error != 0) {
      throw new ErrnoException(
          "posix_memalign alignment=" + alignment + " size=" + length, new Errno(error));
    }
    return C.memset(address[0], 0, length);
  }

  private static String describeMmap(long length, int prot, int flags, long offset) {
    BitNames ofFlags = BitNames.NONE;
    for (MapFlag flag : MapFlag.values()) {
      ofFlags = ofFlags.with(MapFlag.bits(Set.of(flag)), flag.name());
    }
    String protection = BitNames.inOrder("READ", "WRITE", "EXEC").describe(prot);
    return "mmap length=%#x prot=%s flags=%s offset=%#x"
        .formatted(length, protection, ofFlags.describe(flags), offset);
  }
}
