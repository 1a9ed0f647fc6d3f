package org.zhpetest.suites.messaging;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Receiver;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Messages;
import org.zhpetest.suites.internal.Slices;

/** ENQA to a receive queue. */
@Tag("messaging")
@ZhpeSuite(value = "messaging", betweenNodes = true)
final class EnqueueSuite {
  private static final int SMALLEST = 64;
  private static final String ENQA_TEST = "enqatest.c do_client_tests";

  @ZhpeTest(
      id = "payload",
      rule = "A message arrives with its 52 bytes and its sender's GCID and context.",
      sourced = "zhpe_uapi.h zhpe_rdm_entry")
  void payload(
      @Sweep({0, 1, 4, 28, 48, 52}) int bytes,
      @Sweep Inbox.Wait wait,
      @Sweep Route via,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    Messages.roundTrip(rig, queue, via, responder.inbox(1024), wait, rig.background(bytes));
  }

  @ZhpeTest(
      id = "slices",
      rule = "Any slice can send to any slice, and wakes that slice's vector.",
      sourced = "zhpe_queue.c zhpe_ctxid")
  void slices(@Sweep({0, 1, 2, 3}) int from, @Sweep({0, 1, 2, 3}) int to, Rig rig, Receiver far) {
    CommandQueue queue =
        rig.sender().commandQueue(new Request.XqAlloc(SMALLEST, Slices.demand(rig, from)));
    ReceiveQueue inbox =
        far.receiveQueue(new Request.RqAlloc(SMALLEST, Slices.demand(rig, far.slices(), to)));

    Messages.roundTrip(rig, queue, Route.RING, inbox, Inbox.Wait.POLL, Messages.payload(rig));
  }

  @ZhpeTest(
      id = "laps",
      rule = "Messages keep arriving as the receive ring wraps and its valid bit flips.",
      sourced = "zhpe_uapi.h zhpe_rqe_valid")
  void laps(
      @Sweep({64, 256}) int entries,
      @Sweep Inbox.Wait wait,
      @Sweep Route via,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    Inbox inbox = responder.inbox(entries);
    for (int i = 0; i < 3 * (inbox.capacity() + 1) + 5; i++) {
      Messages.roundTrip(rig, queue, via, inbox, wait, Messages.payload(rig));
    }
  }

  @ZhpeTest(
      id = "order",
      rule = "Messages arrive in order if each send waits for the one before.",
      sourced = ENQA_TEST)
  void order(Rig rig, Responder responder, CommandQueue queue) {
    Inbox inbox = responder.inbox(SMALLEST);
    List<Bytes> sent =
        Stream.generate(() -> Messages.payload(rig)).limit(inbox.capacity()).toList();

    sent.forEach(payload -> queue.run(Messages.to(inbox, payload)));

    Messages.assertReceivesExactly(inbox, sent);
  }

  @ZhpeTest(
      id = "order-by-fence",
      rule = "Fenced messages arrive in order.",
      inferred = "Has an ENQA reached its ring by the time that a fence lets the next one go?")
  void orderByFence(Rig rig, Responder responder, CommandQueue queue) {
    Inbox inbox = responder.inbox(SMALLEST);
    List<Bytes> sent =
        Stream.generate(() -> Messages.payload(rig)).limit(inbox.capacity()).toList();

    queue.submitTogether(
        sent.stream().map(payload -> Messages.to(inbox, payload).fenced()).toList());
    queue.awaitAll();

    Messages.assertReceivesExactly(inbox, sent);
  }

  @ZhpeTest(
      id = "many-senders",
      rule =
          "Unordered messages from several queues each arrive once, under their own sender's"
              + " context.",
      sourced = "enqapong.c conn_rx_msg")
  void manySenders(@Sweep({1, 4}) int senders, Rig rig, Responder responder) {
    Inbox inbox = responder.inbox(256);
    List<CommandQueue> queues = Slices.spread(rig, senders, SMALLEST);
    Map<String, Integer> expected = new HashMap<>();
    for (int i = 0; i < inbox.capacity(); i++) {
      Bytes payload = Messages.payload(rig);
      CommandQueue queue = queues.get(i % senders);
      expected.put(payload.sha256(), queue.xdm().context());
      queue.submit(Messages.to(inbox, payload));
    }
    queues.forEach(CommandQueue::awaitAll);

    while (!expected.isEmpty()) {
      Inbox.Received received = inbox.receive(Inbox.Wait.SPIN);
      assertThat(expected.remove(received.payload().sha256()))
          .as("the context that sent this payload, if any did and it is not a repeat")
          .isEqualTo(received.senderContext());
    }
    Messages.assertEmpty(inbox);
  }

  @ZhpeTest(
      id = "addressing",
      rule = "A message reaches only the queue that it names.",
      sourced = "zhpe_queue.c zhpe_ctxid")
  void addressing(Rig rig, Responder responder, CommandQueue queue) {
    List<Inbox> inboxes = Stream.generate(() -> responder.inbox(SMALLEST)).limit(40).toList();
    for (Inbox inbox : inboxes) {
      Messages.roundTrip(rig, queue, Route.RING, inbox, Inbox.Wait.SPIN, Messages.payload(rig));
      inboxes.forEach(Messages::assertEmpty);
    }
  }

  @ZhpeTest(
      id = "full-queue",
      rule =
          "A ring takes one message less than its size; the next is refused with 0x93 until there"
              + " is room.",
      sourced = ENQA_TEST)
  void fullQueue(
      @Sweep({64, 128}) int entries,
      @Sweep Route via,
      Rig rig,
      Responder responder,
      CommandQueue queue) {
    Inbox inbox = responder.inbox(entries);
    List<Bytes> sent = Stream.generate(() -> Messages.payload(rig)).limit(entries).toList();
    sent.subList(0, entries - 1).forEach(payload -> queue.run(via, Messages.to(inbox, payload)));

    queue.submit(via, Messages.to(inbox, Messages.payload(rig))).await(Status.RDM_QUEUE_FULL);

    assertThat(inbox.receive(Inbox.Wait.SPIN).payload()).hasSameBytesAs(sent.get(0));
    // Reading a register back makes sure that the new head has reached the bridge.
    assertThat(inbox.isEmpty()).isFalse();
    queue.run(via, Messages.to(inbox, sent.get(entries - 1)));
    Messages.assertReceivesExactly(inbox, sent.subList(1, entries));
  }

  @ZhpeTest(
      id = "stopped-queue",
      rule = "A stopped queue refuses messages, and takes them again once started.",
      inferred = "Which status does an ENQA to a stopped queue get? 0x95 is likely.")
  void stoppedQueue(@Sweep Route via, Rig rig, Responder responder, CommandQueue queue) {
    Inbox inbox = responder.inbox(SMALLEST);

    inbox.stop();
    queue.submit(via, Messages.to(inbox, Messages.payload(rig))).awaitError();
    Messages.assertEmpty(inbox);

    inbox.start();
    Messages.roundTrip(rig, queue, via, inbox, Inbox.Wait.SPIN, Messages.payload(rig));
  }

  @ZhpeTest(
      id = "absent-queue",
      rule = "A message to a freed queue is refused, and not as if that were merely full.",
      inferred =
          "Which status does an ENQA to a freed queue get? Erratum SKW-1203 suggests 0x95, not"
              + " 0x93.")
  void absentQueue(@Sweep Route via, Rig rig, Responder responder, CommandQueue queue) {
    Inbox bystander = responder.inbox(SMALLEST);
    Inbox freed = responder.inbox(SMALLEST);
    Command send = Messages.to(freed, Messages.payload(rig));
    freed.close();

    Completion completion = queue.submit(via, send).awaitError();

    assertThat(completion.status())
        .as("status; a sender retries for ever on 0x93")
        .isNotEqualTo(Status.RDM_QUEUE_FULL);
    Messages.assertEmpty(bystander);
  }

  @ZhpeTest(
      id = "absent-slice",
      rule = "A message to a slice that the bridge lacks is refused with 0x95.",
      sourced = "zhpe_msg.c xdm_cmd_error")
  void absentSlice(Rig rig, Sender sender, CommandQueue queue) {
    OptionalInt absent =
        IntStream.range(0, 4).filter(slice -> !rig.slices().contains(slice)).findFirst();
    rig.require(absent.isPresent(), "a bridge with fewer than four slices");

    Command send = new Command().enqueue(sender.device().gcid(), absent.getAsInt(), new byte[0]);
    queue.submit(send).await(Status.UNSUPPORTED_SERVICE);
  }
}
