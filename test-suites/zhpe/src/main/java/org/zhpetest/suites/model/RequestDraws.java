package org.zhpetest.suites.model;

import static org.zhpetest.suites.model.ClientProcess.MEMORY_BYTES;
import static org.zhpetest.suites.model.ClientProcess.PAGE;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Need;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.reference.Imported;
import org.zhpetest.suites.internal.reference.ReferenceFile;
import org.zhpetest.suites.internal.reference.Registered;

/** Draws requests: mostly valid ones, and wrong ones that are close to valid. */
record RequestDraws(Player player, Dice dice, List<UuidOwner> clients) {
  private static final long EXPORTED = Access.LOCAL | Access.REMOTE | Access.INDIVIDUAL;

  UuidOwner client() {
    return dice.pick(clients);
  }

  Step lifecycle() {
    UuidOwner client = client();
    return switch (dice.below(6)) {
      case 0 -> new Step.Init(client);
      case 1 -> new Step.OpenAgain(client, dice.oneIn(2));
      case 2 -> new Step.FreeUuid(client, client);
      default ->
          new Step.End(
              client,
              client == UuidOwner.A ? Step.Ending.CLOSE : dice.pick(Step.Ending.class),
              busy());
    };
  }

  Step request() {
    UuidOwner client = client();
    if (player.ifOpen(client).filter(open -> open.expected.uuid() == null).isPresent()
        && dice.oneIn(3)) {
      return new Step.Init(client);
    }
    return switch (dice.below(16)) {
      case 0, 1 -> exported(client);
      case 2, 3 -> anyRegion(client);
      case 4 -> registerAgain();
      case 5, 6 -> {
        int id = mostlyLive(player.regions, Registered::isLive);
        yield new Step.FreeRegion(mostlyHolder(player.regions.get(id).file), id, flaw());
      }
      case 7 -> importUuid(client, uuidOwner());
      case 8 -> new Step.FreeUuid(client, uuidOwner());
      case 9, 10, 11 -> towardsImport(client, importAccess());
      case 12 -> famImport(client);
      default -> {
        int id = mostlyLive(player.imports, Imported::isLive);
        yield new Step.FreeImport(mostlyHolder(player.imports.get(id).file), id, flaw());
      }
    };
  }

  Step queue() {
    return switch (dice.below(4)) {
      case 0 ->
          new Step.NewQueue(dice.newId(), client(), entries(1 << 16), entries(1 << 16), slices());
      case 1 -> new Step.NewInbox(dice.newId(), client(), entries(1 << 20), slices(), context());
      case 2 -> {
        int id = mostlyLive(player.queues, TrackedQueue::isLive);
        yield new Step.FreeQueue(mostlyHolder(player.queues.get(id).client.expected), id, busy());
      }
      default -> {
        int id = mostlyLive(player.inboxes, TrackedInbox::isLive);
        yield new Step.FreeInbox(mostlyHolder(player.inboxes.get(id).client.expected), id);
      }
    };
  }

  /** A region that allows everything. */
  Step exported(UuidOwner client) {
    return region(client, EXPORTED);
  }

  /** An import, or the next thing that one needs. */
  Step towardsImport(UuidOwner client, long access) {
    boolean window = (access & Access.REQ_CPU) != 0;
    Predicate<Registered> fits =
        region ->
            region.has(Access.REMOTE)
                && (!window || (region.range(0, 0).offset() | region.length()) % PAGE == 0);
    if (player.regions.where(fits.and(Registered::isLive)).isEmpty() || dice.oneIn(8)) {
      return exported(client());
    }
    int id = dice.pick(player.regions.where(dice.oneIn(12) ? fits : fits.and(Registered::isLive)));
    Registered region = player.regions.get(id);
    Optional<OpenClient> owner = player.holderOf(region.file);
    boolean known =
        player.ifOpen(client).stream().anyMatch(open -> open.expected.hasImported(region.owner));
    return known || owner.isEmpty() || dice.oneIn(10)
        ? new Step.ImportRegion(dice.newId(), client, id, access)
        : importUuid(client, owner.get().name);
  }

  private Step importUuid(UuidOwner client, UuidOwner of) {
    boolean leaks =
        of.isClient()
            ? player.ifOpen(of).filter(open -> open.hasImportedFam).isPresent()
            : player.ifOpen(client).filter(open -> open.wasImported).isPresent();
    return leaks ? exported(client) : new Step.ImportUuid(client, of);
  }

  long windowAccess() {
    return dice.bitsOf(Access.REMOTE, Access.REMOTE, Access.REMOTE, Access.GET_REMOTE)
        | Access.REQ_CPU
        | dice.bitsOf(0, Access.REQ_CPU_WC, Access.REQ_CPU_WT, Access.REQ_CPU_UC);
  }

  private long importAccess() {
    return switch (dice.below(10)) {
      case 0 ->
          dice.bitsOf(Access.GET_REMOTE, Access.GET_REMOTE, Access.PUT_REMOTE, Access.LOCAL, 0);
      case 1 -> Access.REMOTE | userFlags();
      case 2, 3 -> player.rig.has(Need.LOAD_STORE) ? windowAccess() : Access.GET_REMOTE;
      default -> Access.REMOTE;
    };
  }

  private Step famImport(UuidOwner client) {
    UuidOwner module = dice.pick(UuidOwner.MODULES);
    return dice.oneIn(3)
        ? importUuid(client, module)
        : new Step.ImportFam(dice.newId(), client, module, dice.below(4));
  }

  private Step anyRegion(UuidOwner client) {
    return switch (dice.below(10)) {
      case 0, 1 -> new Step.Register(dice.newId(), client, 0, MEMORY_BYTES, Registration.ZMMU_ONLY);
      case 2, 3 -> region(client, Access.LOCAL | Access.REMOTE);
      case 4 -> region(client, Access.LOCAL | Access.GET_REMOTE | Access.INDIVIDUAL);
      case 5 -> region(client, EXPORTED | dice.bitsOf(userFlags(), userFlags(), Access.REQ_CPU));
      case 6 ->
          new Step.Register(
              dice.newId(), client, 0, MEMORY_BYTES, Access.ZMMU_ONLY | dice.below(16));
      case 7 ->
          new Step.Register(dice.newId(), client, dice.oneOf(-1, 0), dice.oneOf(0, 64), EXPORTED);
      default -> region(client, dice.below(256));
    };
  }

  private Step region(UuidOwner client, long access) {
    int span = player.rig.has(Need.IOMMU) ? MEMORY_BYTES : PAGE;
    int length = dice.oneIn(4) ? dice.size(span) : span - dice.size(span) + 1;
    int offset = dice.offset(span - length) + span * dice.below(MEMORY_BYTES / span);
    if (dice.oneIn(3)) {
      offset &= -PAGE;
      length = Math.max(PAGE, length & -PAGE);
    }
    return new Step.Register(dice.newId(), client, offset, length, access);
  }

  /** The same region, or one that differs in one way. */
  private Step registerAgain() {
    Registered region = player.regions.get(mostlyLive(player.regions, Registered::isLive));
    UuidOwner client = mostlyHolder(region.file);
    int length = region.length() - dice.oneOf(0, 0, 0, 1);
    long access = region.request.access() ^ dice.bitsOf(0, 0, userFlags(), Access.GET);
    return new Step.Register(dice.newId(), client, region.range(0, 0).offset(), length, access);
  }

  private long userFlags() {
    return Long.lowestOneBit(Access.USER_FLAGS) * (1 + dice.below(7));
  }

  private UuidOwner uuidOwner() {
    return dice.oneIn(4) ? dice.pick(UuidOwner.MODULES) : client();
  }

  private Step.Flaw flaw() {
    return dice.oneIn(2) ? Step.Flaw.NONE : dice.pick(Step.Flaw.class);
  }

  private int busy() {
    return dice.oneOf(0, 0, 4, 63);
  }

  private int entries(int largest) {
    return dice.oneIn(8)
        ? dice.oneOf(0, 1, largest + 1)
        : dice.oneOf(2, 64, 64, 65, dice.size(1024));
  }

  private long slices() {
    return dice.bitsOf(0, dice.below(16), Request.SLICE_DEMAND | dice.below(16));
  }

  private int context() {
    if (dice.oneIn(2)) {
      return 0;
    }
    // The last queues, and a few in between, so that two requests often name the same.
    return dice.oneOf(0, 1, 7, 8, 128, 255, 255, 256) * Hardware.SLICES
        + dice.below(Hardware.SLICES);
  }

  private UuidOwner mostlyHolder(ReferenceFile file) {
    Optional<OpenClient> holder = player.holderOf(file);
    return holder.isPresent() && !dice.oneIn(8) ? holder.get().name : client();
  }

  private <T> int mostlyLive(IdTable<T> names, Predicate<T> isLive) {
    List<Integer> all = names.where(any -> true);
    return dice.pick(
        dice.oneIn(6) ? all.subList(Math.max(0, all.size() - 8), all.size()) : names.where(isLive));
  }
}
