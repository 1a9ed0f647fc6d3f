package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Errno.EBADRQC;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Registration.EXPORTED;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;

/** What the overlap-checking feature does when registered memory is unmapped. */
@Tag("memory")
@ZhpeSuite("memory")
final class OverlapSuite {
  private static final long COUNTER_OFFSET = 0x248;

  @ZhpeTest(
      id = "overlap-lock-down",
      rule =
          "Unmapping a region that has no counter sends the signal, stops the command queues and"
              + " undoes INIT.",
      sourced = "zhpe_memreg.c zhpe_mmun_invalidate_range_start")
  void lockDown(Rig rig) {
    Watched process = new Watched(rig);
    Registration.of(process.client, process.page.address() + PAGE_BYTES - 1, 1, EXPORTED);

    process.page.close();

    process.assertLockedDown();
  }

  @ZhpeTest(
      id = "overlap-closes-regions",
      rule = "After a lock-down, others no longer reach any of the process's regions.",
      sourced = "zhpe_memreg.c umem_range_search_and_unmap",
      needs = Need.LOOPBACK)
  void closesRegions(Rig rig, Child child) {
    Watched process = new Watched(rig);
    Memory kept = rig.memory(PAGE_BYTES);
    Registration.of(process.client, process.page, EXPORTED);
    Registration region = Registration.of(process.client, kept, EXPORTED);
    Uuid owner = process.client.init().uuid();
    Sender other = child.rig().sender();
    other.device().importUuid(owner);
    RemoteRegion remote =
        other.device().importRegion(owner, region.rspZaddr(), PAGE_BYTES, Access.REMOTE);
    CommandQueue queue = other.commandQueue();
    queue.run(new Command().getImmediate(remote.at(0), Long.BYTES));

    process.page.close();

    queue.submit(new Command().getImmediate(remote.at(0), Long.BYTES)).awaitError();
    process.assertLockedDown();
  }

  @ZhpeTest(
      id = "overlap-counter",
      rule =
          "Unmapping a region sets bit 0 of its counter, and locks down only if it was in use and"
              + " not yet marked.",
      sourced = "zhpe_memreg.c umem_range_search_and_unmap")
  void counter(@Sweep({0, 1, 2, 3, 1L << 32}) long count, Rig rig) {
    Watched process = new Watched(rig);
    Memory counter = rig.memory(PAGE_BYTES);
    counter.putLong(COUNTER_OFFSET, count);
    Request.MrFree free = process.registerCounted(PAGE_BYTES, counter.address() + COUNTER_OFFSET);

    process.page.close();

    assertThat(counter.getLongVolatile(COUNTER_OFFSET)).as("the counter").isEqualTo(count | 1);
    if (count != 0 && count % 2 == 0) {
      process.assertLockedDown();
    } else {
      process.assertUndisturbed();
      assertThat(process.client.call(free)).succeeded();
    }
  }

  @ZhpeTest(
      id = "overlap-unaligned-counter",
      rule = "A counter may lie at any address in its page.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void unalignedCounter(@Sweep({0, 2}) long count, Rig rig) {
    Watched process = new Watched(rig);
    Memory counter = rig.memory(PAGE_BYTES);
    long offset = COUNTER_OFFSET + 1;
    counter.putByte(offset, (byte) count);
    process.registerCounted(PAGE_BYTES, counter.address() + offset);

    process.page.close();

    assertThat(counter.getByte(offset)).as("the counter").isEqualTo((byte) (count | 1));
    process.assertLockedDownIf(count != 0);
  }

  @ZhpeTest(
      id = "overlap-counter-unmapped",
      rule = "A counter's page stays pinned, so its value counts after the page is unmapped.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void counterUnmapped(@Sweep({0, 2}) long count, Rig rig) {
    Watched process = new Watched(rig);
    Memory counter = Addresses.pageAt(rig, Addresses.vacant(rig));
    counter.putLong(0, count);
    process.registerCounted(PAGE_BYTES, counter.address());

    counter.close();
    process.assertUndisturbed();
    process.page.close();

    process.assertLockedDownIf(count != 0);
  }

  @ZhpeTest(
      id = "overlap-counter-current",
      rule =
          "Each unmap of a region goes by what its counter holds then, whatever was unmapped"
              + " before.",
      sourced = "zhpe_memreg.c umem_range_search_and_unmap")
  void counterCurrent(@Sweep boolean marked, Rig rig) {
    Watched process = new Watched(rig);
    Memory belowCounter = Addresses.pageAt(rig, process.page.address() + PAGE_BYTES);
    Memory counter = Addresses.pageAt(rig, process.page.address() + 2 * PAGE_BYTES);
    process.registerCounted(marked ? 2 * PAGE_BYTES : PAGE_BYTES, counter.address());
    belowCounter.close();
    process.assertUndisturbed();
    assertThat(counter.getLongVolatile(0)).as("the counter").isEqualTo(marked ? 1 : 0);

    counter.putLongVolatile(0, 2);
    process.page.close();

    process.assertLockedDown();
  }

  @ZhpeTest(
      id = "overlap-logged",
      rule = "The kernel's log says why a process was locked down, and at which address.",
      sourced = "zhpe_memreg.c zhpe_mmun_signal")
  void logged(Rig rig) {
    Watched process = new Watched(rig);
    String address = Long.toHexString(process.page.address());
    Registration.of(process.client, process.page, EXPORTED);

    List<String> log = rig.kernelLogDuring(process.page::close);

    process.assertLockedDown();
    assertThat(log)
        .as("the kernel's log")
        .anySatisfy(line -> assertThat(line).contains("MR overlap", address));
  }

  @ZhpeTest(
      id = "overlap-marks-all",
      rule = "One unmap marks the counter of every idle region in its range.",
      sourced = "zhpe_memreg.c umem_range_search_and_unmap")
  void marksAll(Rig rig) {
    Watched process = new Watched(rig);
    Memory counters = rig.memory(PAGE_BYTES);
    int regions = 5;
    for (long i = 0; i < regions; i++) {
      process.registerCounted(i + 1, counters.address() + i * Long.BYTES);
    }

    process.page.close();

    for (long i = 0; i < regions; i++) {
      assertThat(counters.getLongVolatile(i * Long.BYTES)).as("counter %d", i).isOne();
    }
    process.assertUndisturbed();
  }

  @ZhpeTest(
      id = "overlap-neighbours",
      rule = "Unmapping the pages on either side of a region is no overlap.",
      sourced = "zhpe_memreg.c umem_range_search_and_unmap")
  void neighbours(Rig rig) {
    Watched process = new Watched(rig);
    Memory before = Addresses.pageAt(rig, process.page.address() - PAGE_BYTES);
    Memory after = Addresses.pageAt(rig, process.page.address() + PAGE_BYTES);
    Registration.of(process.client, process.page, EXPORTED);

    before.close();
    after.close();

    process.assertUndisturbed();
  }

  @ZhpeTest(
      id = "overlap-exempt",
      rule = "Unmapping a freed region, or part of the ZMMU_ONLY entry, is no overlap.",
      sourced = "zhpe_memreg.c umem_range_search_and_unmap")
  void exempt(Rig rig) {
    Watched process = new Watched(rig);
    Registration.of(process.client, process.page, Registration.ZMMU_ONLY);
    process.client.ok(Registration.of(process.client, process.page, EXPORTED).free());

    process.page.close();

    process.assertUndisturbed();
  }

  @ZhpeTest(
      id = "overlap-off",
      rule =
          "Unless the feature was granted, registered memory may be unmapped and freed afterwards.",
      sourced = "zhpe_memreg.c zhpe_mmun_invalidate_range_start")
  void off(Rig rig) {
    Watched process = new Watched(rig, Request.Feature.MR_OVERLAP_CHECKING | 1L << 63, EINVAL);
    Memory counter = rig.memory(PAGE_BYTES);
    Registration plain = Registration.of(process.client, process.page, EXPORTED);
    Request.MrFree freeCounted = process.registerCounted(1, counter.address());

    process.page.close();

    process.assertUndisturbed();
    assertThat(counter.getLongVolatile(0)).as("the counter").isZero();
    assertThat(process.client.call(plain.free())).succeeded();
    assertThat(process.client.call(freeCounted)).succeeded();
  }

  /** A process that has asked for the feature, with two command queues and a page to unmap. */
  private static final class Watched {
    final Client client;
    final Memory page;
    private final Rig rig;
    private final BooleanSupplier signalled;
    private final List<Memory> registers = new ArrayList<>();

    Watched(Rig rig) {
      this(rig, Request.Feature.MR_OVERLAP_CHECKING, Errno.OK);
    }

    Watched(Rig rig, long features, Errno answer) {
      this.rig = rig;
      signalled = rig.trapOverlapSignal();
      client = new Client(rig);
      // Away from all allocators, whose later unmaps at this address would count as overlaps.
      page = Addresses.pageAt(rig, Addresses.vacant(rig) + PAGE_BYTES);
      for (int i = 0; i < 2; i++) {
        registers.add(QueueKind.XDM.allocate(client, 0).mapRegisters(client));
      }
      assertThat(client.call(new Request.Feature(features))).hasStatus(answer);
    }

    /** Registers the start of the page, and returns the request that frees it. */
    Request.MrFree registerCounted(long length, long counterAddress) {
      Response.MrReg answer =
          client.ok(new Request.MrRegExt(page.address(), length, EXPORTED, counterAddress));
      return new Request.MrFree(page.address(), length, EXPORTED, answer.rspZaddr());
    }

    void assertLockedDown() {
      assertLockedDownIf(true);
    }

    void assertUndisturbed() {
      assertLockedDownIf(false);
    }

    void assertLockedDownIf(boolean locked) {
      boolean signal = locked && rig.parameters().isSet("signal_mr_overlap");
      assertThat(signalled.getAsBoolean()).as("the overlap signal came").isEqualTo(signal);
      registers.forEach(queue -> Register.XDM_MASTER_STOP.assertHolds(queue, locked ? 1 : 0));
      assertThat(client.call(new Request.Feature(0))).hasStatus(locked ? EBADRQC : Errno.OK);
    }
  }
}
