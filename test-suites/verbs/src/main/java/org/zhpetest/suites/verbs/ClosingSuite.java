package org.zhpetest.suites.verbs;

import static java.util.Objects.requireNonNull;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.zhpetest.api.os.Errno;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.AddressHandle;
import org.zhpetest.rdma.verbs.CompletionChannel;
import org.zhpetest.rdma.verbs.CompletionQueue;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.Handle;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.SharedReceiveQueue;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** Closing in any order. */
@VerbsTests
final class ClosingSuite {
  private static final String ANY_ORDER = "python-rdma ibverbs.pyx Context.close";

  /** One of each, in {@link Family}. */
  enum Kind {
    CONTEXT,
    PD,
    CHANNEL,
    CQ,
    SRQ,
    MR,
    AH,
    QP
  }

  static final List<Kind> IN_USE = List.of(Kind.PD, Kind.CHANNEL, Kind.CQ, Kind.SRQ);

  /** A context of its own with one object of each kind, and a datagram that nobody has polled. */
  private static final class Family {
    final Map<Kind, Handle> handles = new EnumMap<>(Kind.class);
    final Map<Kind, Runnable> uses = new EnumMap<>(Kind.class);
    final Runnable sendOne;
    final Endpoint endpoint;

    Family(Rig rig, Adapter first) {
      Adapter adapter = first.openAgain();
      CompletionChannel channel = adapter.context().createChannel();
      CompletionQueue cq = channel.createCq(64);
      SharedReceiveQueue srq = adapter.pd().createSrq(16, 1);
      RegisteredBuffer buffer = adapter.buffer(rig.background(100));
      AddressHandle ah = adapter.pd().createAh(adapter.loopback());
      endpoint = adapter.endpoint(QpType.UD, cq, srq).start();
      Endpoint bystander = adapter.datagramEndpoint();
      sendOne =
          () -> {
            srq.postReceive(1, buffer.whole());
            endpoint.post(SendRequest.send().to(ah, endpoint.qp().number(), Endpoint.QKEY));
          };
      cq.arm(false);
      sendOne.run();

      add(Kind.CONTEXT, adapter.context(), adapter.context()::queryDevice);
      add(Kind.PD, adapter.pd(), () -> adapter.pd().createSrq(1, 1));
      add(Kind.CHANNEL, channel, () -> channel.nextEvent(Duration.ZERO));
      add(Kind.CQ, cq, () -> cq.poll(1));
      add(Kind.SRQ, srq, srq::query);
      add(Kind.MR, buffer.region(), buffer::whole);
      SendRequest toItself = SendRequest.send().to(ah, bystander.qp().number(), Endpoint.QKEY);
      add(Kind.AH, ah, () -> bystander.run(toItself));
      add(Kind.QP, endpoint.qp(), endpoint.qp()::query);
    }

    private void add(Kind kind, Handle handle, Runnable use) {
      handles.put(kind, handle);
      uses.put(kind, use);
    }

    Handle get(Kind kind) {
      return requireNonNull(handles.get(kind));
    }
  }

  private static Set<Kind> closedWith(Kind kind) {
    return switch (kind) {
      case CONTEXT -> EnumSet.allOf(Kind.class);
      case PD -> EnumSet.of(Kind.PD, Kind.SRQ, Kind.MR, Kind.AH, Kind.QP);
      case CHANNEL -> EnumSet.of(Kind.CHANNEL, Kind.CQ, Kind.QP);
      case CQ, SRQ -> EnumSet.of(kind, Kind.QP);
      case MR, AH, QP -> EnumSet.of(kind);
    };
  }

  @Needs({Feature.UD, Feature.SHARED_RECEIVES, Feature.CHANNELS})
  @ZhpeTest(
      id = "close-first",
      rule =
          "Any object can be closed first. Its dependents go with it and refuse further use; the"
              + " others work on.",
      sourced = ANY_ORDER)
  void first(@Sweep Kind kind, Rig rig, Adapter adapter) {
    Family family = new Family(rig, adapter);
    family.endpoint.received(2);

    family.get(kind).close();

    for (Kind each : Kind.values()) {
      rig.step("use the " + each);
      Runnable use = requireNonNull(family.uses.get(each));
      if (closedWith(kind).contains(each)) {
        assertFailsWith(Errno.EBADF, use);
      } else {
        use.run();
      }
    }
  }

  @Needs({Feature.UD, Feature.SHARED_RECEIVES, Feature.CHANNELS})
  @ZhpeTest(
      id = "close-any-order",
      rule =
          "Whatever the order of closing, with work and events outstanding, no descriptor, mapping"
              + " or pinned page is left.",
      sourced = ANY_ORDER)
  void anyOrder(@Sweep Kind first, Rig rig, Adapter adapter) throws IOException {
    Holdings before = Holdings.now();
    Family family = new Family(rig, adapter);
    assertThat(Holdings.now()).isNotEqualTo(before);
    List<Kind> rest = new ArrayList<>(EnumSet.complementOf(EnumSet.of(first)));

    family.get(first).close();
    while (!rest.isEmpty()) {
      Kind next = rest.remove(rig.random().nextInt(rest.size()));
      rig.step("close the " + next);
      family.get(next).close();
    }

    assertThat(Holdings.now()).isEqualTo(before);
  }

  @Needs({Feature.UD, Feature.SHARED_RECEIVES, Feature.CHANNELS})
  @ZhpeTest(
      id = "destroy-in-use",
      rule = "The driver refuses to destroy an object that another depends on, and both work on.",
      sourced = "ibv_alloc_pd(3), ibv_create_comp_channel(3), ibv_create_cq(3), ibv_create_srq(3)")
  void inUse(@Sweep(from = "IN_USE") Kind kind, Rig rig, Adapter adapter) {
    Family family = new Family(rig, adapter);

    assertThat(family.get(kind).tryDestroy()).isEqualTo(Errno.EBUSY);

    family.sendOne.run();
    for (WorkCompletion completion : family.endpoint.received(4)) {
      assertThat(completion).hasStatus(CompletionStatus.SUCCESS);
    }
  }

  @Needs(Feature.CHANNELS)
  @ZhpeTest(
      id = "close-while-waiting",
      rule =
          "Threads that wait for an event or a completion get an error when the context is closed.",
      sourced = ANY_ORDER)
  void whileWaiting(Rig rig, Adapter adapter) throws InterruptedException {
    CompletionChannel channel = adapter.context().createChannel();
    CompletionQueue cq = channel.createCq(1);
    Duration longer = rig.timeout().multipliedBy(2);
    List<Runnable> waits =
        List.of(
            () -> channel.nextEvent(longer),
            () -> cq.await(1, longer),
            () -> adapter.context().nextEvent(longer));
    CountDownLatch refused = new CountDownLatch(waits.size());
    for (Runnable wait : waits) {
      Runnable waiter =
          () -> {
            assertFailsWith(Errno.EBADF, wait);
            refused.countDown();
          };
      new Thread(waiter).start();
    }
    boolean early = refused.await(100, TimeUnit.MILLISECONDS);
    assertThat(early).as("the waits ended before the close").isFalse();

    adapter.context().close();

    boolean ended = refused.await(rig.timeout().toMillis(), TimeUnit.MILLISECONDS);
    assertThat(ended).as("all waits ended with EBADF").isTrue();
  }

  @Needs(Feature.RC)
  @ZhpeTest(
      id = "close-memory-first",
      rule = "A region stays usable after the program has given up its memory.",
      sourced = "Linux umem.c ib_umem_get")
  void memoryFirst(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection();
    RegisteredBuffer source = adapter.buffer(rig.payload(5000));
    RegisteredBuffer middle = adapter.buffer(rig.background(5000));
    RegisteredBuffer target = adapter.buffer(rig.background(5000));

    middle.memory().close();

    Move.WRITE.run(connection, source.region(), 0, middle.region(), 0, 5000);
    Move.READ.run(connection, middle.region(), 0, target.region(), 0, 5000);
    assertThat(target).hasSameBytesAs(source.initial());
    assertFailsWith(Errno.EBADF, () -> adapter.pd().register(middle.memory(), Access.NONE));
  }
}
