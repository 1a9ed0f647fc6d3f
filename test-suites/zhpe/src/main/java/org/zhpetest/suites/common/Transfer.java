package org.zhpetest.suites.common;

import java.util.function.Function;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Memory;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.suites.internal.TransferOp;

/** One PUT or GET between fresh buffers, with guard bytes on both sides of its target. */
public record Transfer(
    TransferOp direction, long size, long sourceOffset, long targetOffset, Route route) {
  /** The offset that leaves {@code room} bytes before the end of a page. */
  public static long beforePageEnd(long room) {
    return Memory.PAGE_BYTES - GuardedCopy.GUARD_BYTES - room;
  }

  /** Runs it, and checks the target, its guards and the source. */
  public void check(Rig rig, CommandQueue queue, Function<Bytes, FarBuffer> farSide) {
    GuardedCopy copy = GuardedCopy.of(rig, size, sourceOffset, targetOffset);
    boolean put = direction == TransferOp.PUT;
    LocalBuffer local = rig.sender().buffer(put ? copy.payload() : copy.background());
    FarBuffer far = farSide.apply(put ? copy.background() : copy.payload());
    RemoteRegion remote = rig.sender().importRegion(far);

    long localAddress = local.at(put ? copy.from() : copy.to());
    long remoteAddress = remote.at(put ? copy.to() : copy.from());
    queue.run(route, direction.command(localAddress, remoteAddress, size));
    queue.sync();

    copy.assertDone(put ? local : far, put ? far : local);
  }
}
