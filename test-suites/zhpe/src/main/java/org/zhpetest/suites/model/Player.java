package org.zhpetest.suites.model;

import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.suites.internal.reference.Imported;
import org.zhpetest.suites.internal.reference.ReferenceDriver;
import org.zhpetest.suites.internal.reference.ReferenceFile;
import org.zhpetest.suites.internal.reference.Registered;

/** The clients of one sequence, and all that their steps have made. */
final class Player implements AutoCloseable {
  final TargetTraits setting;
  final ReferenceDriver expected = new ReferenceDriver();
  final InFlight flight = new InFlight(this);
  final RequestSteps requests = new RequestSteps(this);
  final QueueSteps queues = new QueueSteps(this);
  final CommandSteps commands = new CommandSteps(this);
  final CpuSteps loadStore = new CpuSteps(this);

  final IdTable<Registered> regions = new IdTable<>("region");
  final IdTable<Imported> imports = new IdTable<>("import");
  final IdTable<TrackedQueue> lanes = new IdTable<>("queue");
  final IdTable<TrackedInbox> inboxes = new IdTable<>("inbox");

  private final Map<UuidOwner, ClientProcess> arenas = new EnumMap<>(UuidOwner.class);
  private final Map<UuidOwner, OpenClient> actors = new EnumMap<>(UuidOwner.class);
  private final Map<UuidOwner, Uuid> latestUuids = new EnumMap<>(UuidOwner.class);
  private final Set<Uuid> allUuids = new HashSet<>();

  Player(TargetTraits setting) {
    this.setting = setting;
  }

  /** Starts the client and opens the device, if that is still to do. */
  OpenClient actor(UuidOwner client) {
    Unplayable.unless(client.isClient(), "a client, not FAM");
    OpenClient actor = actors.get(client);
    if (actor == null) {
      ClientProcess arena =
          arenas.computeIfAbsent(client, unused -> new ClientProcess(client, setting.rig()));
      actor = new OpenClient(client, arena, expected.open(), uuid -> named(client, uuid));
      actors.put(client, actor);
    }
    return actor;
  }

  private void named(UuidOwner client, Uuid uuid) {
    Checks.check(allUuids.add(uuid), "INIT gave the UUID %s a second time", uuid);
    latestUuids.put(client, uuid);
  }

  Optional<OpenClient> ifOpen(UuidOwner client) {
    return Optional.ofNullable(actors.get(client));
  }

  Optional<OpenClient> holderOf(ReferenceFile file) {
    return actors.values().stream().filter(actor -> actor.expected.equals(file)).findAny();
  }

  Optional<Uuid> latestUuid(UuidOwner client) {
    return Optional.ofNullable(latestUuids.get(client));
  }

  /** A receive queue, once no message is on its way. */
  TrackedInbox idleInbox(int id) {
    TrackedInbox inbox = inboxes.get(id);
    Unplayable.unless(inbox.isLive(), "an inbox that has not been freed");
    flight.settle();
    return inbox;
  }

  void checkMemory() {
    arenas.values().forEach(ClientProcess::check);
  }

  void end(Step.End step) {
    OpenClient actor = actors.get(step.client());
    if (actor == null) {
      throw new Unplayable("a client that has the device open");
    }
    Unplayable.unless(
        step.by() == Step.Ending.CLOSE || step.client() != UuidOwner.A,
        "a child, to end its process");
    TrackedQueue.checkBusy(step.busy());
    flight.settle();
    loadStore.unmapAll();
    requests.freeWindows(actor);
    List<Imported> before = expected.imports().toList();
    queues.abandon(actor, step.busy());
    actors.remove(step.client());
    expected.close(actor.expected);
    if (step.by() == Step.Ending.CLOSE) {
      actor.driver.file().close();

    } else {
      arenas.remove(step.client());
      actor.arena.end(step.by());
    }
    loadStore.checkGone(before);
  }

  /** The checks that end every sequence. */
  void finish() {
    flight.settle();
    inboxes.all().stream()
        .filter(TrackedInbox::isLive)
        .forEach(inbox -> inbox.receive(Integer.MAX_VALUE));
    for (UuidOwner client : List.copyOf(actors.keySet())) {
      end(new Step.End(client, Step.Ending.CLOSE, 0));
    }
    checkMemory();
  }

  /** After a failure. HPE's driver frees a CPU-visible import twice if it is left to the close. */
  @Override
  public void close() {
    loadStore.unmapAll();
    actors.values().forEach(requests::dropWindows);
  }
}
