package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.List;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;

/**
 * Tries requester addresses from each slice in turn. Its queues must outlive errors, and its client
 * must stay open until the test ends.
 */
public final class SliceProbe {
  private static final int LINE_BYTES = 64;

  private final Rig rig;
  private final List<XdmQueue> queues = new ArrayList<>();
  private int turn;

  public SliceProbe(Rig rig, Client client) {
    this.rig = rig;
    for (int slice : rig.slices()) {
      queues.add(
          rig.own(new XdmQueue(client.raw(), new Request.XqAlloc(2, QueueKind.demand(slice)))));
    }
  }

  /** Checks, in both directions, that an address leads to one byte of {@code memory}. */
  public void assertLeadsTo(long address, Memory memory, long offset) {
    XdmQueue queue = nextQueue();
    Bytes before = rig.background(1);
    Bytes after = rig.payload(1);
    before.copyTo(memory, offset);
    assertThat(RawQueue.succeed(rig, queue, new Command().getImmediate(address, 1)))
        .returned(before);
    RawQueue.succeed(rig, queue, new Command().putImmediate(address, after.toArray()));
    RawQueue.succeed(rig, queue, new Command().sync());
    assertThat(Bytes.of(memory)).holds(offset, after);
  }

  /** The same for four cache lines, since a responder deals those out to its slices. */
  public void assertLinesLeadTo(long address, Memory memory, long offset) {
    for (long at = 0; at < Hardware.SLICES * LINE_BYTES; at += LINE_BYTES) {
      assertLeadsTo(address + at, memory, offset + at);
    }
  }

  public void assertUnreachable(long address) {
    XdmQueue queue = nextQueue();
    Command read = new Command().getImmediate(address, 1);
    rig.expectRefusedDma();
    queue.submit(read);
    Completion completion = RawQueue.await(rig, queue, read);
    rig.step(read + " => " + completion);
    check(completion.status() != Status.SUCCESS, "Expected an error status but %s succeeded", read);
  }

  public void assertLinesUnreachable(long address) {
    for (long at = 0; at < Hardware.SLICES * LINE_BYTES; at += LINE_BYTES) {
      assertUnreachable(address + at);
    }
  }

  private XdmQueue nextQueue() {
    return queues.get(turn++ % queues.size());
  }
}
