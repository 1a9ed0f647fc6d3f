package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;

/** Sends messages and checks what arrives. */
public final class Messages {
  private Messages() {}

  public static Command to(Inbox inbox, Bytes payload) {
    return new Command().enqueue(inbox.gcid(), inbox.context(), payload.toArray());
  }

  public static Bytes payload(Rig rig) {
    return rig.background(Command.PAYLOAD_BYTES);
  }

  /**
   * Sends one message to an empty queue, and checks that it, and nothing else, arrives from this
   * sender.
   */
  public static void roundTrip(
      Rig rig, CommandQueue queue, Route route, Inbox inbox, Inbox.Wait wait, Bytes payload) {
    queue.run(route, to(inbox, payload));

    Inbox.Received received = inbox.receive(wait);

    Bytes padded = Bytes.of(Arrays.copyOf(payload.toArray(), Command.PAYLOAD_BYTES));
    assertThat(received.payload()).as("payload").hasSameBytesAs(padded);
    assertThat(received.senderGcid()).as("sender's GCID").isEqualTo(rig.sender().device().gcid());
    assertThat(received.senderContext()).as("sender's context").isEqualTo(queue.xdm().context());
    assertEmpty(inbox);
  }

  public static void assertReceivesExactly(Inbox inbox, List<Bytes> payloads) {
    for (int i = 0; i < payloads.size(); i++) {
      Bytes received = inbox.receive(Inbox.Wait.SPIN).payload();
      assertThat(received).as("message %d", i).hasSameBytesAs(payloads.get(i));
    }
    assertEmpty(inbox);
  }

  public static void assertEmpty(Inbox inbox) {
    Checks.check(inbox.isEmpty(), "The receive queue holds a message that was not sent to it");
  }
}
