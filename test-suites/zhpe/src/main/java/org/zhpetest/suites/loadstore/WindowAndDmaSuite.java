package org.zhpetest.suites.loadstore;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Fam;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;

/** Loads and stores crossed with commands, on a node's memory and on FAM. */
@Tag("load-store")
@ZhpeSuite(value = "load-store", betweenNodes = true)
final class WindowAndDmaSuite {
  private static final long PAGE = Memory.PAGE_BYTES;
  private static final long OFFSET = 70;
  private static final int LENGTH = 25;
  private static final String DRIVER_TEST = "driver.py main";

  /** Whether a command carries its data or points to it. */
  enum Form {
    DMA,
    IMMEDIATE
  }

  @ZhpeTest(
      id = "store-then-get",
      rule = "A GET reads committed stores.",
      sourced = DRIVER_TEST,
      needs = Need.LOAD_STORE)
  void storeThenGet(
      @Sweep CacheMode mode, @Sweep Form form, Rig rig, Responder responder, CommandQueue queue) {
    checkStoreThenGet(mode, form, rig, queue, responder.buffer(rig.background(PAGE)));
  }

  @ZhpeTest(
      id = "put-then-load",
      rule = "After an invalidate, loads see what a PUT wrote.",
      sourced = "tests.py test_PUT",
      needs = Need.LOAD_STORE)
  void putThenLoad(
      @Sweep CacheMode mode, @Sweep Form form, Rig rig, Responder responder, CommandQueue queue) {
    checkPutThenLoad(mode, form, rig, queue, responder.buffer(rig.background(PAGE)));
  }

  @ZhpeTest(
      id = "fam-store-then-get",
      rule = "A GET reads stores that were committed to FAM.",
      sourced = DRIVER_TEST,
      needs = Need.LOAD_STORE)
  void famStoreThenGet(
      @Sweep CacheMode mode, @Sweep Form form, Rig rig, Fam fam, CommandQueue queue) {
    checkStoreThenGet(mode, form, rig, queue, fam.buffer(PAGE, rig.background(PAGE)));
  }

  @ZhpeTest(
      id = "fam-put-then-load",
      rule = "After an invalidate, loads see what a PUT wrote to FAM.",
      inferred = "Does FAM show a completed PUT to loads after one invalidate?",
      needs = Need.LOAD_STORE)
  void famPutThenLoad(
      @Sweep CacheMode mode, @Sweep Form form, Rig rig, Fam fam, CommandQueue queue) {
    checkPutThenLoad(mode, form, rig, queue, fam.buffer(PAGE, rig.background(PAGE)));
  }

  @ZhpeTest(
      id = "atomic",
      rule = "An atomic sees a committed store, and a load sees the atomic's result.",
      inferred =
          "Are atomics and the load/store window ordered by commit, SYNC and invalidate alone?",
      needs = Need.LOAD_STORE)
  void atomic(
      @Sweep CacheMode mode, Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    RemoteRegion remote =
        sender.importRegion(responder.buffer(rig.background(PAGE)), Access.REMOTE | mode.access);
    Memory window = remote.window();
    window.putLong(64, 0x1_ffff_ffffL);
    window.commit(64, 8);

    Completion add =
        queue.run(new Command().atomic(Operation.ADD, Width.BITS_64, remote.at(64), 1).fetching());
    queue.sync();
    window.invalidate(64, 8);

    assertThat(add).returned(Width.BITS_64, 0x1_ffff_ffffL);
    assertThat(Bytes.of(window)).holds(64, Bytes.littleEndian(0x2_0000_0000L, 8));
  }

  private static void checkStoreThenGet(
      CacheMode mode, Form form, Rig rig, CommandQueue queue, FarBuffer far) {
    RemoteRegion remote = rig.sender().importRegion(far, Access.REMOTE | mode.access);
    Bytes payload = rig.payload(LENGTH);

    payload.copyTo(remote.window(), OFFSET);
    remote.window().commit(OFFSET, LENGTH);

    if (form == Form.IMMEDIATE) {
      assertThat(queue.run(new Command().getImmediate(remote.at(OFFSET), LENGTH)))
          .returned(payload);
    } else {
      LocalBuffer local = rig.sender().buffer(rig.background(3 * LENGTH));
      queue.run(new Command().get(remote.at(OFFSET), local.at(LENGTH), LENGTH));
      queue.sync();
      assertThat(local).changedOnlyTo(LENGTH, payload);
    }
    assertThat(far).changedOnlyTo(OFFSET, payload);
  }

  private static void checkPutThenLoad(
      CacheMode mode, Form form, Rig rig, CommandQueue queue, FarBuffer far) {
    RemoteRegion remote = rig.sender().importRegion(far, Access.REMOTE | mode.access);
    Memory window = remote.window();
    window.invalidate(0, PAGE);
    assertThat(Bytes.of(window)).hasSameBytesAs(far.initial());
    Bytes payload = rig.payload(LENGTH);

    queue.run(
        form == Form.IMMEDIATE
            ? new Command().putImmediate(remote.at(OFFSET), payload.toArray())
            : new Command().put(rig.sender().buffer(payload).at(0), remote.at(OFFSET), LENGTH));
    queue.sync();
    window.invalidate(OFFSET, LENGTH);

    assertThat(Bytes.of(window)).holds(OFFSET, payload);
    assertThat(far).changedOnlyTo(OFFSET, payload);
  }
}
