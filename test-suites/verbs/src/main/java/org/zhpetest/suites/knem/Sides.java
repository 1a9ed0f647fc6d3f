package org.zhpetest.suites.knem;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.List;
import org.zhpetest.harness.Rig;
import org.zhpetest.rdma.knem.Copier;
import org.zhpetest.rdma.knem.Copier.Window;
import org.zhpetest.rdma.knem.Direction;
import org.zhpetest.rdma.knem.Pages;

/** The two sides of one copy: a source of payload, and a target of background that guards it. */
record Sides(Direction direction, Pages local, Pages far) {
  static Sides of(Rig rig, Copier copier, Direction direction, long bytes) {
    boolean put = direction == Direction.PUT;
    Pages local = copier.pages(put ? rig.payload(bytes) : rig.background(bytes));
    Pages far = copier.owner().pages(put ? rig.background(bytes) : rig.payload(bytes));
    return new Sides(direction, local, far);
  }

  void copyAll(Window window) {
    window.copy(direction, List.of(local.whole()), 0);
  }

  /** These bytes arrived, and nothing else changed on either side. */
  void assertCopied(long localOffset, long farOffset, long bytes) {
    if (direction == Direction.PUT) {
      assertThat(far).changedOnlyTo(farOffset, local.initial().range(localOffset, bytes));
      assertThat(local).isUnchanged();
    } else {
      assertThat(local).changedOnlyTo(localOffset, far.initial().range(farOffset, bytes));
      assertThat(far).isUnchanged();
    }
  }

  void assertUntouched() {
    assertThat(local).isUnchanged();
    assertThat(far).isUnchanged();
  }
}
