package org.zhpetest.api.internal.target;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.zhpetest.api.internal.BlockedSignal;
import org.zhpetest.api.internal.LinuxHost;
import org.zhpetest.api.internal.LockedMemory;
import org.zhpetest.api.internal.kernel.KernelReport;
import org.zhpetest.api.internal.kernel.Subject;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.Memory;

/** This machine, as /proc and /dev/kmsg show it. */
class LinuxMachine implements Machine {
  private final Path proc;
  private final Path slabs;
  private final LinuxHost host;
  private final Optional<KernelLog> log;
  private final Subject subject;

  /** A machine on which every fault counts as the subject's. */
  LinuxMachine(Path root, LinuxHost host, Optional<KernelLog> log) {
    this(root, host, log, Subject.EVERYTHING);
  }

  LinuxMachine(Path root, LinuxHost host, Optional<KernelLog> log, Subject subject) {
    this.proc = root.resolve("proc");
    this.slabs = root.resolve("sys/kernel/slab");
    this.host = host;
    this.log = log;
    this.subject = subject;
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public Optional<String> whyNoKernelLog() {
    return log.flatMap(KernelLog::whyUnreadable);
  }

  @Override
  public List<String> newKernelLog() {
    return log.map(KernelLog::newLines).orElse(List.of());
  }

  @Override
  public boolean isOfAnotherDriver(KernelReport report) {
    return subject.isClearOf(report);
  }

  @Override
  public void checkKernelHeap() {
    try (DirectoryStream<Path> caches = Files.newDirectoryStream(slabs, "kmalloc-[0-9]*")) {
      for (Path cache : caches) {
        if (Files.readString(cache.resolve("poison")).strip().equals("1")) {
          Files.writeString(cache.resolve("validate"), "1");
        }
      }
    } catch (IOException notRootOrNoSlubDebug) {
      // Damage is then found when the memory is next used, if at all.
    }
  }

  @Override
  public long taint() {
    return Long.parseLong(lines("sys/kernel/tainted").get(0).strip());
  }

  @Override
  public Usage usage() {
    String device = realPath(host.device());
    long mappings = lines("self/maps").stream().filter(line -> line.endsWith(" " + device)).count();
    long pinnedBytes = bytes("self/status", "VmPin:").orElse(0);
    try (Stream<Path> descriptors = Files.list(proc.resolve("self/fd"))) {
      long open =
          descriptors
              .map(LinuxMachine::realPath)
              .filter(path -> path.equals(device) || path.startsWith(device + "_poll_"))
              .count();
      return new Usage(open, mappings, pinnedBytes / Memory.PAGE_BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public OptionalLong availableMemory() {
    return bytes("meminfo", "MemAvailable:");
  }

  private OptionalLong bytes(String file, String label) {
    return ProcFiles.bytes(lines(file).stream(), label);
  }

  private static String realPath(Path path) {
    try {
      return path.toRealPath().toString();
    } catch (IOException notAFile) {
      return path.toString();
    }
  }

  private List<String> lines(String name) {
    try {
      // Mapped files may have names in any encoding.
      return Files.readAllLines(proc.resolve(name), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public long lockableBytes() {
    return LockedMemory.limit();
  }

  @Override
  public Scope limitLockedMemory(long bytes) {
    return LockedMemory.restrict(bytes)::run;
  }

  @Override
  public SignalTrap trapOverlapSignal() {
    BlockedSignal blocked = new BlockedSignal((int) host.parameters().number("signal_mr_overlap"));
    return new SignalTrap() {
      @Override
      public boolean takeSignal() {
        return blocked.take();
      }

      @Override
      public void close() {
        blocked.close();
      }
    };
  }

  @Override
  public void close() {}
}
