package org.zhpetest.runner.internal.replay;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.Abi;
import org.zhpetest.api.internal.Struct;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Host;

/** A case's descriptor of the device, and the requests whose responses it has yet to read. */
final class Connection implements AutoCloseable {
  static final int ROOM_FOR_ANY_RESPONSE = 256;
  static final int MAX_BYTES = 64 << 20;

  private final Host host;
  private final List<DeviceFile> opened = new ArrayList<>();
  private final Deque<byte[]> unanswered = new ArrayDeque<>();
  private @Nullable DeviceFile current;

  Connection(Host host) {
    this.host = host;
  }

  static int checkedSize(long size) {
    return (int) StepParser.inRange("size", size, 0, MAX_BYTES);
  }

  /** The outcome of system calls, of which the first to fail gives the errno. */
  static Outcome attempt(Supplier<Outcome> calls) {
    try {
      return calls.get();
    } catch (ErrnoException e) {
      return Outcome.Failure.of(e.errno());
    }
  }

  DeviceFile file() {
    if (current == null) {
      throw new ErrnoException("a call without a descriptor", Errno.EBADF);
    }
    return current;
  }

  Outcome open() {
    return attempt(
        () -> {
          current = host.openNonBlocking();
          opened.add(current);
          unanswered.clear();
          return Outcome.OK;
        });
  }

  Outcome closeDescriptor() {
    return attempt(
        () -> {
          DeviceFile closing = file();
          current = null;
          opened.remove(closing);
          closing.close();
          return Outcome.OK;
        });
  }

  Outcome exchange(Abi abi, byte[] request) {
    Outcome written = write(request);
    return written.equals(Outcome.OK) ? read(abi, ROOM_FOR_ANY_RESPONSE) : written;
  }

  Outcome write(byte[] request) {
    return attempt(
        () -> {
          int taken = file().write(request);
          if (taken != request.length) {
            return new Outcome.Violation(
                "a write that took " + taken + " of " + request.length + " bytes");
          }
          if (taken >= Abi.HEADER_BYTES) {
            unanswered.add(Arrays.copyOf(request, ROOM_FOR_ANY_RESPONSE));
          }
          return Outcome.OK;
        });
  }

  Outcome read(Abi decodedAs, long size) {
    byte[] room = new byte[checkedSize(size)];
    return attempt(
        () -> {
          int count = file().read(room);
          if (count == 0) {
            return Outcome.EMPTY;
          }
          byte[] request = unanswered.poll();
          if (request == null) {
            return new Outcome.Violation("a response of " + count + " bytes to no request");
          }
          if (count < Abi.HEADER_BYTES || count > room.length) {
            return new Outcome.Violation("a read of " + count + " bytes into " + room.length);
          }
          return checkHeader(new Outcome.Packet(decodedAs, request, Arrays.copyOf(room, count)));
        });
  }

  private static Outcome checkHeader(Outcome.Packet packet) {
    String wrong =
        difference(packet, "version", Abi.VERSION, Abi.VERSION_1)
            + difference(
                packet, "opcode", Abi.OPCODE, Abi.OPCODE.get(packet.request) | Abi.RESPONSE_BIT)
            + difference(packet, "index", Abi.INDEX, Abi.INDEX.get(packet.request));
    return wrong.isEmpty() ? packet : new Outcome.Violation(packet + " with" + wrong);
  }

  private static String difference(
      Outcome.Packet packet, String name, Struct.Member field, long wanted) {
    long found = field.get(packet.bytes);
    return found == wanted ? "" : String.format(" hdr.%s=%#x (not %#x)", name, found, wanted);
  }

  Outcome poll() {
    return attempt(
        () -> {
          int events = file().poll(DeviceFile.POLLIN | DeviceFile.POLLOUT, Duration.ZERO);
          return switch (events) {
            case 0 -> Outcome.NONE;
            case DeviceFile.POLLIN -> Outcome.IN;
            default -> new Outcome.Violation(String.format("poll events %#x", events));
          };
        });
  }

  Outcome openPollDevice(long vector) {
    if (vector != (int) vector) {
      return Outcome.Failure.of(Errno.ENOENT);
    }
    return attempt(
        () -> {
          host.openPoll((int) vector).close();
          return Outcome.OK;
        });
  }

  @Override
  public void close() {
    opened.forEach(DeviceFile::close);
  }
}
