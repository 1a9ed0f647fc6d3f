package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.function.Function;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;

/** One PUT_IMM or GET_IMM, with guard bytes on both sides. */
public record Immediate(TransferOp direction, int length, long offset, Route route) {
  private static final long GUARD_BYTES = 128;

  public void check(Rig rig, CommandQueue queue, Function<Bytes, FarBuffer> farSide) {
    long at = GUARD_BYTES + offset;
    FarBuffer far = farSide.apply(rig.background(at + length + GUARD_BYTES));
    RemoteRegion remote = rig.sender().importRegion(far);
    if (direction == TransferOp.GET) {
      assertThat(queue.run(route, new Command().getImmediate(remote.at(at), length)))
          .returned(far.initial().range(at, length));
      assertThat(far).isUnchanged();
      return;
    }
    // All 32 bytes are set, so that a bridge which ignores the length writes something that shows.
    Bytes payload = rig.payload(Command.MAX_IMMEDIATE_BYTES);
    Command full = new Command().putImmediate(remote.at(at), payload.toArray());
    Command put = full.word(0, new Command().putImmediate(0, new byte[length]).word(0));

    queue.run(route, put);
    queue.sync();

    assertThat(far).changedOnlyTo(at, payload.range(0, length));
  }
}
