package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** C programs under the preload library get the answers of Linux and HPE's driver. */
class PreloadTest {
  private static final Path SOURCES = Tool.ROOT.resolve("test-suites/runner/src/test/c");

  @TempDir static Path folder;

  private static List<String> roads;
  private static List<String> calls;
  private static String besideALibrary = "";
  private static String ofThreads;
  private static String ofClosing;

  @BeforeAll
  static void runThePrograms() throws Exception {
    String zhpeq =
        compile(
            "zhpeq_stand_in.c",
            "libzhpeq_util.so",
            "-shared",
            "-fPIC",
            "-Wl,-soname,libzhpeq_util.so");
    try (ServedFabric fabric = new ServedFabric(folder)) {
      Map<String, String> environment = fabric.environment(0);
      roads = run(environment, compile("roads.c", "roads"), zhpeq).lines().toList();
      calls =
          List.of(run(environment, compile("device_calls.c", "calls"), zhpeq).split("--\n", -1));
      // The library has the program's main too.
      String wrapper = compile("wrapper.c", "libwrapper.so", "-shared", "-fPIC");
      String wrapped = folder.resolve("wrapped").toString();
      run(Map.of(), "cc", "-o", wrapped, wrapper);
      for (String first : List.of("thread", "device", "module")) {
        besideALibrary += run(environment, wrapped, first);
      }
      ofThreads = run(environment, compile("threads.c", "threads"));
      ofClosing = run(environment, compile("closing.c", "closing"));
      assertThat(fabric.daemon.output()).doesNotContain("dropped");
    }
  }

  /**
   * Linux calls invalidate_range_start for each of these. zhpe_memreg.c then sets the counter's
   * lowest bit, and if the region was in use, locks the file down and sends the signal.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "munmap",
        "free of a mapped block",
        "free at the heap's top",
        "free in a thread's arena",
        "realloc",
        "malloc_trim",
        "sbrk",
        "mremap that shortens",
        "mremap that moves",
        "mremap over it",
        "MAP_FIXED",
        "MADV_DONTNEED",
        "MADV_DONTNEED up to a locked page",
        "MADV_FREE",
        "MADV_REMOVE",
        "shmdt",
        "dlclose",
        "syscall munmap",
        "syscall brk",
        "own instruction, then mmap",
        "mprotect",
        "fork"
      })
  void aRegionIsShotDown(String road) {
    assertThat(roads).contains(road + ": idle 1, in use 3 SIGBUS locked");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "free that keeps the pages",
        "mremap that grows in place",
        "mremap that cuts other pages",
        "mremap that fails",
        "brk that fails",
        "MADV_REMOVE that fails",
        "MADV_DONTNEED of a locked page",
        "MADV_WILLNEED",
        "mprotect that changes nothing",
        "fork with shared memory",
        "fork after MADV_DONTFORK"
      })
  void aRegionIsLeftAlone(String road) {
    assertThat(roads).contains(road + ": idle 0, in use 2");
  }

  @Test
  void aCounterCountsThoughItGoesWithItsRegion() {
    assertThat(roads).contains("free with the counter: idle 0, in use 0 SIGBUS locked");
  }

  @Test
  void aRegistrationGoesByThePresentMappings() {
    assertThat(roads)
        .endsWith(
            "MR_REG after an unseen munmap: Bad address",
            "MR_REG after mprotect: Bad address",
            "MR_REG after its undoing: 0",
            "MR_REG of a read-only mapping in its place: Bad address");
  }

  /** By Linux's do_loop_readv_writev, over zhpe_read and zhpe_write. */
  @Test
  void eachSegmentIsOneCallAndOffsetsDoNotMatter() {
    assertThat(calls.get(1))
        .isEqualTo(
"""
writev of two requests: 32
readv of two responses: 32
their headers: 8d01 8d01
readv of none: Resource temporarily unavailable
writev of a request in halves: Invalid argument
writev of a request and a half: 16
readv into halves: Invalid argument
pwrite: 16
readv with room to spare: 16
pread: 16
pread at a negative offset: Invalid argument
pwritev: 32
preadv2 that must not wait: Operation not supported
preadv: 32
readv of no segments: 0
readv of a negative number: Invalid argument
readv with a bad vector: Bad address
syscall write: 16
splice: Invalid argument
syscall readv: 16
lseek: Illegal seek
opened for both: 1
writev to a read-only descriptor: Bad file descriptor
mmap through it: Invalid argument
""");
  }

  /** The magic number is zhpe.h's ZHPE_MAGIC. */
  @Test
  void streamsAndOtherPathsReachTheDevice() {
    assertThat(calls.get(2))
        .isEqualTo(
"""
fwrite: 8
fread: 96
magic: 47454e5a
its fileno: 0
a winding path: 0
openat: 0
syscall open: 0
a link: 0
lstat of it: 1
that name elsewhere: No such file or directory
""");
  }

  /** A real device needs no descriptor but its own. */
  @Test
  void otherDescriptorsMayBeClosed() {
    assertThat(calls.get(3))
        .isEqualTo(
"""
a request after closing and replacing all else: 0
a load: 0
""");
  }

  /** The refusals follow from the flags that zhpe_mmap and io_remap_pfn_range leave. */
  @Test
  void hpesFlushesReachTheFarSide() {
    assertThat(calls.get(4))
        .isEqualTo(
"""
store after zhpeq_mmap_commit: 1
load after zhpeq_mmap_commit: 2
store after a commit of the whole window: 3
store after clwb_range: 4
load after clflush_range: 5
store to a window that has moved: 6
mremap that grows it: Bad address
mprotect for execution: Permission denied
mprotect of a read-only import: Permission denied
MADV_REMOVE: No such device
""");
  }

  /**
   * zhpe_umem_get pins the caller's pages, zhpe_open goes by the PID, and zhpe_mmun_release frees
   * the regions of an address space that ends.
   */
  @Test
  void aDescriptorOutlivesForkAndExec() {
    assertThat(calls.get(5))
        .isEqualTo(
"""
MR_REG of a forked copy's own page: 0
MR_REG of a page that only its parent has: Bad address
open after exec: Device or resource busy
MR_FREE of the old program's region: No such file or directory
MR_REG after exec: 0
poll after exec: 1
open after close: 0
""");
  }

  @Test
  void otherLibrariesMayStartFirstAndWrapTheSameFunctions() {
    assertThat(besideALibrary)
        .isEqualTo(
            """
            patched under a thread: 0
            wrapped: 1 munmap, 0 other
            open in a constructor: 0
            wrapped: 1 munmap, 0 other
            access in a constructor: 0
            wrapped: 1 munmap, 0 other
            """);
  }

  @Test
  void threadsMayMapSideBySide() {
    assertThat(ofThreads).isEqualTo("done\n");
  }

  @Tag("nightly")
  @ParameterizedTest
  @ValueSource(strings = {"address", "thread"})
  void aProgramMayHaveASanitizer(String kind, @TempDir Path own) throws Exception {
    try (ServedFabric fabric = new ServedFabric(own)) {
      String program = compile("threads.c", kind, "-fsanitize=" + kind);

      // gcc 12's sanitizers find no room where the kernel draws 32 bits of each address.
      assertThat(run(fabric.environment(0), "setarch", "-R", program)).isEqualTo("done\n");
    }
  }

  private static String compile(String source, String name, String... options) {
    String output = folder.resolve(name).toString();
    // Optimised code would lose a malloc that is only there for its free.
    List<String> command =
        new ArrayList<>(
            List.of("cc", "-O0", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-pthread"));
    command.addAll(List.of(options));
    command.addAll(List.of("-o", output, SOURCES.resolve(source).toString(), "-ldl"));
    run(Map.of(), command.toArray(String[]::new));
    return output;
  }

  private static String run(Map<String, String> environment, String... command) {
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().putAll(environment);
    var output = Programs.finish(Tether.start(builder), ToolProcess.TIMEOUT).orElseThrow();
    assertThat(output.status()).as(output.text()).isZero();
    return output.stdout();
  }

  @Test
  void aCloseDuringAnotherThreadsCallDoesNotLoseTheSimulator() {
    assertThat(ofClosing).isEqualToIgnoringNewLines("opened every time");
  }
}
