package org.zhpetest.suites.verbs;

import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.CompletionChannel;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.EventType;
import org.zhpetest.rdma.verbs.QpAttributes;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** Making, resizing and polling completion queues, and the events that they raise. */
@VerbsTests
final class CompletionQueueSuite {
  private static final String NOTIFY = "ibv_req_notify_cq(3)";

  /** How long an event that must not come is given, after its completion has been seen. */
  private static final Duration SETTLE = Duration.ofMillis(50);

  /** How long an event may lag behind a completion that has been seen. */
  private static final Duration OVERDUE = Duration.ofSeconds(2);

  private static final String RESIZE = "ibv_resize_cq(3)";

  /** Its sends complete on {@code cq}. */
  private static Connection sendingTo(Adapter adapter, CompletionQueue cq) {
    Endpoint requester = adapter.endpoint(QpType.RC, cq, adapter.context().createCq(1));
    return requester.connect(adapter.endpoint(QpType.RC));
  }

  /** Leaves {@code count} completions on {@code cq}, with the ids from 0 on. */
  private static Connection fill(Adapter adapter, CompletionQueue cq, int count) {
    Connection connection = Exchanges.receivingOn(adapter, cq);
    Exchanges.postMessages(connection, 0, count);
    connection.requester().sent(count);
    // A read is answered only after the messages before it have been delivered.
    RegisteredBuffer any = adapter.buffer(Bytes.of("ab"));
    connection.requester().run(SendRequest.read(any.remote(0), any.segment(1, 1)));
    return connection;
  }

  private static void resize(Rig rig, CompletionQueue cq, int entries) {
    try {
      cq.resize(entries);
    } catch (ErrnoException e) {
      boolean lacking = e.errno().equals(Errno.EOPNOTSUPP) || e.errno().equals(Errno.ENOSYS);
      rig.require(!lacking, "a device that resizes completion queues");
      throw e;
    }
  }

  @ZhpeTest(
      id = "cq-create",
      rule = "A new completion queue is empty, and at least as large as was asked.",
      sourced = "ibv_create_cq(3)")
  void create(@Sweep({1, 100, 128, 4096}) int entries, Adapter adapter) {
    CompletionQueue cq = adapter.context().createCq(entries);

    assertThat(cq.capacity()).isGreaterThanOrEqualTo(entries);
    assertThat(cq.poll(16)).isEmpty();
  }

  @ZhpeTest(
      id = "cq-too-large",
      rule = "A completion queue beyond max_cqe is refused.",
      sourced = "rdma-core test_cq.py test_create_cq_bad_flow")
  void tooLarge(Adapter adapter) {
    assertFailsWith(
        Errno.EINVAL, () -> adapter.context().createCq(adapter.device().maxCqEntries() + 1));
  }

  @ZhpeTest(
      id = "cq-resize",
      rule =
          "A resized queue has the room that was asked, keeps its completions in order, and takes"
              + " more.",
      sourced = RESIZE)
  void resized(
      @Sweep({20, 200, 4096}) int entries, @Sweep({0, 10}) int held, Rig rig, Adapter adapter) {
    CompletionQueue cq = adapter.context().createCq(100);
    Connection connection = fill(adapter, cq, held);

    resize(rig, cq, entries);

    assertThat(cq.capacity()).isGreaterThanOrEqualTo(entries);
    Exchanges.postMessages(connection, held, 10);
    Exchanges.assertInOrder(connection.responder().received(held + 10), 0, held + 10);
    assertThat(cq.poll(1)).isEmpty();
  }

  @ZhpeTest(
      id = "cq-resize-refused",
      rule =
          "A resize beyond max_cqe, or below what the queue holds, is refused and loses nothing.",
      sourced = "rdma-core test_cq.py test_resize_cq")
  void refusedResize(Rig rig, Adapter adapter) {
    CompletionQueue cq = adapter.context().createCq(50);
    resize(rig, cq, 100);
    int capacity = cq.capacity();
    fill(adapter, cq, 20);

    assertFailsWith(Errno.EINVAL, () -> cq.resize(adapter.device().maxCqEntries() + 1));
    assertFailsWith(Errno.EINVAL, () -> cq.resize(1));

    assertThat(cq.capacity()).isEqualTo(capacity);
    Exchanges.assertInOrder(cq.poll(21), 0, 20);
  }

  @ZhpeTest(
      id = "cq-poll",
      rule = "A poll takes the oldest completions, no more than were asked, and each only once.",
      sourced = Sources.POLL_CQ)
  void batches(@Sweep({1, 3, 16}) int batch, Adapter adapter) {
    CompletionQueue cq = adapter.context().createCq(16);
    fill(adapter, cq, 10);

    for (int taken = 0; taken < 10; taken += batch) {
      Exchanges.assertInOrder(cq.poll(batch), taken, Math.min(batch, 10 - taken));
    }
    assertThat(cq.poll(batch)).isEmpty();
  }

  @ZhpeTest(
      id = "cq-wrap",
      rule = "A queue that is emptied in time goes round without losing a completion.",
      sourced = Sources.POLL_CQ)
  void wraps(Adapter adapter) {
    CompletionQueue cq = adapter.context().createCq(5);
    Connection connection = sendingTo(adapter, cq);

    for (int first = 0; first < 3 * cq.capacity(); first += 5) {
      Exchanges.postMessages(connection, first, 5);
      Exchanges.assertInOrder(connection.requester().sent(5), first, 5);
      Exchanges.assertInOrder(connection.responder().received(5), first, 5);
    }
  }

  @ZhpeTest(
      id = "cq-overrun",
      rule = "A queue that overflows raises CQ_ERR.",
      sourced = Sources.POLL_CQ)
  void overrun(Rig rig, Adapter adapter) {
    CompletionQueue cq = adapter.context().createCq(1);
    // Some devices keep a spare entry.
    int count = cq.capacity() + 2;
    rig.require(count <= Adapter.CAPACITY.sends(), "a device with small completion queues");
    Connection connection = sendingTo(adapter, cq);
    LongStream.range(0, count).forEach(connection.responder()::postReceive);
    connection.requester().post(Exchanges.numbered(count, id -> SendRequest.send()));

    Exchanges.awaitEvent(rig, adapter, EventType.CQ_ERR, cq);
  }

  /** A connection whose receives complete on a queue of the channel. */
  private record Listener(CompletionChannel channel, CompletionQueue cq, Connection connection) {
    static Listener on(Adapter adapter, CompletionChannel channel) {
      CompletionQueue cq = channel.createCq(16);
      return new Listener(channel, cq, Exchanges.receivingOn(adapter, cq));
    }

    static Listener on(Adapter adapter) {
      return on(adapter, adapter.context().createChannel());
    }

    void send(SendRequest message) {
      connection.responder().postReceive(1);
      connection.requester().run(message);
    }

    /** The completion must be there by the time of its event. */
    WorkCompletion assertWakes(Rig rig) {
      Optional<CompletionQueue> event = channel.nextEvent(rig.timeout());
      assertThat(event.orElseThrow(() -> rig.timedOut("No event came", "on the channel")))
          .isSameAs(cq);
      List<WorkCompletion> completions = cq.poll(2);
      assertThat(completions).hasSize(1);
      return completions.get(0);
    }

    void assertArrivesInSilence() {
      assertThat(connection.responder().received()).is(CompletionOpcode.RECV);
      assertThat(channel.nextEvent(SETTLE)).as("an event").isEmpty();
    }
  }

  @ZhpeTest(
      id = "channel-unarmed",
      rule = "A queue that is not armed raises no event.",
      sourced = NOTIFY)
  void unarmed(Adapter adapter) {
    Listener listener = Listener.on(adapter);

    listener.send(SendRequest.send().solicited());

    listener.assertArrivesInSilence();
  }

  @ZhpeTest(
      id = "channel-one-shot",
      rule = "Each arming gives one event, at the next completion.",
      sourced = NOTIFY)
  void oneShot(Rig rig, Adapter adapter) {
    Listener listener = Listener.on(adapter);

    for (int round = 0; round < 3; round++) {
      listener.cq.arm(false);
      Optional<CompletionQueue> early = listener.channel.nextEvent(Duration.ZERO);
      assertThat(early).as("an event before any completion").isEmpty();
      listener.send(SendRequest.send());
      assertThat(listener.assertWakes(rig)).is(CompletionOpcode.RECV);
      listener.send(SendRequest.send());
      listener.assertArrivesInSilence();
    }
  }

  @ZhpeTest(
      id = "channel-solicited",
      rule = "A queue that is armed for solicited events sleeps through other messages.",
      sourced = NOTIFY)
  void solicited(Rig rig, Adapter adapter) {
    Listener listener = Listener.on(adapter);
    listener.cq.arm(true);

    listener.send(SendRequest.send());
    listener.assertArrivesInSilence();
    listener.send(SendRequest.send().solicited());

    assertThat(listener.assertWakes(rig)).is(CompletionOpcode.RECV);
  }

  @ZhpeTest(
      id = "channel-failure",
      rule = "A failed completion counts as solicited.",
      sourced = "Linux rdmavt/cq.c rvt_cq_enter")
  void failure(Rig rig, Adapter adapter) {
    Listener listener = Listener.on(adapter);
    listener.cq.arm(true);
    listener.connection.responder().postReceive(1);

    listener.connection.responder().qp().modify(QpAttributes.to(QpState.ERR));

    assertThat(listener.connection.responder().received()).hasStatus(CompletionStatus.WR_FLUSH_ERR);
    Optional<CompletionQueue> event = listener.channel.nextEvent(OVERDUE);
    assertThat(event).as("the event of the failed completion").contains(listener.cq);
  }

  @ZhpeTest(
      id = "channel-shared",
      rule = "An event on a shared channel names its own queue.",
      sourced = "ibv_get_cq_event(3)")
  void shared(Rig rig, Adapter adapter) {
    Listener first = Listener.on(adapter);
    Listener second = Listener.on(adapter, first.channel);
    first.cq.arm(false);
    second.cq.arm(false);

    for (Listener listener : List.of(second, first)) {
      listener.send(SendRequest.send());
      assertThat(listener.assertWakes(rig)).isFor(listener.connection.responder().qp());
    }
  }
}
