package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.function.Function;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Memory;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;

/** One PUT or GET between fresh buffers, with guard bytes on both sides of its target. */
public record Transfer(
    Direction direction, long size, long sourceOffset, long targetOffset, Route route) {
  /** A multiple of a cache line, so that the offsets alone decide the alignment. */
  private static final long GUARD_BYTES = 128;

  /** The offset that leaves {@code room} bytes before the end of a page. */
  public static long beforePageEnd(long room) {
    return Memory.PAGE_BYTES - GUARD_BYTES - room;
  }

  /** Runs it, and checks the target, its guards and the source. */
  public void check(
      Rig rig, Sender sender, CommandQueue queue, Function<Bytes, FarBuffer> farSide) {
    long from = GUARD_BYTES + sourceOffset;
    long to = GUARD_BYTES + targetOffset;
    Bytes payload = rig.payload(from + size + GUARD_BYTES);
    Bytes background = rig.background(to + size + GUARD_BYTES);
    boolean put = direction == Direction.PUT;
    LocalBuffer local = sender.buffer(put ? payload : background);
    FarBuffer far = farSide.apply(put ? background : payload);
    RemoteRegion remote = sender.importRegion(far);

    queue.run(
        route, direction.command(local.at(put ? from : to), remote.at(put ? to : from), size));
    queue.sync();

    assertThat(put ? far : local).changedOnlyTo(to, payload.range(from, size));
    assertThat(put ? local : far).isUnchanged();
  }
}
