package org.zhpetest.suites.races;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.Width;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;

/**
 * A process that takes part in races. Since an open costs more than a race, it keeps the device and
 * what it has set up from one to the next, and opens it again whenever it has been closed.
 */
final class Racer {
  private static final int ROOM_FOR_A_RESPONSE = 256;
  private static final int MOST_RESPONSES = 4;

  /** Two threads share one queue of responses, and tell theirs by index. */
  private static final int FIRST_INDEX = 0xc000;

  private static final int INDEX_IN_HEADER = 2;

  final Rig rig;
  private final Map<Integer, Memory> pages = new HashMap<>();
  private volatile @Nullable Session session;
  private int requests;

  /** All that lasts until the device is closed. */
  private static final class Session {
    final Client client;
    final Map<Integer, byte[]> responses = new HashMap<>();
    final Set<Uuid> imported = new HashSet<>();
    final IdentityHashMap<Memory, Registration> exported = new IdentityHashMap<>();
    final Deque<Runnable> beforeClose = new ArrayDeque<>();
    @Nullable Uuid own;
    @Nullable XdmQueue queue;

    Session(Client client) {
      this.client = client;
      own = client.init().uuid();
    }
  }

  Racer(Rig rig) {
    this.rig = rig;
    rig.<AutoCloseable>own(this::close);
  }

  private Session session() {
    Session open = session;
    if (open == null) {
      open = new Session(new Client(rig));
      session = open;
    }
    return open;
  }

  Client client() {
    return session().client;
  }

  <R extends Response> R ok(Request<R> request) {
    return client().ok(request);
  }

  Errno status(Request<?> request) {
    return client().call(request).status();
  }

  /** Sends INIT if it has no UUID. */
  Uuid uuid() {
    Session open = session();
    open.own = open.own == null ? ok(new Request.Init()).uuid() : open.own;
    return open.own;
  }

  /** Undoes INIT, if that has not been done. */
  void dropUuid() {
    if (session().own != null) {
      ok(freeingUuid());
    }
  }

  /** The request that undoes INIT, which the caller must see to. */
  Request.UuidFree freeingUuid() {
    Request.UuidFree request = new Request.UuidFree(uuid());
    session().own = null;
    return request;
  }

  /** Imports a UUID until the device is closed. */
  Uuid keep(Request.UuidImport request) {
    if (session().imported.add(request.uuid())) {
      ok(request);
    }
    return request.uuid();
  }

  /** By which it imports its own memory. */
  Uuid alias() {
    return keep(new Request.UuidImport(MadeUp.alias(client()), 0));
  }

  /** A page that starts with a word of its own. */
  Memory page(int number) {
    return pages.computeIfAbsent(
        number,
        each -> {
          Memory page = rig.memory(PAGE_BYTES);
          page.putLong(0, rig.random().nextLong());
          return page;
        });
  }

  /** Registers a page until the device is closed. */
  Registration exported(Memory page) {
    return session()
        .exported
        .computeIfAbsent(page, each -> Registration.of(client(), page, Registration.EXPORTED));
  }

  /** Runs a command on a queue that stays mapped until the device is closed. */
  Completion run(Command command) {
    Session open = session();
    if (open.queue == null) {
      open.queue = new XdmQueue(open.client.raw(), new Request.XqAlloc(2, 0));
      beforeClose(open.queue::close);
    }
    open.queue.submit(command);
    return RawQueue.await(rig, open.queue, command);
  }

  /** Says what the bridge finds at a requester address, which should be the start of a page. */
  String read(long address, Memory page) {
    Completion completion = run(new Command().getImmediate(address, Long.BYTES));
    if (completion.status() != Status.SUCCESS) {
      rig.expectRefusedDma();
      return "fails";
    }
    return completion.value(Width.BITS_64) == page.getLong(0) ? "its page" : "other memory";
  }

  /** The same for a responder address on its own node. */
  String readRegion(long rspZaddr, Memory page) {
    Import imported = Import.page(rig, client(), alias(), rspZaddr);
    String found = read(imported.reqAddr(), page);
    ok(imported.free());
    return found;
  }

  /** For what would keep the file open, or must not be left to the close. */
  void beforeClose(Runnable action) {
    session().beforeClose.push(action);
  }

  <R extends Response> RacingRequest<R> sends(String name, Request<R> request) {
    Session open = session();
    int index = nextIndex();
    byte[] bytes = RawDriver.encode(request, index);
    return new RacingRequest<>(
        name,
        () -> open.client.file().write(bytes),
        () -> RawDriver.decode(request, index, response(open, index)));
  }

  /** One that neither a {@link Client} nor a recent race has used. */
  int nextIndex() {
    return FIRST_INDEX + requests++ % 0x1000;
  }

  private byte[] response(Session open, int index) {
    DeviceFile file = open.client.file();
    while (!open.responses.containsKey(index)) {
      if (file.poll(DeviceFile.POLLIN, rig.timeout()) == 0) {
        throw rig.timedOut("A racing request got no response", "\n");
      }
      byte[] response = readResponse(file);
      open.responses.put(indexOf(response), response);
    }
    return Objects.requireNonNull(open.responses.remove(index));
  }

  static byte[] readResponse(DeviceFile file) {
    byte[] room = new byte[ROOM_FOR_A_RESPONSE];
    return Arrays.copyOf(room, file.read(room));
  }

  /** Reads the responses that wait, and gives their indices. A damaged queue may never run out. */
  static List<Integer> drain(DeviceFile file) {
    List<Integer> indices = new ArrayList<>();
    while (indices.size() < MOST_RESPONSES && file.poll(DeviceFile.POLLIN, Duration.ZERO) != 0) {
      indices.add(indexOf(readResponse(file)));
    }
    return indices;
  }

  static int indexOf(byte[] response) {
    return ByteBuffer.wrap(response).order(LITTLE_ENDIAN).getChar(INDEX_IN_HEADER);
  }

  RacingCall closes() {
    client();
    return RacingCall.of("close", this::close);
  }

  void close() {
    Session open = session;
    if (open != null) {
      try (Client client = open.client) {
        if (!open.beforeClose.isEmpty()) {
          // A race that has ended the test leaves its responses.
          drain(client.file());
          open.beforeClose.forEach(Runnable::run);
        }
      } finally {
        session = null;
      }
    }
  }

  /** Closes the device, for a race after which that is the only sure way back. */
  Errno startAfresh() {
    return RacingCall.statusOf(this::close);
  }
}
