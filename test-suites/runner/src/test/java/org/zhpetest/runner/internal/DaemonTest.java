package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.api.Device;
import org.zhpetest.api.Interrupt;
import org.zhpetest.api.Region;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.layout.Words;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Libc;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.ModuleParameters;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.core.target.Preload;
import org.zhpetest.harness.puppet.Puppet;
import org.zhpetest.harness.puppet.PuppetHost;
import org.zhpetest.harness.puppet.PuppetProcess;
import org.zhpetest.sim.internal.unix.UnixSocket;

/** {@code sim serve}, with real processes as its clients. */
class DaemonTest {
  private static final long ALL = Access.LOCAL | Access.REMOTE | Access.INDIVIDUAL;
  private static final int VICTIMS = 200;
  private static final int AT_A_TIME = 16;

  @TempDir Path folder;

  @Test
  void killedClientsLeaveNothingBehind() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      // The first use of everything loads libraries, which stay.
      try (Puppet first = fabric.client(0).puppet()) {
        work(
            new PuppetHost(first, new ModuleParameters(Map.of("no_iommu", "0"))),
            new ArrayList<>(),
            1);
      }
      List<Integer> queues = freeQueues(fabric);
      List<String> holdings = settledHoldings(fabric);
      List<Uuid> others = new CopyOnWriteArrayList<>();

      ExecutorService lanes = Executors.newFixedThreadPool(AT_A_TIME);
      List<Callable<Integer>> victims =
          IntStream.range(0, VICTIMS)
              .<Callable<Integer>>mapToObj(index -> () -> killAtWork(fabric, index, others))
              .toList();
      for (Future<Integer> status : lanes.invokeAll(victims, 4, TimeUnit.MINUTES)) {
        assertThat(status.get()).isEqualTo(137);
      }
      lanes.shutdown();

      assertThat(others)
          .as("victims that got as far as their queues")
          .hasSizeGreaterThan(VICTIMS / 4);
      assertThat(freeQueues(fabric)).isEqualTo(queues);
      assertThat(settledHoldings(fabric)).isEqualTo(holdings);
      assertThat(fabric.daemon.output()).doesNotContain("dropped", "Exception");
    }
  }

  @Test
  void malformedMessagesHarmNoOtherClient() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      PuppetHost bystander = fabric.client(0);
      Device device = Device.open(bystander);
      XdmQueue queue = device.xdmQueue(64);
      SplittableRandom random = new SplittableRandom(1);
      int memory = Libc.open("/proc/self/mem", Libc.O_RDONLY);
      int maps = Libc.open("/proc/self/maps", Libc.O_RDONLY);
      int endless = Libc.open("/dev/zero", Libc.O_RDONLY);

      for (int round = 0; round < 300; round++) {
        try (UnixSocket rogue = UnixSocket.connect(fabric.socket)) {
          boolean answered =
              round % 3 == 0
                  || exchange(
                      rogue, message(80, 1, 2, 0), memory, round % 30 == 1 ? endless : maps);
          for (int sent = 0; answered && sent < 20; sent++) {
            long op = random.nextInt(19);
            ByteBuffer message =
                message(
                    random.nextInt(10) == 0 ? 1 + random.nextInt(200) : 80,
                    op,
                    random.nextLong() >> random.nextInt(64),
                    random.nextLong() >> random.nextInt(64));
            answered =
                (op >= 3 && op <= 5) ? exchange(rogue, message, endless) : exchange(rogue, message);
          }
        }
      }
      IntStream.of(memory, maps, endless).forEach(Libc::close);

      run(queue, new Command().nop());
      assertThat(device.rdmQueue(64).isEmpty()).isTrue();
      assertThat(fabric.daemon.output())
          .contains(
              "dropped a client that sent a message of the wrong size",
              "no proper greeting",
              "operation 18")
          .doesNotContain("of the simulator's own");
    }
  }

  @Test
  void theDaemonsDeathIsAnErrorForEveryKindOfWait() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      DeviceFile reading = fabric.client(0).open();
      PuppetHost spinner = fabric.client(0);
      XdmQueue queue = Device.open(spinner).xdmQueue(64);
      Device sleeper = Device.open(fabric.client(1));
      Interrupt interrupt = sleeper.interruptOf(sleeper.rdmQueue(64));
      CompletableFuture<Integer> read = inThread(() -> reading.read(new byte[200]));
      CompletableFuture<Boolean> poll = inThread(() -> interrupt.await(Duration.ofHours(1)));

      fabric.daemon.close();

      assertThat(read)
          .failsWithin(ToolProcess.TIMEOUT)
          .withThrowableThat()
          .withMessageContaining("ENODEV");
      assertThat(poll).succeedsWithin(ToolProcess.TIMEOUT).isEqualTo(false);
      assertThatThrownBy(() -> sleeper.rdmQueue(64)).hasMessageContaining("ENODEV");
      assertThatThrownBy(() -> queue.poll(new Completion(), ToolProcess.TIMEOUT))
          .hasMessageContainingAll("status 135", "lost the simulator at");
      assertThatThrownBy(() -> fabric.client(0).open()).hasMessageContaining("ENODEV");
    }
  }

  @Test
  void dmaReachesTheStackAndTheHeap() throws Exception {
    try (ServedFabric fabric = new ServedFabric(folder)) {
      PuppetHost host = fabric.client(0);
      Device device = Device.open(host);
      XdmQueue queue = device.xdmQueue(64);
      Uuid alias = Uuid.of(device.gcid(), 1);
      device.importUuid(alias);
      List<String> maps =
          Files.readAllLines(Path.of("/proc/" + ((PuppetProcess) host.puppet()).pid() + "/maps"));
      // The far end of the stack, and the end of the heap, which nothing uses.
      long stack = bound(maps, "[stack]", 0);
      long heap = bound(maps, "[heap]", 1) - 8;

      for (long address : List.of(stack, heap)) {
        long exported = device.raw().call(new Request.MrReg(address, 8, ALL)).orThrow().rspZaddr();
        run(
            queue,
            new Command()
                .putImmediate(
                    device.importRegion(alias, exported, 8, Access.REMOTE).at(0),
                    "8 bytes!".getBytes(UTF_8)));

        assertThat(host.puppet().call(Puppet.Op.LOAD, address, 8, 1).data().array())
            .asString(UTF_8)
            .isEqualTo("8 bytes!");
      }
    }
  }

  @Test
  void theSocketIsPrivateAndOnlyADeadDaemonsIsTakenOver() throws Exception {
    Path notes = Files.writeString(folder.resolve("notes"), "mine");
    try (ServedFabric fabric = new ServedFabric(folder)) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(fabric.socket)))
          .isEqualTo("rw-------");
      assertThat(Tool.call("sim", "serve", "--socket", fabric.socket).err())
          .contains("a simulator already answers");
    }
    assertThat(Tool.call("sim", "serve", "--socket", notes).err())
        .contains("is not left over from a simulator");
    assertThat(notes).hasContent("mine");

    try (ServedFabric next = new ServedFabric(folder)) {
      next.daemon.process.destroy();
      next.daemon.awaitStatus();
      assertThat(next.socket).doesNotExist();
      assertThat(Preload.filesOf(next.socket)).doesNotExist();
    }
  }

  /**
   * The moment is a number of calls and then a few microseconds, so that it falls inside calls too.
   */
  private static int killAtWork(ServedFabric fabric, int index, List<Uuid> others) {
    SplittableRandom random = new SplittableRandom(index);
    PuppetHost host = fabric.client(index % 2);
    Puppet doomed =
        new Doomed(host.puppet(), random.nextInt(120), Duration.ofNanos(random.nextInt(300_000)));
    assertThatThrownBy(
            () -> work(new PuppetHost(doomed, host.parameters()), others, Integer.MAX_VALUE))
        .isInstanceOf(Puppet.Gone.class);
    try (Puppet puppet = host.puppet()) {
      return puppet.awaitEnd();
    }
  }

  /**
   * Holds one of everything, also a load/store window and another's UUID, with commands in flight.
   */
  private static void work(PuppetHost host, List<Uuid> others, int rounds) {
    Device device = Device.open(host);
    Memory memory = host.map(0, 1 << 18, Protection.READ_WRITE, Set.of(MapFlag.PRIVATE));
    Region region = device.register(memory, ALL);
    Uuid alias = Uuid.of(device.gcid(), device.uuid().low());
    device.importUuid(alias);
    RemoteRegion remote =
        device.importRegion(
            alias, region.responderAddress(), region.length(), Access.REMOTE | Access.REQ_CPU);
    remote.window().putLong(0, 1);
    XdmQueue queue = device.xdmQueue(64);
    device.interruptOf(device.rdmQueue(64));
    if (!others.isEmpty()) {
      // It may have died already.
      device.raw().call(new Request.UuidImport(others.get(others.size() - 1), 0));
    }
    others.add(device.uuid());
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < 8; i++) {
        queue.submit(new Command().put(region.at(0), remote.at(1 << 17), 1 << 17));
      }
      while (queue.outstanding() > 4) {
        assertThat(queue.poll(new Completion(), ToolProcess.TIMEOUT)).isTrue();
      }
      device.xdmQueue(64).close();
    }
  }

  private static List<Integer> freeQueues(ServedFabric fabric) {
    List<Integer> counts = new ArrayList<>();
    for (int node = 0; node < 2; node++) {
      PuppetHost host = fabric.client(node);
      try (Puppet puppet = host.puppet()) {
        RawDriver driver = Device.open(host).raw();
        for (Request<?> request : List.of(new Request.XqAlloc(2, 0), new Request.RqAlloc(2, 0))) {
          counts.add(
              (int)
                  Stream.generate(() -> driver.call(request).status())
                      .takeWhile(Errno::isOk)
                      .count());
        }
      }
    }
    assertThat(counts).allMatch(count -> count > 1000);
    return counts;
  }

  /** The daemon's descriptors and mappings of files, once it has no client thread left. */
  private static List<String> settledHoldings(ServedFabric fabric) throws IOException {
    Path proc = Path.of("/proc/" + fabric.daemon.process.pid());
    assertThat(
            Deadline.spinUntil(
                ToolProcess.TIMEOUT,
                () ->
                    !texts(proc.resolve("task"), task -> task.resolve("comm"))
                        .contains("zhpe-sim-client\n")))
        .isTrue();
    // A last sweep finds descriptors that closed after their process's connection.
    LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    List<String> held = new ArrayList<>();
    try (Stream<Path> descriptors = Files.list(proc.resolve("fd"))) {
      for (Path descriptor : descriptors.toList()) {
        held.add("descriptor of " + Files.readSymbolicLink(descriptor));
      }
    }
    Files.readAllLines(proc.resolve("maps")).stream()
        .filter(line -> line.contains("/memfd:"))
        .forEach(line -> held.add("mapping of " + line.substring(line.indexOf("/memfd:"))));
    // Jars and the JDK's own files open when a class is first needed.
    return held.stream()
        .filter(each -> !each.matches(".*(\\.jar|/sys/fs/cgroup.*|random)"))
        .sorted()
        .toList();
  }

  private static List<String> texts(Path parent, UnaryOperator<Path> file) {
    try (Stream<Path> children = Files.list(parent)) {
      List<String> texts = new ArrayList<>();
      for (Path child : children.toList()) {
        texts.add(Files.readString(file.apply(child)));
      }
      return texts;
    } catch (IOException threadEnded) {
      return List.of("zhpe-sim-client\n");
    }
  }

  private static ByteBuffer message(int length, long... words) {
    return ByteBuffer.wrap(Words.bytes(Arrays.copyOf(words, 32), 0, length));
  }

  /** Whether the daemon answered, rather than hang up. */
  private static boolean exchange(UnixSocket socket, ByteBuffer message, int... descriptors) {
    socket.send(message, descriptors);
    assertThat(socket.awaitInput(ToolProcess.TIMEOUT)).isTrue();
    return socket.receive(ByteBuffer.allocate(100), new ArrayList<>()) > 0;
  }

  private static void run(XdmQueue queue, Command command) {
    Completion completion = new Completion();
    queue.submit(command);
    assertThat(queue.poll(completion, ToolProcess.TIMEOUT)).isTrue();
    assertThat(completion.status()).isEqualTo(Status.SUCCESS);
  }

  private static long bound(List<String> maps, String name, int side) {
    String line = maps.stream().filter(each -> each.endsWith(name)).findFirst().orElseThrow();
    return Long.parseUnsignedLong(line.split("[- ]", -1)[side], 16);
  }

  private static <T> CompletableFuture<T> inThread(Supplier<T> wait) {
    return CompletableFuture.supplyAsync(wait, work -> new Thread(work).start());
  }
}
