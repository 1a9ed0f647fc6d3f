package org.zhpetest.suites.knem;

import static org.zhpetest.api.os.Protection.READ_WRITE;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.knem.CopyChecks.PAGE;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.knem.Copier.Window;
import org.zhpetest.rdma.knem.CrossMemory;
import org.zhpetest.rdma.knem.CrossMemoryCopier;
import org.zhpetest.rdma.knem.CrossMemoryTestbed;
import org.zhpetest.rdma.knem.Direction;
import org.zhpetest.rdma.knem.Pages;
import org.zhpetest.rdma.knem.Span;
import org.zhpetest.suites.infiniband.Infiniband;

/** The same checks on KNEM's successor, in which a process id takes the place of a cookie. */
@Infiniband
@Tag("knem")
@ZhpeSuite(value = "knem", on = CrossMemoryTestbed.class)
final class CrossMemorySuite {
  private static final String DESCRIPTION = "process_vm_readv(2) DESCRIPTION";
  private static final String ERRORS = "process_vm_readv(2) ERRORS";

  /** Above the most that kernel.pid_max can be. */
  private static final long NO_PROCESS = 1 << 23;

  static final List<Long> SIZES = CopyChecks.SIZES;

  @ZhpeTest(id = "cma-size", rule = CopyChecks.SIZE, sourced = DESCRIPTION)
  void size(
      @Sweep Direction op, @Sweep(from = "SIZES") long bytes, Rig rig, CrossMemoryCopier copier) {
    CopyChecks.size(rig, copier, op, bytes);
  }

  @ZhpeTest(id = "cma-offset", rule = CopyChecks.OFFSET, sourced = DESCRIPTION)
  void offset(
      @Sweep Direction op,
      @Sweep({1, 3996, 4096, 8150}) long offset,
      Rig rig,
      CrossMemoryCopier copier) {
    CopyChecks.offset(rig, copier, op, offset);
  }

  @ZhpeTest(id = "cma-vectors", rule = CopyChecks.VECTORS, sourced = DESCRIPTION)
  void vectors(@Sweep Direction op, Rig rig, CrossMemoryCopier copier) {
    CopyChecks.vectors(rig, copier, op);
  }

  @ZhpeTest(id = "cma-longer-than-range", rule = CopyChecks.LONGER, sourced = DESCRIPTION)
  void longer(@Sweep Direction op, Rig rig, CrossMemoryCopier copier) {
    CopyChecks.longer(rig, copier, op);
  }

  @ZhpeTest(id = "cma-past-the-end", rule = CopyChecks.PAST_THE_END, sourced = DESCRIPTION)
  void pastTheEnd(@Sweep Direction op, Rig rig, CrossMemoryCopier copier) {
    CopyChecks.pastTheEnd(rig, copier, op);
  }

  @ZhpeTest(id = "cma-bad-pid", rule = "A process id that nobody has gets ESRCH.", sourced = ERRORS)
  void badPid(@Sweep Direction op, Rig rig, CrossMemoryCopier copier) {
    Sides sides = Sides.of(rig, copier, op, PAGE);
    List<Span> local = List.of(sides.local().whole());
    List<Span> far = List.of(sides.far().whole());
    assertFailsWith(Errno.ESRCH, () -> CrossMemory.copy(op, local, NO_PROCESS, far));
    sides.assertUntouched();
  }

  @ZhpeTest(
      id = "cma-read-only",
      rule = "Read-only pages refuse a put with EFAULT, and serve a get.",
      sourced = ERRORS)
  void readOnly(Rig rig, CrossMemoryCopier copier) {
    CopyChecks.readOnly(rig, copier, Errno.EFAULT);
  }

  @ZhpeTest(
      id = "cma-bad-range",
      rule =
          "An unmapped far range gets EFAULT if it is the first; a later one ends the copy short.",
      sourced = "process_vm_readv(2) RETURN VALUE")
  void badRange(@Sweep Direction op, Rig rig, CrossMemoryCopier copier) {
    Sides sides = Sides.of(rig, copier, op, 3 * PAGE);
    List<Span> local = List.of(sides.local().whole());
    Span good = sides.far().span(10, 1000);

    assertFailsWith(Errno.EFAULT, () -> copier.copy(op, local, List.of(Span.UNMAPPED, good)));
    sides.assertUntouched();

    assertThat(copier.copy(op, local, List.of(good, Span.UNMAPPED, sides.far().span(PAGE, 10))))
        .isEqualTo(1000);
    sides.assertCopied(0, 10, 1000);
  }

  @ZhpeTest(id = "cma-bad-local-range", rule = CopyChecks.LOCAL_UNMAPPED, sourced = ERRORS)
  void badLocalRange(@Sweep Direction op, Rig rig, CrossMemoryCopier copier) {
    Pages far = copier.owner().pages(rig.payload(PAGE));
    assertFailsWith(
        Errno.EFAULT, () -> copier.copy(op, List.of(Span.UNMAPPED), List.of(far.whole())));
    assertThat(far).isUnchanged();
  }

  @ZhpeTest(
      id = "cma-after-unmap",
      rule = "A range that has served a copy gets EFAULT once its owner has unmapped it.",
      sourced = ERRORS)
  void afterUnmap(@Sweep Direction op, Rig rig, CrossMemoryCopier copier) {
    Sides sides = Sides.of(rig, copier, op, PAGE);
    Window window = copier.expose(List.of(sides.far().whole()), READ_WRITE);
    sides.copyAll(window);
    sides.assertCopied(0, 0, PAGE);

    copier.owner().unmap(sides.far());

    assertFailsWith(Errno.EFAULT, () -> sides.copyAll(window));
  }

  /** Its name puts it last, so that no second owner has to start. */
  @ZhpeTest(
      id = "cma-owner-killed",
      rule = "The id of a process that was killed gets ESRCH.",
      sourced = ERRORS)
  void zOwnerKilled(Rig rig, CrossMemoryCopier copier) {
    CopyChecks.ownerKilled(rig, copier, Errno.ESRCH);
  }
}
