package org.zhpetest.runner.goals;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.zhpetest.api.Device;
import org.zhpetest.api.Region;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.Libc;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.NativeMemory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.Width;
import org.zhpetest.api.ring.XdmQueue;

/** A program on the public API that sends to its own memory, with the loops of ring_client.c. */
final class Loopback implements AutoCloseable {
  private static final int ENTRIES = 1024;
  private static final int BATCH = 256;
  private static final int MIB = 1 << 20;
  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final int SPINS = 1 << 20;
  private static final Copier C = Libc.bind(Copier.class);

  final Device device;
  private final Memory source = NativeMemory.map(MIB);
  private final Memory target = NativeMemory.map(MIB);
  private final Region local;
  private final RemoteRegion remote;
  private final XdmQueue queue;
  private final Command nop = new Command().nop();
  private final Completion completion = new Completion();
  private final SplittableRandom random = new SplittableRandom(1);
  private final int[] samples = new int[1 << 20];
  private long submitted;

  public interface Copier {
    long memcpy(long to, long from, long bytes);
  }

  Loopback(Host host) {
    device = Device.open(host);
    device.importUuid(device.uuid());
    local = device.register(source, Access.LOCAL);
    long address = device.register(target, Access.REMOTE | Access.INDIVIDUAL).responderAddress();
    remote = device.importRegion(device.uuid(), address, MIB, Access.REMOTE);
    queue = device.xdmQueue(ENTRIES);
    // A thread has its name only once it runs.
    smallPut().run();
    Cpus.pinBridges(ProcessHandle.current().pid());
  }

  Method.Trial trial(String name) {
    return Cpus.onClients(unpinned(name));
  }

  private Method.Trial unpinned(String name) {
    return switch (name) {
      case "nop" -> length -> nopRate(length.toNanos());
      case "alone" -> length -> alone(length.toNanos());
      case "allocation" -> length -> allocation(length.toNanos());
      case "few-mappings" -> length -> registerMappings(ScaleRows.FEW_MAPPINGS, length.toNanos());
      case "many-mappings" -> length -> registerMappings(ScaleRows.MAPPINGS, length.toNanos());
      case "put" -> verified(length -> putRate(length.toNanos()));
      case "memcpy" ->
          verified(
              Method.bytesPerSecond(MIB, () -> C.memcpy(target.address(), source.address(), MIB)));
      default -> throw new IllegalArgumentException("unknown measurement " + name);
    };
  }

  /** One small PUT, which both ZMMUs translate, from submission to completion. */
  Runnable smallPut() {
    Command put = new Command().put(local.at(0), remote.at(0), Long.BYTES);
    return () -> {
      submit(put, 1);
      reap(1);
    };
  }

  private double nopRate(long nanos) {
    long start = System.nanoTime();
    long first = submitted;
    submit(nop, 2 * BATCH);
    do {
      submit(nop, BATCH);
      reap(BATCH);
    } while (System.nanoTime() - start < nanos);
    reap(2 * BATCH);
    return (submitted - first) * 1e9 / (System.nanoTime() - start);
  }

  /** Bytes a second, with 64 PUTs outstanding. */
  private double putRate(long nanos) {
    Command put = new Command().put(local.at(0), remote.at(0), MIB);
    long start = System.nanoTime();
    long first = submitted;
    submit(put, 63);
    do {
      submit(put, 1);
      reap(1);
    } while (System.nanoTime() - start < nanos);
    reap(63);
    return (submitted - first) * 1e9 * MIB / (System.nanoTime() - start);
  }

  /**
   * Nanoseconds to map and register that many pages in turn. Linux never merges shared mappings.
   */
  private double registerMappings(int count, long nanos) {
    long spent = 0;
    int rounds = 0;
    do {
      List<Memory> pages = new ArrayList<>();
      List<Region> regions = new ArrayList<>();
      long start = System.nanoTime();
      for (int i = 0; i < count; i++) {
        pages.add(
            NativeMemory.map(0, Memory.PAGE_BYTES, Protection.READ_WRITE, Set.of(MapFlag.SHARED)));
        regions.add(device.register(pages.get(i), Access.REMOTE | Access.INDIVIDUAL));
      }
      spent += System.nanoTime() - start;
      rounds++;
      regions.forEach(Region::close);
      pages.forEach(Memory::close);
    } while (spent < nanos);
    return (double) spent / rounds;
  }

  private Method.Trial verified(Method.Trial copy) {
    byte[] data = new byte[MIB];
    return length -> {
      random.nextBytes(data);
      source.write(0, data);
      double figure = copy.applyAsDouble(length);
      require(Arrays.equals(target.read(0, MIB), data), "the data did not arrive");
      return figure;
    };
  }

  private double alone(long nanos) {
    long start = System.nanoTime();
    long before;
    int count = 0;
    do {
      before = System.nanoTime();
      submit(nop, BATCH);
      long spent = System.nanoTime() - before;
      while (Hw.Xdm.COMPLETION_TAIL.read(queue.registers()) != submitted % ENTRIES) {
        require(System.nanoTime() - before < TIMEOUT.toNanos(), "a command did not complete");
      }
      before = System.nanoTime();
      reap(BATCH);
      samples[count++] = (int) (spent + System.nanoTime() - before);
    } while (before - start < nanos && count < samples.length);
    return median(count) / BATCH;
  }

  /** Bytes a command, to build each kind anew, submit it both ways and wait for it. */
  private double allocation(long nanos) {
    Command command = new Command();
    byte[] data = new byte[Long.BYTES];
    long before = Meters.allocatedBytes();
    long start = System.nanoTime();
    long count = 0;
    do {
      queue.submit(command.nop());
      queue.submit(command.put(local.at(0), remote.at(0), 64));
      queue.submit(command.get(remote.at(64), local.at(64), 64));
      queue.submit(command.putImmediate(remote.at(128), data));
      queue.submitToBuffer(command.getImmediate(remote.at(128), data.length));
      queue.submitToBuffer(command.compareAndSwap(Width.BITS_64, remote.at(192), 0, 1).fetching());
      for (; queue.outstanding() > 0; count++) {
        require(queue.poll(completion, TIMEOUT), "a command did not complete");
        require(completion.status() == Status.SUCCESS, "a command failed");
        submitted++;
      }
    } while (System.nanoTime() - start < nanos);
    return (double) (Meters.allocatedBytes() - before) / count;
  }

  private void submit(Command command, int count) {
    for (int i = 0; i < count; i++) {
      queue.post(command);
    }
    queue.ring();
    submitted += count;
  }

  private void reap(int count) {
    for (int i = 0; i < count; i++) {
      for (int spins = 0; !queue.poll(completion); spins++) {
        if (spins == SPINS) {
          require(queue.poll(completion, TIMEOUT), "a command did not complete");
          break;
        }
        Thread.onSpinWait();
      }
      require(completion.status() == Status.SUCCESS, "a command failed");
    }
  }

  private double median(int count) {
    Arrays.sort(samples, 0, count);
    return samples[count / 2];
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  @Override
  public void close() {
    try (source;
        target) {
      device.close();
    }
  }
}
