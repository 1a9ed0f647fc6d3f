package org.zhpetest.bench;

import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Message;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.trace.DeadlineExceeded;

/**
 * ENQA to a receive queue that holds a whole burst, so that no receiver has to keep up with the
 * timed loop.
 */
final class RepeatedMessage implements RepeatedCommand {
  /** 2 MiB, which a kernel can usually find in one piece. */
  private static final int LARGEST_RING = 1 << 15;

  private static final int ENTRIES_OF_ALL_RINGS = 1 << 18;

  /** Each message that another process reads for us takes several round trips. */
  private static final int READ_FROM_AFAR = 8;

  private final int senderGcid;
  private final DeviceOwner receiver;
  private final Bytes payload;
  private final Duration timeout;
  private final int entries;
  private RdmQueue inbox;

  RepeatedMessage(
      Workload workload, int senderGcid, DeviceOwner receiver, Bytes payload, Duration timeout) {
    this.senderGcid = senderGcid;
    this.receiver = receiver;
    this.payload = payload;
    this.timeout = timeout;
    int share = Integer.highestOneBit(ENTRIES_OF_ALL_RINGS / workload.allQueues());
    entries = Math.max(workload.ringEntries(), Math.min(LARGEST_RING, share));
    inbox = receiver.receiveQueue(entries);
  }

  @Override
  public long longestBurst() {
    return entries - 1L;
  }

  @Override
  public Command prepare() {
    if (inbox.isClosed()) {
      inbox = receiver.receiveQueue(entries);
    }
    return new Command().enqueue(receiver.device().gcid(), inbox.context(), payload.toArray());
  }

  @Override
  public void verify(long commands, Completion last) {
    if (receiver.isThisProcess()) {
      read(commands, commands);
      if (!inbox.isEmpty()) {
        throw new AssertionError(
            "More messages arrived than the " + commands + " that were sent\n" + inbox.dump());
      }
      return;
    }
    read(Math.min(commands, READ_FROM_AFAR), commands);
    // The queue is new, so its tail has counted them.
    if (!Deadline.spinUntil(timeout, () -> arrived() >= commands) || arrived() != commands) {
      throw new AssertionError(
          arrived() + " messages arrived, but " + commands + " were sent\n" + inbox.dump());
    }
    inbox.close();
  }

  private long arrived() {
    return Hw.Rdm.TAIL.read(inbox.registers());
  }

  private void read(long count, long sent) {
    byte[] expected = Arrays.copyOf(payload.toArray(), Command.PAYLOAD_BYTES);
    Message message = new Message();
    for (long number = 1; number <= count; number++) {
      if (!inbox.poll(message, timeout)) {
        throw new DeadlineExceeded(
            "Message " + number + " of " + sent + " did not come", timeout, "\n" + inbox.dump());
      } else if (message.senderGcid() != senderGcid
          || !Arrays.equals(message.payload(), expected)) {
        throw new AssertionError(
            String.format(
                "Message %d of %d is wrong:%n  got      %s%n  expected sgcid=%#x payload=%s",
                number, sent, message, senderGcid, HexFormat.of().formatHex(expected)));
      }
    }
  }
}
