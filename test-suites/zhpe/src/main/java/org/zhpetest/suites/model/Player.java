package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;
import static org.zhpetest.suites.model.Unplayable.require;

import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.reference.Imported;
import org.zhpetest.suites.internal.reference.QueueRules;
import org.zhpetest.suites.internal.reference.ReferenceDriver;
import org.zhpetest.suites.internal.reference.ReferenceFile;
import org.zhpetest.suites.internal.reference.Registered;

/** Plays one sequence, and holds its clients and all that their steps have made. */
final class Player implements AutoCloseable {
  final Rig rig;

  /** How long to wait for a completion, a message or an interrupt. */
  final Duration timeout;

  final ReferenceDriver expected = new ReferenceDriver();
  final InFlight inFlight = new InFlight(this);
  final RequestSteps requests = new RequestSteps(this);
  final QueueSteps queueSteps;
  final CommandSteps commands = new CommandSteps(this);
  final CpuSteps cpu = new CpuSteps(this);

  final IdTable<Registered> regions = new IdTable<>("region");
  final IdTable<Imported> imports = new IdTable<>("import");
  final IdTable<TrackedQueue> queues = new IdTable<>("queue");
  final IdTable<TrackedInbox> inboxes = new IdTable<>("inbox");

  private final Map<Class<?>, Consumer<Step>> handlers = new HashMap<>();
  private final Map<UuidOwner, ClientProcess> processes = new EnumMap<>(UuidOwner.class);
  private final Map<UuidOwner, OpenClient> openClients = new EnumMap<>(UuidOwner.class);
  private final Map<UuidOwner, Uuid> latestUuids = new EnumMap<>(UuidOwner.class);
  private final Set<Uuid> allUuids = new HashSet<>();

  Player(Rig rig, Duration timeout) {
    this.rig = rig;
    this.timeout = timeout;
    queueSteps = new QueueSteps(this, new QueueRules(rig.slices()));
    on(Step.Init.class, step -> open(step.client()).init());
    on(Step.OpenAgain.class, step -> open(step.client()).openAgain(step.otherThread()));
    on(Step.End.class, this::end);
    on(Step.Register.class, requests::register);
    on(Step.FreeRegion.class, requests::freeRegion);
    on(Step.ImportUuid.class, requests::importUuid);
    on(Step.FreeUuid.class, requests::freeUuid);
    on(Step.ImportRegion.class, requests::importRegion);
    on(Step.ImportFam.class, requests::importFam);
    on(Step.FreeImport.class, requests::freeImport);
    on(Step.NewQueue.class, queueSteps::newQueue);
    on(Step.FreeQueue.class, queueSteps::freeQueue);
    on(Step.NewInbox.class, queueSteps::newInbox);
    on(Step.FreeInbox.class, queueSteps::freeInbox);
    on(Step.Toggle.class, step -> idleInbox(step.inbox()).toggle());
    on(Step.Receive.class, step -> idleInbox(step.inbox()).receive(step.count()));
    on(Step.Poll.class, step -> idleInbox(step.inbox()).poll(step.otherThread()));
    on(Step.Nop.class, commands::nop);
    on(Step.Put.class, commands::put);
    on(Step.Get.class, commands::get);
    on(Step.PutImmediate.class, commands::putImmediate);
    on(Step.GetImmediate.class, commands::getImmediate);
    on(Step.Atomic.class, commands::atomic);
    on(Step.Send.class, commands::send);
    on(Step.Ping.class, commands::ping);
    on(Step.Malformed.class, commands::malformed);
    on(Step.Settle.class, step -> inFlight.settle());
    on(Step.Fill.class, cpu::fill);
    on(Step.Load.class, cpu::load);
    on(Step.Store.class, cpu::store);
  }

  private <S extends Step> void on(Class<S> verb, Consumer<S> handler) {
    handlers.put(verb, step -> handler.accept(verb.cast(step)));
  }

  /** Throws {@link Unplayable}, before it has done anything, if the step cannot be played now. */
  void play(Step step) {
    requireNonNull(handlers.get(step.getClass())).accept(step);
  }

  /** Starts the client and opens the device, if that is still to do. */
  OpenClient open(UuidOwner name) {
    require(name.isClient(), "a client, not FAM");
    OpenClient client = openClients.get(name);
    if (client == null) {
      ClientProcess process =
          processes.computeIfAbsent(name, unused -> new ClientProcess(name, rig));
      client = new OpenClient(name, process, expected.open(), uuid -> named(name, uuid));
      openClients.put(name, client);
    }
    return client;
  }

  private void named(UuidOwner name, Uuid uuid) {
    Checks.check(allUuids.add(uuid), "INIT gave the UUID %s a second time", uuid);
    latestUuids.put(name, uuid);
  }

  Optional<OpenClient> ifOpen(UuidOwner name) {
    return Optional.ofNullable(openClients.get(name));
  }

  Optional<OpenClient> holderOf(ReferenceFile file) {
    return openClients.values().stream().filter(client -> client.expected.equals(file)).findAny();
  }

  Optional<Uuid> latestUuid(UuidOwner name) {
    return Optional.ofNullable(latestUuids.get(name));
  }

  /** A receive queue, once no message is on its way. */
  TrackedInbox idleInbox(int id) {
    TrackedInbox inbox = inboxes.get(id);
    require(inbox.isLive(), "an inbox that has not been freed");
    inFlight.settle();
    return inbox;
  }

  void checkMemory() {
    processes.values().forEach(ClientProcess::check);
  }

  private void end(Step.End step) {
    require(openClients.containsKey(step.client()), "a client that has the device open");
    OpenClient client = open(step.client());
    boolean closes = step.by() == Step.Ending.CLOSE;
    require(closes || step.client() != UuidOwner.A, "a child, to end its process");
    TrackedQueue.checkBusy(step.busy());
    inFlight.settle();
    cpu.unmapAll();
    requests.freeWindows(client);
    List<Imported> before = expected.imports().toList();
    queueSteps.abandon(client, step.busy());
    openClients.remove(step.client());
    expected.close(client.expected);
    if (closes) {
      client.driver.file().close();

    } else {
      processes.remove(step.client());
      client.process.end(step.by());
    }
    cpu.checkGone(before);
  }

  /** The checks that end every sequence. */
  void finish() {
    inFlight.settle();
    inboxes.filter(TrackedInbox::isLive).forEach(inbox -> inbox.receive(Integer.MAX_VALUE));
    for (UuidOwner name : List.copyOf(openClients.keySet())) {
      end(new Step.End(name, Step.Ending.CLOSE, 0));
    }
    checkMemory();
  }

  /** After a failure. HPE's driver frees a CPU-visible import twice if it is left to the close. */
  @Override
  public void close() {
    if (rig.isOnHardware()) {
      XdmQueue.stopBusy(queues.filter(TrackedQueue::isLive).map(queue -> queue.xdm).toList());
    }
    cpu.unmapAll();
    openClients.values().forEach(requests::dropWindows);
  }
}
