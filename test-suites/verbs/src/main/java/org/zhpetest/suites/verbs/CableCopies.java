package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.OptionalInt;
import org.zhpetest.rdma.adapter.Cable.Pair;
import org.zhpetest.rdma.adapter.CableBuffer;
import org.zhpetest.rdma.adapter.CableEndpoint;
import org.zhpetest.rdma.adapter.CableWork;
import org.zhpetest.rdma.verbs.CompletionOpcode;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.WorkCompletion;
import org.zhpetest.suites.common.GuardedCopy;

/** Copies between two nodes, each checked on the node that owns the memory. */
final class CableCopies {
  private CableCopies() {}

  /** Runs a copy between fresh buffers, and checks the target, its guards and the source. */
  static void check(Pair pair, Move op, GuardedCopy copy) {
    check(pair, op, copy, OptionalInt.empty());
  }

  static void check(Pair pair, Move op, GuardedCopy copy, OptionalInt immediate) {
    CableEndpoint requester = pair.requester();
    CableEndpoint responder = pair.responder();
    CableBuffer source = (op == Move.READ ? responder : requester).side().buffer(copy.payload());
    CableBuffer target = (op == Move.READ ? requester : responder).side().buffer(copy.background());
    long size = copy.size();
    CableWork work =
        switch (op) {
          case WRITE ->
              CableWork.write(target.remote(copy.to()), source.segment(copy.from(), size));
          case READ -> CableWork.read(source.remote(copy.from()), target.segment(copy.to(), size));
          case SEND -> CableWork.send(source.segment(copy.from(), size));
        };
    // All the rest is offered, so that only the message's length keeps the guard bytes.
    long start = op == Move.SEND ? copy.to() : 0;
    Segment room = target.segment(start, target.length() - start);
    boolean received = op == Move.SEND || immediate.isPresent();
    if (received) {
      responder.postReceive(size, room);
    }

    WorkCompletion sent =
        requester.run(immediate.isPresent() ? work.immediate(immediate.getAsInt()) : work);

    if (received) {
      assertReceived(responder.received(), op, size, immediate);
    } else if (op == Move.READ) {
      assertThat(sent).hasLength(size);
    } else {
      // A WRITE may complete before the responder's processor sees its bytes; a later message
      // does not.
      responder.postReceive(-1, room);
      requester.run(CableWork.send());
      assertThat(responder.received()).isReceive(-1, 0);
    }
    copy.assertDone(source, target);
    requester.assertIdle();
    responder.assertIdle();
    source.free();
    target.free();
  }

  private static void assertReceived(
      WorkCompletion receive, Move op, long size, OptionalInt immediate) {
    assertThat(receive)
        .is(op == Move.SEND ? CompletionOpcode.RECV : CompletionOpcode.RECV_RDMA_WITH_IMM)
        .hasId(size)
        .hasLength(size);
    immediate.ifPresentOrElse(
        assertThat(receive)::hasImmediate, assertThat(receive)::hasNoImmediate);
  }
}
