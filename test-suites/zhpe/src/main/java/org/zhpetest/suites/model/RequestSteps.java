package org.zhpetest.suites.model;

import static org.zhpetest.suites.internal.Checks.check;
import static org.zhpetest.suites.model.ClientProcess.MEMORY_BYTES;
import static org.zhpetest.suites.model.ClientProcess.PAGE;
import static org.zhpetest.suites.model.Unplayable.require;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.ProtocolException;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Need;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.reference.Imported;
import org.zhpetest.suites.internal.reference.ReferenceMemory.Range;
import org.zhpetest.suites.internal.reference.Registered;

/** Plays the requests for regions, UUIDs and imports, around the known defects of HPE's driver. */
record RequestSteps(Player player) {
  /** For each client. Few enough that no ZMMU fills up, since that too meets a known defect. */
  static final int MOST_REGIONS = 8;

  private static final int MOST_IMPORTS = 12;
  private static final int MOST_WINDOWS = 3;
  private static final long CPU_ACCESS = Access.REQ_CPU | Access.REQ_CPU_UC;
  private static final long KNOWN_ACCESS =
      Access.LOCAL | Access.REMOTE | Access.USER_FLAGS | Access.INDIVIDUAL;

  /** Linux never maps the lowest pages. */
  private static final long UNMAPPED = 0;

  /** Far apart, since imports are kept in the order of their GCIDs. */
  private static final List<Integer> FAM_GCID_BITS =
      List.of(0x1, 0x800_0000, 0x4a_0000, 0xfff_ffff);

  void register(Step.Register step) {
    boolean mapped = step.offset() >= 0;
    int offset = Math.max(0, step.offset());
    int length = step.length();
    boolean zmmuOnly = (step.access() & Access.ZMMU_ONLY) != 0;
    long unknown = step.access() & ~(KNOWN_ACCESS | Access.REQ_CPU | Access.ZMMU_ONLY);
    player.regions.checkUnused(step.id());
    require(unknown == 0, "known access bits");
    require(length >= 0 && offset + length <= MEMORY_BYTES, "a range of the client's memory");
    require(length > 0 || offset % PAGE == 0, "an empty range to start a page");
    require(!zmmuOnly || (mapped && length == MEMORY_BYTES), "ZMMU_ONLY to span all the memory");
    require(
        player.rig.has(Need.IOMMU) || offset % PAGE + length <= PAGE, "an IOMMU, to cross a page");
    OpenClient client = player.open(step.client());
    require(client.expected.regions().size() < MOST_REGIONS, "fewer regions");

    long vaddr = mapped ? client.process.memory.address() + offset : UNMAPPED;
    Request.MrReg request = new Request.MrReg(vaddr, step.length(), step.access());
    Optional<Response.MrReg> answer =
        client.call(request, client.expected.register(request, mapped));
    if (answer.isPresent()) {
      List<Registered> others = player.expected.responderEntries().toList();
      Range bytes = new Range(client.process.expected, offset, length);
      Registered region = client.expected.registered(request, answer.get(), bytes);
      player.regions.put(step.id(), region);
      checkResponderAddress(region, others);
    }
  }

  private static void checkResponderAddress(Registered region, List<Registered> others) {
    long address = region.answer.rspZaddr();
    if (region.hasOwnEntry()) {
      boolean taken = others.stream().anyMatch(other -> other.pages().overlap(region.pages()));
      boolean free = address != Response.NO_ADDRESS && !taken;
      check(free, "MR_REG gave the responder address %#x, which is no free entry's", address);
    } else {
      long due = region.responderAddressNow();
      String failure = "Expected the responder address %#x from MR_REG, but got %#x";
      check(address == due, failure, due, address);
    }
  }

  void freeRegion(Step.FreeRegion step) {
    Registered region = player.regions.get(step.region());
    Optional<OpenClient> owner = player.holderOf(region.file);
    OpenClient client = player.open(step.client());
    // Whether two processes have their memory at one address is chance.
    require(
        owner.equals(Optional.of(client)) || client.expected.regions().isEmpty(),
        "the region's own client, or one without regions");
    player.inFlight.settle();
    player.cpu.unmapAll();
    long vaddr = region.request.vaddr() + off(step.flaw(), Step.Flaw.ADDRESS);
    long length = region.length() + off(step.flaw(), Step.Flaw.LENGTH);
    long access = flawed(region.request.access(), step.flaw());
    long address = region.answer.rspZaddr() ^ off(step.flaw(), Step.Flaw.ANSWER);
    Request.MrFree request = new Request.MrFree(vaddr, length, access, address);
    client.call(request, client.expected.free(request));
  }

  void importUuid(Step.ImportUuid step) {
    OpenClient client = player.open(step.client());
    boolean fam = !step.of().isClient();
    // A dead UUID would be taken for an alias, which HPE's driver cannot free.
    Uuid uuid = fam ? famUuid(client, step.of()) : player.open(step.of()).expected.uuid();
    if (uuid == null) {
      throw new Unplayable("a UUID that has not been freed");
    }
    if (fam) {
      client.hasImportedFam = true;
    } else {
      player.open(step.of()).wasImported = true;
    }
    int flags = fam ? Request.UuidImport.IS_FAM : 0;
    client.call(new Request.UuidImport(uuid, flags), client.expected.importUuid(uuid));
  }

  void freeUuid(Step.FreeUuid step) {
    OpenClient client = player.open(step.client());
    Uuid uuid =
        step.of().isClient()
            ? player.latestUuid(step.of()).orElseThrow(() -> new Unplayable("a UUID to free"))
            : famUuid(client, step.of());
    Errno status = client.expected.freeUuid(uuid);
    if (status.isOk()) {
      require(step.of().isClient(), "a driver that can free a FAM's UUID");
      boolean ownAndImported = step.of() == step.client() && player.expected.isImported(uuid);
      require(!ownAndImported, "nobody to have imported the client's UUID");
      client.expected.freedUuid(uuid);
    }
    client.call(new Request.UuidFree(uuid), status);
  }

  private static Uuid famUuid(OpenClient client, UuidOwner module) {
    int index = UuidOwner.MODULES.indexOf(module);
    return Uuid.of(client.gcid() ^ FAM_GCID_BITS.get(index), 0x6d6f_6465_6c00L + index);
  }

  void importRegion(Step.ImportRegion step) {
    Registered region = player.regions.get(step.region());
    require(region.has(Access.REMOTE), "a region with remote access");
    require((step.access() & ~(KNOWN_ACCESS | CPU_ACCESS)) == 0, "known access bits");
    if ((step.access() & CPU_ACCESS) != 0) {
      require(player.rig.has(Need.LOAD_STORE), "load/store");
      long windows = player.expected.imports().filter(each -> each.has(Access.REQ_CPU)).count();
      boolean wholePages = (region.request.vaddr() | region.length()) % PAGE == 0;
      require(
          (step.access() & Access.REQ_CPU) != 0 && wholePages && windows < MOST_WINDOWS,
          "REQ_CPU, a region of whole pages and fewer windows");
    }
    Request.RmrImport request =
        new Request.RmrImport(
            region.owner, region.answer.rspZaddr(), region.length(), step.access());
    importMemory(step.id(), player.open(step.client()), request, region);
  }

  void importFam(Step.ImportFam step) {
    require(!step.of().isClient() && step.page() >= 0, "a page of FAM");
    OpenClient client = player.open(step.client());
    long address = step.page() * Memory.PAGE_BYTES;
    importMemory(step.id(), client, Import.requestPage(famUuid(client, step.of()), address), null);
  }

  private void importMemory(
      int id, OpenClient client, Request.RmrImport request, @Nullable Registered region) {
    player.imports.checkUnused(id);
    require(client.expected.imports().size() < MOST_IMPORTS, "fewer imports");
    Errno status = client.expected.importMemory(request);
    List<Imported> others = player.expected.imports().toList();
    List<Imported> sharers =
        others.stream()
            .filter(other -> other.request.uuid().gcid() == request.uuid().gcid())
            .filter(other -> other.request.rspZaddr() == request.rspZaddr())
            .toList();
    // HPE's driver shares an entry whatever its length and access, and a repeat uses freed memory.
    Predicate<Imported> harmless =
        other -> other.request.equals(request) && !other.file.equals(client.expected);
    require(
        !status.isOk() || sharers.stream().allMatch(harmless),
        "no import of that address, but for an equal one by another client");
    Optional<Response.RmrImport> answer = client.call(request, status);
    if (answer.isPresent()) {
      Imported made = client.expected.imported(request, answer.get(), region);
      player.imports.put(id, made);
      check(
          others.stream()
              .filter(each -> each.pages().overlap(made.pages()))
              .allMatch(sharers::contains),
          "RMR_IMPORT gave the address %#x, in the entry of an import of other memory",
          answer.get().reqAddr());
      check(
          made.has(Access.REQ_CPU) == (answer.get().offset() != Response.NO_ADDRESS),
          "RMR_IMPORT gave the offset %#x for access %#x; it is for CPU-visible imports, and only"
              + " them",
          answer.get().offset(),
          request.access());
    }
  }

  void freeImport(Step.FreeImport step) {
    Imported imported = player.imports.get(step.remote());
    OpenClient client = player.open(step.client());
    player.inFlight.settle();
    free(client, freeRequest(imported, step.flaw()));
  }

  /** HPE's driver frees a CPU-visible import twice if it is left to the close. */
  void freeWindows(OpenClient client) {
    windowsOf(client).forEach(window -> free(client, freeRequest(window, Step.Flaw.NONE)));
  }

  /** As {@link #freeWindows}, for a driver that has already failed. */
  void dropWindows(OpenClient client) {
    for (Imported window : windowsOf(client)) {
      try {
        client.driver.call(freeRequest(window, Step.Flaw.NONE));
      } catch (ErrnoException | ProtocolException afterTheFailure) {
        // The first failure is the one to report.
      }
    }
  }

  private void free(OpenClient client, Request.RmrFree request) {
    List<Imported> before = List.copyOf(client.expected.imports());
    Errno status = client.expected.free(request);
    player.cpu.unmapAll();
    client.call(request, status);
    player.cpu.checkGone(before);
  }

  private static List<Imported> windowsOf(OpenClient client) {
    return client.expected.imports().stream().filter(each -> each.has(Access.REQ_CPU)).toList();
  }

  private static Request.RmrFree freeRequest(Imported imported, Step.Flaw flaw) {
    Request.RmrImport request = imported.request;
    return new Request.RmrFree(
        request.uuid(),
        request.rspZaddr() + off(flaw, Step.Flaw.ADDRESS),
        request.len() + off(flaw, Step.Flaw.LENGTH),
        flawed(request.access(), flaw),
        imported.answer.reqAddr() ^ off(flaw, Step.Flaw.ANSWER));
  }

  private static long off(Step.Flaw flaw, Step.Flaw inThisField) {
    return flaw == inThisField ? 1 : 0;
  }

  private static long flawed(long access, Step.Flaw flaw) {
    return access
        ^ (flaw == Step.Flaw.USER_FLAGS ? Access.USER_FLAGS : 0)
        ^ (flaw == Step.Flaw.ACCESS ? Access.GET_REMOTE : 0);
  }
}
