package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.opentest4j.AssertionFailedError;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.harness.Rig;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Features;
import org.zhpetest.rdma.verbs.AddressHandle;
import org.zhpetest.rdma.verbs.AddressVector;
import org.zhpetest.rdma.verbs.AsyncEvent;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.EventType;
import org.zhpetest.rdma.verbs.Handle;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;
import org.zhpetest.suites.common.GuardedCopy;

/** Small exchanges, for tests that are about something else. */
final class Exchanges {
  /** How long something that must not come is given, after its cause has been seen to end. */
  static final Duration SETTLE = Duration.ofMillis(50);

  /** How long an event may lag behind a cause that has been seen. */
  static final Duration OVERDUE = Duration.ofSeconds(2);

  private Exchanges() {}

  /** Data gets across. */
  static void assertWorks(Rig rig, Connection connection) {
    Move.SEND.check(connection, GuardedCopy.of(rig, 100, 0, 0));
  }

  /** A connection whose receives complete on {@code cq}. */
  static Connection receivingOn(Adapter adapter, CompletionQueue cq) {
    Endpoint requester = adapter.endpoint(QpType.RC);
    return requester.connect(adapter.endpoint(QpType.RC, adapter.cq(1), cq));
  }

  /** An address handle with a global route, whether or not the port needs one. */
  static AddressHandle routedTo(Adapter adapter, int lid, AddressVector.GlobalRoute route) {
    AddressVector path = new AddressVector(adapter.portNumber(), lid, 0, Optional.of(route));
    return adapter.pd().createAh(path);
  }

  /** A list of requests with the ids from 0 on. */
  static SendRequest[] numbered(long count, LongFunction<SendRequest> request) {
    return LongStream.range(0, count)
        .mapToObj(id -> request.apply(id).id(id))
        .toArray(SendRequest[]::new);
  }

  /** Empty messages, whose sends and receives have the ids from {@code first} on. */
  static void postMessages(Connection connection, long first, int count) {
    Segment room = connection.responder().adapter().spare();
    for (long id = first; id < first + count; id++) {
      connection.responder().postReceive(id, room);
      connection.requester().post(SendRequest.send().id(id));
    }
  }

  /** They all succeeded, and have the ids from {@code first} on, in order. */
  static void assertInOrder(List<WorkCompletion> completions, long first, int count) {
    completions.forEach(completion -> assertThat(completion).hasStatus(CompletionStatus.SUCCESS));
    assertThat(completions.stream().map(WorkCompletion::id).toList())
        .as("the ids of the completions")
        .isEqualTo(LongStream.range(first, first + count).boxed().toList());
  }

  /** Waits for an asynchronous event, passing over others. */
  static void awaitEvent(Rig rig, Adapter adapter, AsyncEvent expected) {
    List<AsyncEvent> seen = eventsUntil(adapter, rig.timeout(), List.of(expected));
    if (!seen.contains(expected)) {
      throw rig.timedOut(
          "No " + expected.type() + " came", "as " + expected + "; other events: " + seen);
    }
  }

  /** One of these events comes for {@code about}. The caller has seen that its cause is over. */
  static void assertRaised(Adapter adapter, Handle about, EventType... types) {
    List<AsyncEvent> any =
        Stream.of(types).map(type -> new AsyncEvent(type, Optional.of(about))).toList();
    List<AsyncEvent> seen = eventsUntil(adapter, OVERDUE, any);
    if (Collections.disjoint(seen, any)) {
      String names = Stream.of(types).map(EventType::name).collect(Collectors.joining(" or "));
      throw new AssertionFailedError(
          "No " + names + " came for the " + about + "; other events: " + seen);
    }
  }

  private static List<AsyncEvent> eventsUntil(
      Adapter adapter, Duration limit, List<AsyncEvent> any) {
    List<AsyncEvent> seen = new ArrayList<>();
    Deadline deadline = Deadline.after(limit);
    do {
      adapter.context().nextEvent(Duration.ofNanos(deadline.remainingNanos())).ifPresent(seen::add);
    } while (Collections.disjoint(seen, any) && deadline.remainingNanos() > 0);
    return seen;
  }

  /** For a call that a device need not have: if it lacks it, the test is not run. */
  static <T> T unlessLacking(Rig rig, String need, Supplier<T> call) {
    try {
      return call.get();
    } catch (ErrnoException e) {
      rig.require(!Features.meansLacking(e.errno()), need);
      throw e;
    }
  }

  /**
   * Whether the call went through. Where the specification leaves that open, the test goes on
   * either way.
   */
  static boolean isAccepted(Rig rig, Runnable call) {
    try {
      call.run();
      return true;
    } catch (ErrnoException refusal) {
      rig.step(String.valueOf(refusal.getMessage()));
      return false;
    }
  }

  /** The asynchronous events that are waiting, or that trail their completions. */
  static List<EventType> events(Adapter adapter) {
    return Stream.generate(() -> adapter.context().nextEvent(SETTLE))
        .limit(100)
        .takeWhile(Optional::isPresent)
        .map(event -> event.orElseThrow().type())
        .toList();
  }
}
