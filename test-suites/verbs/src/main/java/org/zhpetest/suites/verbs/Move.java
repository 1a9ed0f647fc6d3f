package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.MemoryRegion;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;
import org.zhpetest.suites.common.GuardedCopy;

/** The three ways to move bytes over a connection. */
enum Move {
  WRITE,
  READ,
  SEND;

  /** A SEND names no remote memory, and ignores {@code remote}. */
  SendRequest request(RemoteAddress remote, Segment... local) {
    return switch (this) {
      case WRITE -> SendRequest.write(remote, local);
      case READ -> SendRequest.read(remote, local);
      case SEND -> SendRequest.send(local);
    };
  }

  /** Moves {@code size} bytes, and checks each completion. The caller checks the memory. */
  void run(
      Connection connection,
      MemoryRegion source,
      long from,
      MemoryRegion target,
      long to,
      long size) {
    Endpoint requester = connection.requester();
    Endpoint responder = connection.responder();
    switch (this) {
      case WRITE -> {
        requester.run(SendRequest.write(target.remote(to), source.segment(from, size)));
        connection.awaitPlacement();
      }
      case READ ->
          assertThat(requester.run(SendRequest.read(source.remote(from), target.segment(to, size))))
              .hasLength(size);
      case SEND -> {
        // All the rest is offered, so that only the message's length keeps the guard bytes.
        responder.postReceive(size, target.segment(to, target.length() - to));
        requester.run(SendRequest.send(source.segment(from, size)));
        WorkCompletion receive = responder.received();
        assertThat(receive).isReceive(size, size).isFor(responder.qp()).hasNoImmediate();
      }
    }
    requester.assertIdle();
    responder.assertIdle();
  }

  /** As {@link #run}, for a WRITE or a SEND whose data is in the request. */
  void runInline(Connection connection, List<byte[]> pieces, RegisteredBuffer target, long to) {
    if (this == SEND) {
      connection.responder().postReceive(1, target.segment(to, target.length() - to));
    }
    connection.requester().run(request(target.remote(to)).inline(pieces));
    if (this == SEND) {
      long bytes = pieces.stream().mapToLong(piece -> piece.length).sum();
      assertThat(connection.responder().received()).isReceive(1, bytes);
    } else {
      connection.awaitPlacement();
    }
  }

  /** Runs a copy between fresh buffers, and checks the target, its guards and the source. */
  void check(Connection connection, GuardedCopy copy) {
    Adapter near = connection.requester().adapter();
    Adapter far = connection.responder().adapter();
    RegisteredBuffer source = (this == READ ? far : near).buffer(copy.payload());
    RegisteredBuffer target = (this == READ ? near : far).buffer(copy.background());

    run(connection, source.region(), copy.from(), target.region(), copy.to(), copy.size());

    copy.assertDone(source, target);
    source.region().close();
    target.region().close();
  }
}
