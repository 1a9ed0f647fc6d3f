package org.zhpetest.suites.loadstore;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;

/** Even in loopback a window is not coherent: a writer commits, a reader invalidates first. */
@Tag("load-store")
@ZhpeSuite(value = "load-store", betweenNodes = true)
final class WindowSuite {
  private static final long PAGE = Memory.PAGE_BYTES;
  private static final long MIB = 1 << 20;
  private static final String SLINK = "slink.py main";

  /** A range of a page, by what makes it awkward. */
  enum Span {
    ONE_BYTE(0, 1),
    ONE_WORD(0x9a8, 8),
    ACROSS_LINES(61, 19),
    LAST_BYTES(PAGE - 6, 6),
    WHOLE_PAGE(0, PAGE);

    final long offset;
    final long length;

    Span(long offset, long length) {
      this.offset = offset;
      this.length = length;
    }
  }

  @ZhpeTest(
      id = "load",
      rule = "After an invalidate, loads see what the far side last stored.",
      sourced = SLINK,
      needs = Need.LOAD_STORE)
  void load(@Sweep CacheMode mode, @Sweep Span span, Rig rig, Sender sender, Responder responder) {
    FarBuffer far = responder.buffer(rig.background(PAGE));
    Memory window = sender.importRegion(far, Access.REMOTE | mode.access).window();
    window.invalidate(0, PAGE);
    assertThat(Bytes.of(window)).hasSameBytesAs(far.initial());

    // The lines are cached by now, so only an invalidate that works gives the new bytes.
    Bytes payload = rig.payload(span.length);
    far.write(span.offset, payload);
    window.invalidate(span.offset, span.length);

    assertThat(Bytes.of(window)).holds(span.offset, payload);
    assertThat(far).changedOnlyTo(span.offset, payload);
  }

  @ZhpeTest(
      id = "store",
      rule = "After a commit, the far side holds what was stored, and nothing else changed.",
      sourced = SLINK,
      needs = Need.LOAD_STORE)
  void store(@Sweep CacheMode mode, @Sweep Span span, Rig rig, Sender sender, Responder responder) {
    FarBuffer far = responder.buffer(rig.background(PAGE));
    Memory window = sender.importRegion(far, Access.REMOTE | mode.access).window();
    Bytes payload = rig.payload(span.length);

    payload.copyTo(window, span.offset);
    window.commit(span.offset, span.length);

    assertThat(far).changedOnlyTo(span.offset, payload);
  }

  @ZhpeTest(
      id = "take-turns",
      rule =
          "Both sides can write neighbouring bytes of one line in turn, and both see all of them.",
      sourced = SLINK,
      needs = Need.LOAD_STORE)
  void takeTurns(@Sweep CacheMode mode, Rig rig, Sender sender, Responder responder) {
    long offset = 0x9a0;
    FarBuffer far =
        responder.buffer(rig.background(PAGE), Access.LOCAL | Access.REMOTE | Access.INDIVIDUAL);
    Memory window = sender.importRegion(far, Access.LOCAL | Access.REMOTE | mode.access).window();
    for (int turn = 0; turn < 3; turn++) {
      Bytes both = rig.payload(16);

      far.write(offset, both.range(0, 8));
      window.invalidate(offset, 8);
      assertThat(Bytes.of(window)).holds(offset, both.range(0, 8));
      both.range(8, 8).copyTo(window, offset + 8);
      window.commit(offset + 8, 8);

      assertThat(far).changedOnlyTo(offset, both);
      assertThat(Bytes.of(window)).holds(offset, both);
    }
  }

  @ZhpeTest(
      id = "large",
      rule = "Every page of a 2 MiB window leads to its own page on the far side.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = Need.LOAD_STORE)
  void large(@Sweep CacheMode mode, Rig rig, Sender sender, Responder responder) {
    FarBuffer far = responder.buffer(rig.background(2 * MIB));
    Memory window = sender.importRegion(far, Access.REMOTE | mode.access).window();
    Bytes payload = rig.payload(far.length());
    window.invalidate(0, far.length());
    assertThat(Bytes.of(window)).hasSameBytesAs(far.initial());

    payload.copyTo(window, 0);
    window.commit(0, far.length());

    assertThat(far).hasSameBytesAs(payload);
  }

  @ZhpeTest(
      id = "part-of-region",
      rule = "A window may cover one page of a larger region.",
      sourced = "driver.py main",
      needs = Need.LOAD_STORE)
  void partOfARegion(@Sweep({0, 5}) int page, Rig rig, Sender sender, Responder responder) {
    FarBuffer far = responder.buffer(rig.background(8 * PAGE));
    long address = far.responderAddress() + page * PAGE;
    long access = Access.REMOTE | CacheMode.WB.access;
    Memory window = sender.device().importRegion(far.owner(), address, PAGE, access).window();
    Bytes payload = rig.payload(PAGE);

    payload.copyTo(window, 0);
    window.commit(0, PAGE);

    assertThat(far).changedOnlyTo(page * PAGE, payload);
  }

  @ZhpeTest(
      id = "read-only",
      rule =
          "Without PUT_REMOTE a window can be read, but a store faults even if mmap asked for"
              + " writing.",
      sourced = "zhpe_core.c zhpe_mmap",
      needs = Need.LOAD_STORE)
  void readOnly(@Sweep CacheMode mode, Rig rig, Sender sender, Responder responder) {
    FarBuffer far = responder.buffer(rig.background(PAGE));
    RemoteRegion remote = sender.importRegion(far, Access.GET_REMOTE | mode.access);

    try (Memory window = sender.device().raw().file().mmap(remote.info().offset(), PAGE)) {
      window.invalidate(0, PAGE);
      assertThat(Bytes.of(window)).hasSameBytesAs(far.initial());
      assertThat(rig.storeFaults(window)).as("a store faults").isTrue();
    }
  }

  @ZhpeTest(
      id = "free-writes-back",
      rule = "Freeing the last import writes back stores that were never committed.",
      sourced = "zhpe_zmmu.c zhpe_zmmu_req_pte_free",
      needs = Need.LOAD_STORE)
  void freeWritesBack(Rig rig, Sender sender, Responder responder) {
    FarBuffer far = responder.buffer(rig.background(PAGE));
    RemoteRegion remote = sender.importRegion(far, Access.REMOTE | CacheMode.WB.access);
    Bytes payload = rig.payload(200);
    payload.copyTo(remote.window(), 100);

    remote.close();

    assertThat(far).changedOnlyTo(100, payload);
  }
}
