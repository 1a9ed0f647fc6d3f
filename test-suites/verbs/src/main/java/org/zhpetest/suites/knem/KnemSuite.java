package org.zhpetest.suites.knem;

import static org.zhpetest.api.os.Protection.READ_ONLY;
import static org.zhpetest.api.os.Protection.READ_WRITE;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.knem.CopyChecks.PAGE;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Protection;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.knem.Copier.Window;
import org.zhpetest.rdma.knem.Direction;
import org.zhpetest.rdma.knem.Knem;
import org.zhpetest.rdma.knem.KnemCopier;
import org.zhpetest.rdma.knem.KnemTestbed;
import org.zhpetest.rdma.knem.Pages;
import org.zhpetest.rdma.knem.Span;
import org.zhpetest.suites.infiniband.Infiniband;

/** KNEM's regions and inline copies. The source is that of KNEM 1.1.1. */
@Infiniband
@Tag("knem")
@ZhpeSuite(value = "knem", on = KnemTestbed.class)
final class KnemSuite {
  private static final String COPY = "knem_main.c knem_inline_copy";
  private static final String FIND = "knem_main.c knem_find_ctx_region_by_id";
  private static final String PIN = "knem_main.c knem_pin_region";
  private static final String DESTROY = "knem_main.c knem_destroy_region";
  static final List<Long> SIZES = CopyChecks.SIZES;

  @ZhpeTest(
      id = "abi",
      rule = "GET_INFO reports at least ABI 0xd.",
      sourced = "knem_io.h KNEM_ABI_VERSION")
  void abi(KnemCopier copier) {
    assertThat(copier.device().abi()).isGreaterThanOrEqualTo(Knem.ABI);
  }

  @ZhpeTest(id = "size", rule = CopyChecks.SIZE, sourced = COPY)
  void size(@Sweep Direction op, @Sweep(from = "SIZES") long bytes, Rig rig, KnemCopier copier) {
    CopyChecks.size(rig, copier, op, bytes);
  }

  @ZhpeTest(id = "offset", rule = CopyChecks.OFFSET, sourced = COPY)
  void offset(
      @Sweep Direction op, @Sweep({1, 3996, 4096, 8150}) long offset, Rig rig, KnemCopier copier) {
    CopyChecks.offset(rig, copier, op, offset);
  }

  @ZhpeTest(id = "vectors", rule = CopyChecks.VECTORS, sourced = COPY)
  void vectors(@Sweep Direction op, Rig rig, KnemCopier copier) {
    CopyChecks.vectors(rig, copier, op);
  }

  @ZhpeTest(id = "longer-than-range", rule = CopyChecks.LONGER, sourced = COPY)
  void longer(@Sweep Direction op, Rig rig, KnemCopier copier) {
    CopyChecks.longer(rig, copier, op);
  }

  @ZhpeTest(id = "past-the-end", rule = CopyChecks.PAST_THE_END, sourced = COPY)
  void pastTheEnd(@Sweep Direction op, Rig rig, KnemCopier copier) {
    CopyChecks.pastTheEnd(rig, copier, op);
  }

  @ZhpeTest(
      id = "single-use",
      rule = "A single-use cookie serves one copy; the second, and a destroy, get EINVAL.",
      sourced = FIND)
  void singleUse(@Sweep Direction op, Rig rig, KnemCopier copier) {
    Sides sides = Sides.of(rig, copier, op, 2 * PAGE);
    Protection needed = op == Direction.PUT ? Protection.WRITE : Protection.READ;
    long cookie = copier.owner().createRegion(List.of(sides.far().whole()), Set.of(needed), true);
    Window window = copier.windowOf(cookie);

    window.copy(op, List.of(sides.local().span(0, PAGE)), 0);

    assertFailsWith(Errno.EINVAL, () -> sides.copyAll(window));
    sides.assertCopied(0, 0, PAGE);
    assertFailsWith(Errno.EINVAL, () -> copier.owner().destroyRegion(cookie));
  }

  @ZhpeTest(
      id = "single-use-refused",
      rule = "A refused copy does not use up a single-use cookie.",
      sourced = FIND)
  void singleUseRefused(Rig rig, KnemCopier copier) {
    Sides sides = Sides.of(rig, copier, Direction.GET, PAGE);
    Window window =
        copier.windowOf(copier.owner().createRegion(List.of(sides.far().whole()), READ_ONLY, true));

    assertFailsWith(
        Errno.EACCES, () -> window.copy(Direction.PUT, List.of(sides.local().whole()), 0));

    sides.copyAll(window);
    sides.assertCopied(0, 0, PAGE);
  }

  @ZhpeTest(
      id = "destroy",
      rule =
          "A cookie serves any number of copies until it is destroyed; then a copy, and a second"
              + " destroy, get EINVAL.",
      sourced = DESTROY)
  void destroy(@Sweep Direction op, Rig rig, KnemCopier copier) {
    Sides sides = Sides.of(rig, copier, op, 4 * PAGE);
    long cookie = copier.owner().createRegion(List.of(sides.far().whole()), READ_WRITE, false);
    Window window = copier.windowOf(cookie);
    for (long at = 0; at < 3 * PAGE; at += PAGE) {
      window.copy(op, List.of(sides.local().span(at, PAGE)), at);
    }

    copier.owner().destroyRegion(cookie);

    assertFailsWith(Errno.EINVAL, () -> sides.copyAll(window));
    sides.assertCopied(0, 0, 3 * PAGE);
    assertFailsWith(Errno.EINVAL, () -> copier.owner().destroyRegion(cookie));
  }

  @ZhpeTest(
      id = "destroy-foreign",
      rule = "A descriptor without regions cannot destroy another's: EINVAL.",
      sourced = DESTROY)
  void destroyForeign(Rig rig, KnemCopier copier) {
    Sides sides = Sides.of(rig, copier, Direction.GET, PAGE);
    long cookie = copier.owner().createRegion(List.of(sides.far().whole()), READ_WRITE, false);

    assertFailsWith(Errno.EINVAL, () -> copier.device().destroyRegion(cookie));

    sides.copyAll(copier.windowOf(cookie));
    sides.assertCopied(0, 0, PAGE);
  }

  @ZhpeTest(
      id = "bad-cookie",
      rule = "A cookie that was never given out gets EINVAL.",
      sourced = "knem_main.c knem_find_region")
  void badCookie(@Sweep Direction op, Rig rig, KnemCopier copier) {
    Sides sides = Sides.of(rig, copier, op, PAGE);
    long cookie = copier.owner().createRegion(List.of(sides.far().whole()), READ_WRITE, false);
    for (long bad : new long[] {0, -1, ~cookie, cookie ^ (0x5a5aL << 32)}) {
      assertFailsWith(Errno.EINVAL, () -> sides.copyAll(copier.windowOf(bad)));
    }
    sides.assertUntouched();
  }

  @ZhpeTest(
      id = "read-only",
      rule = "A region for reading refuses a put with EACCES, and serves a get.",
      sourced = FIND)
  void readOnly(Rig rig, KnemCopier copier) {
    CopyChecks.readOnly(rig, copier, Errno.EACCES);
  }

  @ZhpeTest(
      id = "write-only",
      rule = "A region for writing refuses a get with EACCES.",
      sourced = FIND)
  void writeOnly(Rig rig, KnemCopier copier) {
    Sides sides = Sides.of(rig, copier, Direction.GET, PAGE);
    Window window = copier.expose(List.of(sides.far().whole()), Set.of(Protection.WRITE));
    assertFailsWith(Errno.EACCES, () -> sides.copyAll(window));
    sides.assertUntouched();
  }

  @ZhpeTest(
      id = "bad-range",
      rule = "A region gets EFAULT if any of it is unmapped, or read-only when it is for writing.",
      sourced = PIN)
  void badRange(Rig rig, KnemCopier copier) {
    Pages far = copier.owner().pages(rig.payload(PAGE));
    assertFailsWith(Errno.EFAULT, () -> copier.expose(List.of(Span.UNMAPPED), READ_ONLY));
    assertFailsWith(Errno.EFAULT, () -> copier.expose(List.of(far.span(1, PAGE)), READ_ONLY));
    assertFailsWith(
        Errno.EFAULT, () -> copier.expose(List.of(far.whole(), Span.UNMAPPED), READ_ONLY));
    copier.owner().makeReadOnly(far);
    assertFailsWith(Errno.EFAULT, () -> copier.expose(List.of(far.whole()), READ_WRITE));
  }

  @ZhpeTest(id = "bad-local-range", rule = CopyChecks.LOCAL_UNMAPPED, sourced = COPY)
  void badLocalRange(@Sweep Direction op, Rig rig, KnemCopier copier) {
    Pages far = copier.owner().pages(rig.payload(PAGE));
    long cookie = copier.owner().createRegion(List.of(far.whole()), READ_WRITE, false);
    // Which of the two depends on whether the module is set to pin the local side first.
    try {
      assertThat(copier.device().copy(op, List.of(Span.UNMAPPED), cookie, 0))
          .isEqualTo(Knem.Status.FAILED);
    } catch (ErrnoException e) {
      assertThat(e.errno()).isEqualTo(Errno.EFAULT);
    }
    assertThat(far).isUnchanged();
  }

  @ZhpeTest(
      id = "after-unmap",
      rule = "A region keeps its pages when its owner unmaps them.",
      sourced = PIN)
  void afterUnmap(Rig rig, KnemCopier copier) {
    Sides sides = Sides.of(rig, copier, Direction.GET, 3 * PAGE);
    Window window = copier.expose(List.of(sides.far().whole()), READ_WRITE);
    copier.owner().unmap(sides.far());

    sides.copyAll(window);

    assertThat(sides.local()).hasSameBytesAs(sides.far().initial());
  }

  @ZhpeTest(
      id = "after-close",
      rule = "Closing a descriptor destroys its regions.",
      sourced = "knem_main.c knem_miscdev_release")
  void afterClose(Rig rig, KnemCopier copier) {
    Sides sides = Sides.of(rig, copier, Direction.GET, PAGE);
    Window window = copier.expose(List.of(sides.far().whole()), READ_WRITE);
    copier.owner().releaseEverything();

    assertFailsWith(Errno.EINVAL, () -> sides.copyAll(window));
    assertThat(sides.local()).isUnchanged();
  }

  /** Its name puts it last, so that no second owner has to start. */
  @ZhpeTest(
      id = "owner-killed",
      rule = "The cookie of a process that was killed gets EINVAL.",
      sourced = "knem_main.c knem_miscdev_release")
  void zOwnerKilled(Rig rig, KnemCopier copier) {
    CopyChecks.ownerKilled(rig, copier, Errno.EINVAL);
  }
}
