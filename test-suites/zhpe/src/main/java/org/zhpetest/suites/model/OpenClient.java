package org.zhpetest.suites.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.InterruptCounters;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.reference.ReferenceFile;

/** A client from its open to its close: the real file beside the reference's. */
final class OpenClient {
  final UuidOwner name;
  final ClientProcess process;
  final ReferenceFile expected;
  final RawDriver driver;

  /** HPE's driver leaks a client of which both are true, so the draws keep them apart. */
  boolean wasImported;

  boolean hasImportedFam;

  private final Consumer<Uuid> onInit;
  private final Response.Init first;
  private @Nullable InterruptCounters counters;

  OpenClient(UuidOwner name, ClientProcess process, ReferenceFile expected, Consumer<Uuid> onInit) {
    this.name = name;
    this.process = process;
    this.expected = expected;
    this.onInit = onInit;
    driver = new RawDriver(new MappingFile(process.rig.host().open(), new ArrayList<>()));
    first = init().orElseThrow();
  }

  int gcid() {
    return first.uuid().gcid();
  }

  /** Sends a request, and returns the answer if it was to succeed. */
  <R extends Response> Optional<R> call(Request<R> request, Errno status) {
    Reply<R> reply = driver.call(request);
    Checks.check(
        reply.status().equals(status), "Expected %s from client %s's %s", status, name, reply);
    return status.isOk() ? Optional.of(reply.body()) : Optional.empty();
  }

  Optional<Response.Init> init() {
    Optional<Response.Init> answer = call(new Request.Init(), expected.init());
    answer.map(Response.Init::uuid).ifPresent(onInit.andThen(expected::initialised));
    return answer;
  }

  void openAgain(boolean otherThread) {
    Runnable open = () -> onThread(otherThread, process.rig.host()::open).close();
    Checks.checkRefused(Errno.EBUSY, "a second open", open);
  }

  <T> T onThread(boolean other, Supplier<T> call) {
    return other ? new OtherThread<>("open", call::get).result(process.rig) : call.get();
  }

  InterruptCounters counters() {
    if (counters == null) {
      counters = InterruptCounters.map(driver.file(), first);
    }
    return counters;
  }

  /** For an offset that has just been freed, and so cannot have been given out again. */
  void checkUnmappable(long offset, long length) {
    String call = "mmap of the freed offset %#x".formatted(offset);
    Checks.checkRefused(Errno.ENOENT, call, () -> driver.file().mmap(offset, length).close());
  }

  /**
   * A device file that takes its mappings with it when it closes, so that the driver releases it.
   */
  private record MappingFile(DeviceFile file, List<Memory> mappings) implements DeviceFile {

    @Override
    public int write(byte[] bytes) {
      return file.write(bytes);
    }

    @Override
    public int read(byte[] into) {
      return file.read(into);
    }

    @Override
    public Memory mmap(long offset, long length, Set<Protection> protection, Set<MapFlag> flags) {
      Memory mapping = file.mmap(offset, length, protection, flags);
      mappings.add(mapping);
      return mapping;
    }

    @Override
    public int poll(int events, Duration timeout) {
      return file.poll(events, timeout);
    }

    @Override
    public void close() {
      file.close();
      mappings.forEach(Memory::close);
    }
  }
}
