package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.verbs.CompletionChannel;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.QpAttributes;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** Completion events. */
@VerbsTests
final class ChannelSuite {
  private static final String NOTIFY = "ibv_req_notify_cq(3)";

  /** How long an event that must not come is given, after its completion has been seen. */
  private static final Duration SETTLE = Duration.ofMillis(50);

  /** How long an event may lag behind a completion that has been seen. */
  private static final Duration OVERDUE = Duration.ofSeconds(2);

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
      assertThat(listener.channel.nextEvent(Duration.ZERO))
          .as("an event before any completion")
          .isEmpty();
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
    assertThat(listener.channel.nextEvent(OVERDUE))
        .as("the event of the failed completion")
        .contains(listener.cq);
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
