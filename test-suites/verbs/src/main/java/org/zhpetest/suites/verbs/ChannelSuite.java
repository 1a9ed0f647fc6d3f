package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.verbs.AddressHandle;
import org.zhpetest.rdma.verbs.CompletionChannel;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.QpAttributes;
import org.zhpetest.rdma.verbs.QpState;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** The events that completion queues raise on their channels. */
@VerbsTests
@Needs(Feature.CHANNELS)
@AlsoThrough(Api.CQ_EX)
final class ChannelSuite {
  private static final String NOTIFY = "ibv_req_notify_cq(3)";

  private static CompletionQueue nextEvent(Rig rig, CompletionChannel channel) {
    return channel
        .nextEvent(rig.timeout())
        .orElseThrow(() -> rig.timedOut("No event came", "on the channel"));
  }

  /** A connection whose receives complete on a queue of the channel. */
  private record Listener(
      CompletionChannel channel, CompletionQueue cq, Connection connection, Segment room) {
    static Listener on(Adapter adapter, CompletionChannel channel, int vector) {
      CompletionQueue cq = channel.createCq(adapter.cqSpec(16).onVector(vector));
      return new Listener(channel, cq, Exchanges.receivingOn(adapter, cq), adapter.spare());
    }

    static Listener on(Adapter adapter) {
      return on(adapter, adapter.context().createChannel(), 0);
    }

    void send(SendRequest message) {
      connection.responder().postReceive(1, room);
      connection.requester().run(message);
    }

    /** The completion must be there by the time of its event. */
    WorkCompletion assertWakes(Rig rig) {
      assertThat(nextEvent(rig, channel)).isSameAs(cq);
      List<WorkCompletion> completions = cq.pollSingly(2);
      assertThat(completions).hasSize(1);
      return completions.get(0);
    }

    void assertArrivesInSilence() {
      assertThat(connection.responder().received()).is(CompletionOpcode.RECV);
      assertThat(channel.nextEvent(Exchanges.SETTLE)).as("an event").isEmpty();
    }
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "channel-unarmed",
      rule = "A queue that is not armed raises no event.",
      sourced = NOTIFY)
  void unarmed(Adapter adapter) {
    Listener listener = Listener.on(adapter);

    listener.send(SendRequest.send().solicited());

    listener.assertArrivesInSilence();
  }

  @Needs(Feature.RC)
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

  @Needs(Feature.RC)
  @AlsoThrough({Api.EX, Api.CQ_EX})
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

  @Needs({Feature.RC, Feature.INFINIBAND_TRANSPORT})
  @ZhpeTest(
      id = "channel-failure",
      rule = "A failed completion counts as solicited.",
      sourced = "Linux rdmavt/cq.c rvt_cq_enter")
  void failure(Rig rig, Adapter adapter) {
    Listener listener = Listener.on(adapter);
    listener.cq.arm(true);
    listener.connection.responder().postReceive(1, listener.room);

    listener.connection.responder().qp().modify(QpAttributes.to(QpState.ERR));

    assertThat(listener.connection.responder().received()).hasStatus(CompletionStatus.WR_FLUSH_ERR);
    Optional<CompletionQueue> event = listener.channel.nextEvent(Exchanges.OVERDUE);
    assertThat(event).as("the event of the failed completion").contains(listener.cq);
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "channel-shared",
      rule = "An event on a shared channel names its own queue.",
      sourced = "ibv_get_cq_event(3)")
  void shared(Rig rig, Adapter adapter) {
    Listener first = Listener.on(adapter);
    Listener second = Listener.on(adapter, first.channel, 0);
    first.cq.arm(false);
    second.cq.arm(false);

    for (Listener listener : List.of(second, first)) {
      listener.send(SendRequest.send());
      assertThat(listener.assertWakes(rig)).isFor(listener.connection.responder().qp());
    }
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "channel-vectors",
      rule = "The first, the second and the last completion vector each deliver events.",
      sourced = "ibv_create_cq(3)")
  void vectors(Rig rig, Adapter adapter) {
    int last = adapter.context().completionVectors() - 1;
    for (int vector : IntStream.of(0, Math.min(1, last), last).distinct().toArray()) {
      Listener listener = Listener.on(adapter, adapter.context().createChannel(), vector);
      listener.cq.arm(false);
      listener.send(SendRequest.send());
      assertThat(listener.assertWakes(rig)).is(CompletionOpcode.RECV);
    }
  }

  @Needs(Feature.UD)
  @ZhpeTest(
      id = "channel-datagram",
      rule =
          "An armed queue raises an event for a datagram's send, and so does the one for its"
              + " receive.",
      sourced = NOTIFY)
  void datagram(Rig rig, Adapter adapter) {
    CompletionChannel channel = adapter.context().createChannel();
    CompletionQueue sends = channel.createCq(adapter.cqSpec(16));
    CompletionQueue receives = channel.createCq(adapter.cqSpec(16));
    Endpoint endpoint = adapter.endpoint(QpType.UD, sends, receives).start();
    AddressHandle loopback = adapter.pd().createAh(adapter.loopback());
    endpoint.postReceive(1, adapter.spare());
    sends.arm(false);
    receives.arm(false);

    endpoint.post(SendRequest.send().id(0).to(loopback, endpoint.qp().number(), Endpoint.QKEY));

    assertThat(List.of(nextEvent(rig, channel), nextEvent(rig, channel)))
        .containsExactlyInAnyOrder(sends, receives);
    Exchanges.assertInOrder(sends.pollSingly(2), 0, 1);
    Exchanges.assertInOrder(receives.pollSingly(2), 1, 1);
  }
}
