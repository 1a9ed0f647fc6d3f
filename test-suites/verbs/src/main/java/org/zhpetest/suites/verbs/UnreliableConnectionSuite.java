package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.Access;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.suites.common.GuardedCopy;
import org.zhpetest.suites.common.Sweeps;

/** WRITE and SEND on UC, which acknowledges nothing. */
@VerbsTests
@Needs(Feature.UC)
@AlsoThrough(Api.EX)
final class UnreliableConnectionSuite {
  static final List<Move> OUTBOUND = RcDeliverySuite.OUTBOUND;

  /** Nothing holds the sender back, so a device may drop part of a longer message. */
  static final List<Long> SIZES = Sweeps.SIZES.stream().filter(size -> size <= 65537).toList();

  @ZhpeTest(
      id = "uc-size",
      rule = "WRITE and SEND on UC move exactly the bytes asked for, between unaligned addresses.",
      sourced = Sources.POST_SEND)
  void sizes(
      @Sweep(from = "OUTBOUND") Move op,
      @Sweep(from = "SIZES") long bytes,
      Rig rig,
      Adapter adapter) {
    op.check(adapter.connection(QpType.UC), GuardedCopy.of(rig, bytes, 3, 31));
  }

  @ZhpeTest(
      id = "uc-immediate",
      rule = "Immediate data on UC arrives unchanged in a receive completion, after the bytes.",
      sourced = Sources.POST_SEND)
  void immediate(@Sweep(from = "OUTBOUND") Move op, @Sweep({0, 4097}) long bytes, Adapter adapter) {
    RcDeliverySuite.checkImmediates(adapter.connection(QpType.UC), op, bytes);
  }

  @ZhpeTest(
      id = "uc-no-receive",
      rule =
          "A SEND on UC that finds no receive succeeds and is dropped, and the next one arrives.",
      sourced = Sources.TRANSPORT)
  void noReceive(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection(QpType.UC);
    RegisteredBuffer source = adapter.buffer(rig.payload(3000));
    RegisteredBuffer witness = adapter.buffer(rig.background(1));
    connection.requester().run(SendRequest.send(source.whole()));
    // Once a later WRITE has landed, the SEND is no longer on its way.
    connection.requester().run(SendRequest.write(witness.remote(0), source.segment(0, 1)));
    Deadline deadline = Deadline.after(rig.timeout());
    while (witness.memory().getByte(0) != source.memory().getByte(0)) {
      if (deadline.remainingNanos() == 0) {
        throw rig.timedOut(
            "The WRITE after a dropped SEND did not land", "on " + connection.responder().qp());
      }
      LockSupport.parkNanos(1_000_000);
    }
    Exchanges.assertWorks(rig, connection);
  }

  @ZhpeTest(
      id = "uc-remote-access",
      rule = "A WRITE on UC to a region without that right changes nothing.",
      sourced = Sources.TRANSPORT)
  void forbidden(Rig rig, Adapter adapter) {
    Connection connection = adapter.connection(QpType.UC);
    RegisteredBuffer source = adapter.buffer(rig.payload(3000));
    RegisteredBuffer target = adapter.buffer(rig.background(3000), Set.of(Access.LOCAL_WRITE));
    connection.responder().postReceive(1, adapter.spare());
    connection.requester().attempt(SendRequest.write(target.remote(0), source.whole()));
    connection.requester().post(SendRequest.send());
    // The receive ends after the WRITE has been dealt with: it takes the SEND, or is flushed.
    assertThat(connection.responder().received()).hasId(1);
    assertThat(target).isUnchanged();
  }

  @AlsoThrough({})
  @ZhpeTest(
      id = "uc-read",
      rule = "A READ on UC fails, at its post or in its completion, and changes nothing.",
      sourced = Sources.POST_SEND)
  void read(Rig rig, Adapter adapter) {
    RegisteredBuffer source = adapter.buffer(rig.payload(100));
    RegisteredBuffer target = adapter.buffer(rig.background(100));
    adapter
        .connection(QpType.UC)
        .requester()
        .attemptUnlessRefused(SendRequest.read(source.remote(0), target.whole()))
        .ifPresent(completion -> assertThat(completion).hasFailed());
    assertThat(target).isUnchanged();
  }
}
