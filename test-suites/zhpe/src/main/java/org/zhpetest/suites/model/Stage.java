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
final class Stage implements AutoCloseable {
  final Setting setting;
  final ReferenceDriver expected = new ReferenceDriver();
  final Flight flight = new Flight(this);
  final Requests requests = new Requests(this);
  final Queues queues = new Queues(this);
  final Commands commands = new Commands(this);
  final LoadStore loadStore = new LoadStore(this);

  final Names<Registered> regions = new Names<>("region");
  final Names<Imported> imports = new Names<>("import");
  final Names<Lane> lanes = new Names<>("queue");
  final Names<Mailbox> inboxes = new Names<>("inbox");

  private final Map<Party, Arena> arenas = new EnumMap<>(Party.class);
  private final Map<Party, Actor> actors = new EnumMap<>(Party.class);
  private final Map<Party, Uuid> latestUuids = new EnumMap<>(Party.class);
  private final Set<Uuid> allUuids = new HashSet<>();

  Stage(Setting setting) {
    this.setting = setting;
  }

  /** Starts the client and opens the device, if that is still to do. */
  Actor actor(Party client) {
    Impossible.unless(client.isClient(), "a client, not FAM");
    Actor actor = actors.get(client);
    if (actor == null) {
      Arena arena = arenas.computeIfAbsent(client, unused -> new Arena(client, setting.rig()));
      actor = new Actor(client, arena, expected.open(), uuid -> named(client, uuid));
      actors.put(client, actor);
    }
    return actor;
  }

  private void named(Party client, Uuid uuid) {
    Checks.check(allUuids.add(uuid), "INIT gave the UUID %s a second time", uuid);
    latestUuids.put(client, uuid);
  }

  Optional<Actor> ifOpen(Party client) {
    return Optional.ofNullable(actors.get(client));
  }

  Optional<Actor> holderOf(ReferenceFile file) {
    return actors.values().stream().filter(actor -> actor.expected.equals(file)).findAny();
  }

  Optional<Uuid> latestUuid(Party client) {
    return Optional.ofNullable(latestUuids.get(client));
  }

  /** A receive queue, once no message is on its way. */
  Mailbox idleInbox(int id) {
    Mailbox inbox = inboxes.get(id);
    Impossible.unless(inbox.isLive(), "an inbox that has not been freed");
    flight.settle();
    return inbox;
  }

  void checkMemory() {
    arenas.values().forEach(Arena::check);
  }

  void end(Step.End step) {
    Actor actor = actors.get(step.client());
    if (actor == null) {
      throw new Impossible("a client that has the device open");
    }
    Impossible.unless(
        step.by() == Step.Ending.CLOSE || step.client() != Party.A, "a child, to end its process");
    Lane.checkBusy(step.busy());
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
        .filter(Mailbox::isLive)
        .forEach(inbox -> inbox.receive(Integer.MAX_VALUE));
    for (Party client : List.copyOf(actors.keySet())) {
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
