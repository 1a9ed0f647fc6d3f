package org.zhpetest.suites.model;

import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.reference.ReferenceFile;

/** A client from its open to its close: the real file beside the reference's. */
final class OpenClient {
  final UuidOwner client;
  final ClientProcess arena;
  final ReferenceFile expected;
  final RawDriver driver;
  private final Consumer<Uuid> onInit;
  private final Response.Init first;
  private @Nullable Counters counters;

  /** The two pages of interrupt counters. */
  record Counters(Memory triggered, Memory handled) {}

  OpenClient(UuidOwner client, ClientProcess arena, ReferenceFile expected, Consumer<Uuid> onInit) {
    this.client = client;
    this.arena = arena;
    this.expected = expected;
    this.onInit = onInit;
    driver = new RawDriver(new MappingFile(arena.rig.host().open()));
    first = init().orElseThrow();
  }

  int gcid() {
    return first.uuid().gcid();
  }

  /** Sends a request, and returns the answer if it was to succeed. */
  <R extends Response> Optional<R> call(Request<R> request, Errno status) {
    Reply<R> reply = driver.call(request);
    Checks.check(
        reply.status().equals(status), "Expected %s from client %s's %s", status, client, reply);
    return status.isOk() ? Optional.of(reply.body()) : Optional.empty();
  }

  Optional<Response.Init> init() {
    Optional<Response.Init> answer = call(new Request.Init(), expected.init());
    answer.map(Response.Init::uuid).ifPresent(onInit.andThen(expected::initialised));
    return answer;
  }

  void openAgain(boolean otherThread) {
    Checks.checkRefused(
        Errno.EBUSY, "a second open", () -> onThread(otherThread, () -> arena.rig.host().open()));
  }

  <T> T onThread(boolean other, Supplier<T> call) {
    return other ? new OtherThread<>("open", call::get).result(arena.rig) : call.get();
  }

  Counters counters() {
    if (counters == null) {
      counters =
          new Counters(
              driver
                  .file()
                  .mmap(
                      first.globalSharedOffset(),
                      first.globalSharedSize(),
                      Protection.READ_ONLY,
                      Set.of(MapFlag.SHARED)),
              driver.file().mmap(first.localSharedOffset(), first.localSharedSize()));
    }
    return counters;
  }

  /** For an offset that has just been freed, and so cannot have been given out again. */
  void checkUnmappable(long offset, long length) {
    Checks.checkRefused(
        Errno.ENOENT,
        String.format("mmap of the freed offset %#x", offset),
        () -> driver.file().mmap(offset, length));
  }
}
