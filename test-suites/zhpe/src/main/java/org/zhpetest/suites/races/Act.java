package org.zhpetest.suites.races;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;

import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;

/**
 * A call on an object of its own. Two such calls meet only in the driver's tables, and neither's
 * answer depends on the other.
 */
enum Act {
  INIT,
  FREE_OWN_UUID,
  REGISTER,
  FREE_REGION,
  IMPORT,
  FREE_IMPORT,
  /** RMR_IMPORT from a UUID that the process has not imported, which only searches. */
  IMPORT_UNKNOWN,
  IMPORT_WINDOW,
  FREE_WINDOW,
  IMPORT_FAM,
  FREE_FAM,
  /** The UUID of a third process, for which the driver sends itself a message. */
  IMPORT_UUID,
  FREE_UUID,
  XQALLOC,
  XQFREE,
  RQALLOC,
  RQFREE,
  MMAP,
  OPEN,
  OPEN_POLL,
  /** With something of each kind left to release. */
  CLOSE,
  KILL;

  /**
   * Sets up for the call.
   *
   * @param place 0 or 1, which keeps the objects of two calls in one process apart
   */
  RacingCall by(Racer racer, int place, Contest contest) {
    return switch (this) {
      case INIT -> init(racer);
      case FREE_OWN_UUID ->
          racer
              .sends("UUID_FREE", racer.freeingUuid())
              .check("FEATURE", () -> racer.status(new Request.Feature(0)));
      case REGISTER -> register(racer, racer.page(place));
      case FREE_REGION -> frees(racer, "MR_FREE", region(racer, racer.page(place)).free());
      case IMPORT -> importOwn(racer, racer.page(2 + place));
      case FREE_IMPORT -> frees(racer, "RMR_FREE", ownImport(racer, racer.page(2 + place)).free());
      case IMPORT_UNKNOWN ->
          racer.sends("RMR_IMPORT", Import.requestPage(contest.fam(racer, -1).uuid(), 0));
      case IMPORT_WINDOW -> importWindow(racer, windowRequest(racer, place, contest));
      case FREE_WINDOW -> frees(racer, "RMR_FREE", window(racer, place, contest).free());
      case IMPORT_FAM -> importUuid(racer, contest.keptFam(racer, place));
      case FREE_FAM -> freeUuid(racer, contest.keptFam(racer, place));
      case IMPORT_UUID -> importUuid(racer, new Request.UuidImport(contest.bystander().uuid(), 0));
      case FREE_UUID -> freeUuid(racer, new Request.UuidImport(contest.bystander().uuid(), 0));
      case XQALLOC -> allocate(racer, QueueKind.XDM, QueueKind.XDM.request(2, mask(contest)));
      case XQFREE -> frees(racer, "XQFREE", queue(racer, QueueKind.XDM, contest).free());
      case RQALLOC -> allocate(racer, QueueKind.RDM, QueueKind.RDM.request(2, mask(contest)));
      case RQFREE -> frees(racer, "RQFREE", queue(racer, QueueKind.RDM, contest).free());
      case MMAP -> mapQueue(racer, queue(racer, QueueKind.XDM, contest));
      case OPEN -> open(racer);
      case OPEN_POLL -> openPoll(racer, contest);
      case CLOSE -> holdingAllKinds(racer, contest).closes();
      case KILL -> kill(contest);
    };
  }

  private static RacingCall init(Racer racer) {
    racer.dropUuid();
    RacingRequest<Response.Init> call = racer.sends("INIT", new Request.Init());
    return call.tidyGranted("UUID_FREE", init -> racer.status(new Request.UuidFree(init.uuid())))
        .getting(() -> call.granted().map(init -> Set.of(init.uuid().toString())).orElse(Set.of()));
  }

  /** A request that frees something, which is gone afterwards. */
  static RacingCall frees(Racer racer, String name, Request<?> request) {
    return racer.sends(name, request).lastly(name + " again", () -> racer.status(request));
  }

  static Registration region(Racer racer, Memory page) {
    return Registration.of(racer.client(), page, Registration.EXPORTED);
  }

  static RacingCall register(Racer racer, Memory page) {
    long access = Registration.EXPORTED;
    return racer
        .sends("MR_REG", new Request.MrReg(page.address(), PAGE_BYTES, access))
        .checkGranted("a read of the region:", got -> racer.readRegion(got.rspZaddr(), page))
        .tidyGranted(
            "MR_FREE",
            got ->
                racer.status(
                    new Request.MrFree(page.address(), PAGE_BYTES, access, got.rspZaddr())));
  }

  static Import ownImport(Racer racer, Memory page) {
    return Import.page(racer.rig, racer.client(), racer.alias(), racer.exported(page).rspZaddr());
  }

  static RacingCall importOwn(Racer racer, Memory page) {
    return imports(racer, racer.exported(page).importFrom(racer.alias()))
        .checkGranted("a read of the import:", got -> racer.read(got.reqAddr(), page));
  }

  static RacingRequest<Response.RmrImport> imports(Racer racer, Request.RmrImport request) {
    return racer
        .sends("RMR_IMPORT", request)
        .tidyGranted("RMR_FREE", got -> racer.status(importOf(request, got).free()));
  }

  private static Import importOf(Request.RmrImport asked, Response.RmrImport got) {
    return new Import(
        asked.uuid(),
        asked.rspZaddr(),
        asked.len(),
        asked.access(),
        got.reqAddr(),
        got.offset(),
        got.pgPs());
  }

  private static Request.RmrImport windowRequest(Racer racer, int place, Contest contest) {
    Uuid fam = racer.keep(contest.fam(racer, 0));
    return new Request.RmrImport(fam, place * PAGE_BYTES, PAGE_BYTES, Import.CPU_VISIBLE);
  }

  /** It is freed however the test ends: 12797ec corrupts the kernel's heap if close finds one. */
  static Import window(Racer racer, int place, Contest contest) {
    Request.RmrImport request = windowRequest(racer, place, contest);
    Import window = importOf(request, racer.ok(request));
    racer.beforeClose(() -> racer.status(window.free()));
    return window;
  }

  private static RacingCall importWindow(Racer racer, Request.RmrImport request) {
    RacingRequest<Response.RmrImport> call = imports(racer, request);
    return call.getting(
        () -> call.granted().map(got -> Set.of(offset(racer, got.offset()))).orElse(Set.of()));
  }

  static RacingCall importUuid(Racer racer, Request.UuidImport request) {
    return racer
        .sends("UUID_IMPORT", request)
        .tidyGranted("UUID_FREE", got -> racer.status(new Request.UuidFree(request.uuid())));
  }

  static RacingCall freeUuid(Racer racer, Request.UuidImport request) {
    racer.ok(request);
    return frees(racer, "UUID_FREE", new Request.UuidFree(request.uuid()));
  }

  private static int mask(Contest contest) {
    return QueueKind.demand(contest.slice);
  }

  static Allocated queue(Racer racer, QueueKind kind, Contest contest) {
    return kind.allocate(racer.client(), mask(contest));
  }

  static RacingCall allocate(Racer racer, QueueKind kind, Request<?> request) {
    RacingRequest<?> call = racer.sends(kind == QueueKind.XDM ? "XQALLOC" : "RQALLOC", request);
    return call.checkGranted("the queue is", got -> stateOf(racer, kind.describe(got)))
        .tidyGranted("its free", got -> racer.status(kind.describe(got).free()))
        .getting(
            () -> call.granted().map(got -> partsOf(racer, kind.describe(got))).orElse(Set.of()));
  }

  /** The free of the queue's last owner may have cleared it too late. */
  private static String stateOf(Racer racer, Allocated queue) {
    boolean xdm = queue.kind() == QueueKind.XDM;
    try (Memory registers = queue.mapRegisters(racer.client())) {
      long stopped = (xdm ? Register.XDM_MASTER_STOP : Register.RDM_MASTER_STOP).read(registers);
      long size = (xdm ? Register.XDM_COMMAND_SIZE : Register.RDM_SIZE).read(registers);
      return stopped == 0 && size != 0 ? "set up" : "cleared";
    } catch (ErrnoException e) {
      return "not mapped: " + e.errno();
    }
  }

  private static Set<String> partsOf(Racer racer, Allocated queue) {
    Set<String> parts = new HashSet<>(Set.of(queue.name()));
    queue.areas().forEach(area -> parts.add(offset(racer, area.offset())));
    return parts;
  }

  /** Each open file has offsets of its own. */
  private static String offset(Racer racer, long offset) {
    return "offset " + offset + " of " + racer.uuid();
  }

  private static RacingCall mapQueue(Racer racer, Allocated queue) {
    return maps(racer, queue.areas().get(0)).tidy("its free", () -> racer.status(queue.free()));
  }

  /** What it maps is never touched, since it may have been freed. */
  static RacingCall maps(Racer racer, QueueKind.Area area) {
    DeviceFile file = racer.client().file();
    return opens("mmap", () -> file.mmap(area.offset(), area.size())::close);
  }

  /** A call that gives what undoes it, which is the first thing to be tidied. */
  static RacingCall opens(String name, Supplier<Runnable> call) {
    AtomicReference<Runnable> undo = new AtomicReference<>(() -> {});
    return RacingCall.of(name, () -> undo.set(call.get()))
        .tidy("undoing the " + name, () -> RacingCall.statusOf(Objects.requireNonNull(undo.get())));
  }

  static RacingCall open(Racer racer) {
    racer.close();
    return opensAgain(racer);
  }

  /** Whether or not the process has the device open. */
  static RacingCall opensAgain(Racer racer) {
    return opens("open", () -> racer.rig.host().open()::close);
  }

  private static RacingCall openPoll(Racer racer, Contest contest) {
    Response.RqInfo queue = racer.ok(new Request.RqAlloc(2, mask(contest))).info();
    return opensPoll(racer, queue.irqVector())
        .tidy("RQFREE", () -> racer.status(new Request.RqFree(queue)));
  }

  static RacingCall opensPoll(Racer racer, int vector) {
    return opens("open of a poll device", () -> racer.rig.host().openPoll(vector)::close);
  }

  /** It has a region, a FAM, an import and a queue of each kind. */
  static Racer holdingAllKinds(Racer racer, Contest contest) {
    region(racer, racer.page(0));
    long address = (racer == contest.own ? 2 : 3) * PAGE_BYTES;
    Import.page(racer.rig, racer.client(), racer.keep(contest.fam(racer, 0)), address);
    Stream.of(QueueKind.values()).forEach(kind -> queue(racer, kind, contest));
    return racer;
  }

  private static RacingCall kill(Contest contest) {
    Child child = contest.own.rig.child();
    holdingAllKinds(new Racer(child.rig()), contest);
    return RacingCall.of("SIGKILL", () -> child.end(Child.End.KILL));
  }
}
