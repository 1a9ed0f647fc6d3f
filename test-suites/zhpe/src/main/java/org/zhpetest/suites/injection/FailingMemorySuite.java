package org.zhpetest.suites.injection;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Advice;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;

/** Failed steps of the requests for regions and imports. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class FailingMemorySuite {
  static final List<Steps> RMR_IMPORT = Steps.apart(3);

  /** The steps of any import, and those that only a CPU-visible one takes. */
  static final List<Steps> WINDOW =
      List.of(new Steps("1-3", 1, 3, false), new Steps("rest", 4, Steps.ENDLESS, true));

  /** How many pages HPE's driver pins at once. */
  private static final long BATCH = 512;

  /** The ways through MR_REG. */
  enum Shape {
    LOCAL(Access.LOCAL),
    /** Pinned by force, since the bridge will not write it. */
    READ_ONLY(Access.PUT),
    INDIVIDUAL(Registration.EXPORTED),
    /** Reached through the entry of a ZMMU_ONLY region. */
    SHARED_ENTRY(Access.REMOTE),
    ZMMU_ONLY(Registration.ZMMU_ONLY),
    /** MR_REG_EXT, whose counter is in a page that must be faulted in. */
    COUNTED(Registration.EXPORTED),
    /** Its pages must be faulted in. */
    UNTOUCHED(Registration.EXPORTED),
    /** Only the pages of its second batch must be, and its scatterlist is a chain. */
    LARGE(Registration.EXPORTED),
    HUGE_PAGE(Registration.EXPORTED);

    final long access;

    Shape(long access) {
      this.access = access;
    }

    Memory memoryOf(Rig process) {
      if (this == LARGE) {
        Memory memory = process.memory((BATCH + 1) * PAGE_BYTES, MapFlag.POPULATE);
        memory.advise(BATCH * PAGE_BYTES, PAGE_BYTES, Advice.DONTNEED);
        return memory;
      }
      return switch (this) {
        case HUGE_PAGE -> process.memory(Memory.HUGE_PAGE_BYTES, MapFlag.HUGETLB);
        case UNTOUCHED -> process.memory(2 * PAGE_BYTES);
        default -> process.memory(PAGE_BYTES, MapFlag.POPULATE);
      };
    }
  }

  @ZhpeTest(
      id = "mr-reg",
      rule = "An MR_REG that lacks memory pins nothing, keeps no entry, and can be sent again.",
      sourced = "zhpe_memreg.c do_mr_reg",
      needs = {LOOPBACK, Need.IOMMU, EXPENDABLE_KERNEL})
  void register(@Sweep Shape shape, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    rig.require(shape != Shape.HUGE_PAGE || rig.has(Need.HUGE_PAGES), "free huge pages");
    rig.requireLockedMemory(2 * Memory.HUGE_PAGE_BYTES);
    Child child = rig.child();
    Client client = new Client(child.rig());
    Uuid alias = new RawLoopback(child.rig(), client).uuid();
    XdmQueue queue = child.rig().own(new XdmQueue(client.raw(), new Request.XqAlloc(2, 0)));
    sweep.run(
        Steps.ALL,
        call -> {
          try (Memory memory = shape.memoryOf(child.rig());
              Memory counter = child.rig().memory(PAGE_BYTES)) {
            long pinned = child.pinnedPages();
            List<Registration> regions = register(call, child, client, shape, memory, counter);
            if ((shape.access & Access.REMOTE) != 0) {
              Request.RmrImport request = regions.get(0).importFrom(alias);
              Response.RmrImport imported = client.ok(request);
              long last = memory.length() - Long.BYTES;
              Works.checkLeadsTo(rig, queue, imported.reqAddr() + last, memory, last);
              client.ok(Works.freeOf(request, imported));
            }
            regions.forEach(region -> client.ok(region.free()));
            checkPins(child, pinned);
          }
        });
  }

  /** Returns the region, with any other that it takes to reach it, in the order of their frees. */
  private static List<Registration> register(
      FailingCall call, Child child, Client client, Shape shape, Memory memory, Memory counter) {
    long address = memory.address();
    long length = memory.length();
    List<Registration> regions = new ArrayList<>();
    if (shape == Shape.SHARED_ENTRY) {
      regions.add(Registration.of(client, memory, Registration.ZMMU_ONLY));
    }
    Request<Response.MrReg> request =
        shape == Shape.COUNTED
            ? new Request.MrRegExt(address, length, shape.access, counter.address())
            : new Request.MrReg(address, length, shape.access);
    long pinned = child.pinnedPages();
    Response.MrReg answer =
        call.make(
            child, DeviceCall.WRITE, () -> client.ok(request), () -> checkPins(child, pinned));
    regions.add(
        0,
        new Registration(
            address, length, shape.access, answer.rspZaddr(), answer.pgPs(), answer.physaddr()));
    if ((shape.access & (Access.INDIVIDUAL | Access.ZMMU_ONLY)) != 0) {
      call.gave("responder entry", answer.rspZaddr() >>> answer.pgPs());
    }
    if (shape == Shape.ZMMU_ONLY) {
      regions.add(0, Registration.of(client, memory, Access.REMOTE));
    }
    return regions;
  }

  @ZhpeTest(
      id = "first-mr-reg",
      rule =
          "A file's first MR_REG can be sent again if it lacks memory, and close unpins its"
              + " region.",
      sourced = "zhpe_memreg.c zhpe_umem_get",
      needs = EXPENDABLE_KERNEL)
  void firstRegistration(Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Memory page = child.rig().memory(PAGE_BYTES, MapFlag.POPULATE);
    sweep.run(
        Steps.ALL,
        call -> {
          try (Client client = new Client(child.rig())) {
            register(call, child, client, Shape.LOCAL, page, page);
          }
          checkPins(child, 0);
        });
  }

  private static void checkPins(Child child, long before) {
    long more = child.pinnedPages() - before;
    check(more == 0, "The process's count of pinned pages has changed\n  by %d", more);
  }

  @ZhpeTest(
      id = "mr-free",
      rule = "An MR_FREE that lacks memory leaves the region, and can be sent again.",
      sourced = "zhpe_memreg.c zhpe_user_req_MR_FREE",
      needs = EXPENDABLE_KERNEL)
  void free(@Sweep boolean zmmuOnly, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Client client = new Client(child.rig());
    Memory page = child.rig().memory(PAGE_BYTES);
    long pinned = child.pinnedPages();
    sweep.run(
        Steps.ALL,
        call -> {
          Registration region =
              Registration.of(
                  client, page, zmmuOnly ? Registration.ZMMU_ONLY : Registration.EXPORTED);
          call.gave("responder entry", region.rspZaddr());
          call.request(child, client, region.free());
          checkPins(child, pinned);
        });
  }

  @ZhpeTest(
      id = "rmr-import",
      rule = "An RMR_IMPORT that lacks memory keeps no entry, and no hold on its owner's UUID.",
      sourced = "zhpe_memreg.c zhpe_user_req_RMR_IMPORT",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void importRegion(@Sweep(from = "RMR_IMPORT") Steps step, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    PeerDriver asker = new PeerDriver(rig);
    Child child = rig.child();
    Memory page = child.rig().memory(PAGE_BYTES);
    sweep.run(
        step,
        call -> {
          Uuid alias;
          try (Client client = new Client(child.rig())) {
            alias = new RawLoopback(child.rig(), client).uuid();
            Request.RmrImport request =
                Registration.of(client, page, Registration.EXPORTED).importFrom(alias);
            importAndFree(call, child, client, request, page);
          }
          Works.checkForgotten(asker, alias, "a UUID whose only importer has closed");
        });
  }

  @ZhpeTest(
      id = "rmr-import-window",
      rule = "A CPU-visible RMR_IMPORT that lacks memory keeps no entry and no offset.",
      sourced = "zhpe_memreg.c rmr_zmap_alloc",
      needs = {LOOPBACK, Need.CPU_VISIBLE_IMPORTS, EXPENDABLE_KERNEL})
  void importWindow(@Sweep(from = "WINDOW") Steps step, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Exporter owner = Exporter.in(child.rig());
    Request.RmrImport request = windowOnItself(owner);
    sweep.run(step, call -> importAndFree(call, child, owner.client(), request, owner.page()));
  }

  @ZhpeTest(
      id = "rmr-import-shared",
      rule = "An RMR_IMPORT that lacks memory leaves alone the entry that it would have shared.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_alloc",
      needs = {LOOPBACK, Need.CPU_VISIBLE_IMPORTS, EXPENDABLE_KERNEL})
  void importShared(Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Exporter owner = Exporter.in(child.rig());
    Request.RmrImport request = windowOnItself(owner);
    Client other = new Client(rig);
    Uuid alias = new RawLoopback(rig, other).uuid();
    Import first = Import.of(rig, other, alias, request.rspZaddr(), PAGE_BYTES, request.access());
    // The earlier steps come before the driver looks for an entry.
    sweep.run(
        WINDOW.get(1),
        call -> {
          importAndFree(call, child, owner.client(), request, owner.page());
          Works.checkLeadsTo(rig, other, first.reqAddr(), owner.page(), 0);
        });
  }

  private static Request.RmrImport windowOnItself(Exporter owner) {
    Uuid alias = new RawLoopback(owner.rig(), owner.client()).uuid();
    return new Request.RmrImport(alias, owner.region().rspZaddr(), PAGE_BYTES, Import.CPU_VISIBLE);
  }

  private static void importAndFree(
      FailingCall call, Child child, Client client, Request.RmrImport request, Memory page) {
    Response.RmrImport answer = call.request(child, client, request);
    Request.RmrFree free = Works.freeOf(request, answer);
    try {
      call.gave("requester entry", answer.reqAddr());
      call.gave("mmap offset", answer.offset());
      Works.checkLeadsTo(child.rig(), client, answer.reqAddr(), page, 0);
    } finally {
      // 12797ec corrupts the kernel's heap if close finds a CPU-visible import.
      client.ok(free);
    }
    assertThat(client.call(free)).hasStatus(Errno.ENOENT);
  }

  @ZhpeTest(
      id = "rmr-free",
      rule = "An RMR_FREE that lacks memory leaves the import, and can be sent again.",
      sourced = "zhpe_memreg.c zhpe_user_req_RMR_FREE",
      needs = EXPENDABLE_KERNEL)
  void freeImport(@Sweep boolean cpuVisible, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    rig.require(!cpuVisible || rig.has(Need.CPU_VISIBLE_IMPORTS), "CPU-visible imports");
    Child child = rig.child();
    Client client = new Client(child.rig());
    long access = cpuVisible ? Import.CPU_VISIBLE : Access.REMOTE;
    Request.RmrImport request =
        new Request.RmrImport(MadeUp.importedFam(client), 0, PAGE_BYTES, access);
    sweep.run(
        Steps.ALL,
        call -> {
          Response.RmrImport answer = client.ok(request);
          call.request(child, client, Works.freeOf(request, answer));
          call.gave("requester entry", answer.reqAddr());
          call.gave("mmap offset", answer.offset());
        });
  }
}
