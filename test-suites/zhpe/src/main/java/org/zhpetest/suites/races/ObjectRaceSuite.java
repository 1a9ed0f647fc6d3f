package org.zhpetest.suites.races;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;

import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.races.Contest.By;

/** Two calls on the very same region, import, UUID or queue. */
@Tag("races")
@ZhpeSuite("races")
final class ObjectRaceSuite {
  /** What a request can free. */
  enum Freed {
    REGION,
    IMPORT,
    UUID,
    XDM,
    RDM
  }

  /** What the second of two processes does with a requester entry that the first gives back. */
  enum Sharer {
    FREES,
    IMPORTS
  }

  @ZhpeTest(
      id = "free-twice",
      rule = "Of two threads that free one object at once, only one succeeds.",
      sourced = "zhpe_memreg.c zhpe_user_req_MR_FREE, zhpe_queue.c zhpe_xqueue_free",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void freeTwice(@Sweep Freed what, Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        () -> {
          Request<?> free =
              switch (what) {
                case REGION -> Act.region(racer, racer.page(0)).free();
                case IMPORT -> Act.ownImport(racer, racer.page(0)).free();
                case UUID -> {
                  racer.ok(contest.keptFam(racer, 0));
                  yield new Request.UuidFree(contest.fam(racer, 0).uuid());
                }
                case XDM -> Act.queue(racer, QueueKind.XDM, contest).free();
                case RDM -> Act.queue(racer, QueueKind.RDM, contest).free();
              };
          return new Race(racer.sends("the free", free), Act.frees(racer, "the free", free));
        });
  }

  @ZhpeTest(
      id = "register-twice",
      rule = "Of two equal MR_REGs at once, one gets EEXIST.",
      sourced = "zhpe_memreg.c umem_insert",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void registerTwice(Rig rig) {
    Contest contest = new Contest(rig);
    Memory page = contest.own.page(0);
    contest.run(() -> new Race(Act.register(contest.own, page), Act.register(contest.own, page)));
  }

  @ZhpeTest(
      id = "register-free",
      rule = "An MR_REG and an MR_FREE of one region at once leave it registered or not.",
      sourced = "zhpe_memreg.c do_mr_reg",
      needs = EXPENDABLE_KERNEL)
  void registerAgainstFree(@Sweep boolean registered, Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    // Without remote access it has no responder address, so the free is known in advance.
    Registration region = Registration.of(racer.client(), racer.page(0), Access.LOCAL);
    racer.ok(region.free());
    contest.run(
        () -> {
          if (registered) {
            racer.ok(region.request());
          }
          return new Race(
              racer.sends("MR_REG", region.request()), Act.frees(racer, "MR_FREE", region.free()));
        });
  }

  @ZhpeTest(
      id = "shared-entry-twice",
      rule = "Of two ZMMU_ONLY entries that a process registers at once, one gets EEXIST.",
      sourced = "zhpe_memreg.c do_mr_reg",
      needs = EXPENDABLE_KERNEL)
  void sharedEntryTwice(Rig rig) {
    Contest contest = new Contest(rig);
    contest.run(() -> new Race(sharedEntry(contest.own, 0), sharedEntry(contest.own, 1)));
  }

  private static RacingCall sharedEntry(Racer racer, int page) {
    long address = racer.page(page).address();
    long access = Registration.ZMMU_ONLY;
    return racer
        .sends("MR_REG", new Request.MrReg(address, PAGE_BYTES, access))
        .tidyGranted(
            "MR_FREE",
            got -> racer.status(new Request.MrFree(address, PAGE_BYTES, access, got.rspZaddr())));
  }

  @ZhpeTest(
      id = "shared-entry-free",
      rule = "A region whose ZMMU_ONLY entry is freed meanwhile gets ENOENT or an address in it.",
      sourced = "zhpe_memreg.c umem_rsp_zaddr",
      needs = EXPENDABLE_KERNEL)
  void sharedEntryFreed(Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    Memory page = racer.page(0);
    contest.run(
        () -> {
          Registration entry = Registration.of(racer.client(), page, Registration.ZMMU_ONLY);
          return new Race(
              racer
                  .sends("MR_REG", new Request.MrReg(page.address(), PAGE_BYTES, Access.REMOTE))
                  .checkGranted("in the entry:", got -> got.rspZaddr() == entry.rspZaddr()),
              racer.sends("MR_FREE", entry.free()).tidy("close", racer::startAfresh));
        });
  }

  @ZhpeTest(
      id = "import-twice",
      rule = "Two equal RMR_IMPORTs at once give one import, which is freed twice.",
      sourced = "zhpe_memreg.c rmr_insert",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void importTwice(Rig rig) {
    Contest contest = new Contest(rig);
    Memory page = contest.own.page(0);
    contest.run(() -> new Race(Act.importOwn(contest.own, page), Act.importOwn(contest.own, page)));
  }

  @ZhpeTest(
      id = "requester-entry-shared",
      rule = "Two processes that import one address at once both reach it.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_alloc",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void requesterEntryShared(Rig rig) {
    Contest contest = new Contest(rig);
    Racer rival = contest.rival(By.PROCESS);
    contest.run(
        () ->
            new Race(importsOfBystander(contest.own, contest), importsOfBystander(rival, contest)));
  }

  @ZhpeTest(
      id = "requester-entry-freed",
      rule = "A requester entry lasts until the last process that has it gives it back.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_free",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void requesterEntryFreed(@Sweep Sharer other, Rig rig) {
    Contest contest = new Contest(rig);
    Racer rival = contest.rival(By.PROCESS);
    contest.run(
        () ->
            new Race(
                other == Sharer.FREES
                    ? freesOfBystander(rival, contest)
                    : importsOfBystander(rival, contest),
                freesOfBystander(contest.own, contest)));
  }

  private static Request.RmrImport ofBystander(Racer importer, Contest contest) {
    Racer owner = contest.bystander();
    Uuid uuid = importer.keep(new Request.UuidImport(owner.uuid(), 0));
    return owner.exported(owner.page(0)).importFrom(uuid);
  }

  private static RacingCall importsOfBystander(Racer racer, Contest contest) {
    Memory page = contest.bystander().page(0);
    return Act.imports(racer, ofBystander(racer, contest))
        .checkGranted("a read of the import:", got -> racer.read(got.reqAddr(), page));
  }

  private static RacingCall freesOfBystander(Racer racer, Contest contest) {
    Request.RmrImport wanted = ofBystander(racer, contest);
    Import imported = Import.page(racer.rig, racer.client(), wanted.uuid(), wanted.rspZaddr());
    return Act.frees(racer, "RMR_FREE", imported.free());
  }

  @ZhpeTest(
      id = "uuid-import-twice",
      rule = "Of two equal UUID_IMPORTs at once, one gets EEXIST.",
      sourced = "zhpe_uuid.c zhpe_remote_uuid_insert",
      needs = EXPENDABLE_KERNEL)
  void importUuidTwice(Rig rig) {
    Contest contest = new Contest(rig);
    contest.run(
        () ->
            new Race(
                Act.IMPORT_FAM.by(contest.own, 0, contest),
                Act.IMPORT_FAM.by(contest.own, 0, contest)));
  }

  @ZhpeTest(
      id = "import-free-uuid",
      rule = "Of an RMR_IMPORT and the free of its UUID at once, only one succeeds.",
      sourced = "zhpe_uuid.c _free_uuid_node",
      needs = EXPENDABLE_KERNEL)
  void importAgainstFreeOfUuid(Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        () -> {
          Request.UuidImport fam = contest.keptFam(racer, 0);
          return new Race(
              Act.imports(racer, Import.requestPage(fam.uuid(), 0)), Act.freeUuid(racer, fam));
        });
  }

  @ZhpeTest(
      id = "free-stranger",
      rule = "Freeing a UUID that was never imported gives ENOENT, also while its owner frees it.",
      sourced = "zhpe_uuid.c zhpe_uuid_search",
      needs = EXPENDABLE_KERNEL)
  void freeStranger(Rig rig) {
    Contest contest = new Contest(rig);
    Racer owner = contest.rival(By.PROCESS);
    contest.run(
        () ->
            new Race(
                contest.own.sends("a stranger's UUID_FREE", new Request.UuidFree(owner.uuid())),
                Act.FREE_OWN_UUID.by(owner, 0, contest)));
  }

  @ZhpeTest(
      id = "context-twice",
      rule = "Of two processes that ask for one context at once, one gets EADDRINUSE.",
      sourced = "zhpe_queue.c alloc_rqspecific",
      needs = EXPENDABLE_KERNEL)
  void contextTwice(Rig rig) {
    Contest contest = new Contest(rig);
    Racer rival = contest.rival(By.PROCESS);
    Request<?> request = InterruptRaceSuite.queueAt(0, contest);
    contest.run(
        () ->
            new Race(
                Act.allocate(contest.own, QueueKind.RDM, request),
                Act.allocate(rival, QueueKind.RDM, request)));
  }

  @ZhpeTest(
      id = "mmap-free-queue",
      rule = "An mmap of a queue that is freed meanwhile gets ENOENT or succeeds.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = EXPENDABLE_KERNEL)
  void mapFreedQueue(Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        () -> {
          Allocated queue = Act.queue(racer, QueueKind.XDM, contest);
          return againstMmap(racer, "XQFREE", queue.free(), queue.areas().get(0));
        });
  }

  @ZhpeTest(
      id = "mmap-free-window",
      rule = "An mmap of an import that is freed meanwhile gets ENOENT or succeeds.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = {Need.LOAD_STORE, EXPENDABLE_KERNEL})
  void mapFreedWindow(Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        () -> {
          Import window = Act.window(racer, 0, contest);
          QueueKind.Area area = new QueueKind.Area(window.offset(), window.len());
          return againstMmap(racer, "RMR_FREE", window.free(), area);
        });
  }

  /** A driver may refuse to free what is mapped, so the free is made again after the munmap. */
  private static Race againstMmap(Racer racer, String name, Request<?> free, QueueKind.Area area) {
    return new Race(
        racer.sends(name, free),
        Act.maps(racer, area).tidy(name + " again", () -> racer.status(free)));
  }
}
