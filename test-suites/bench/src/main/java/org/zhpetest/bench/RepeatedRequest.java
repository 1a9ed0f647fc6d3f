package org.zhpetest.bench;

import java.util.function.LongConsumer;
import org.zhpetest.harness.ByteSources;
import org.zhpetest.harness.Bytes;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Connection;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.SendRequest;

/**
 * The work request that one queue pair repeats, and what it has to bring about.
 *
 * @param reset resets whatever the request changes
 * @param verify fails unless things are as so many requests leave them
 */
record RepeatedRequest(
    SendRequest request, long longestBurst, LongConsumer reset, LongConsumer verify) {
  static RepeatedRequest of(Workload workload, Connection connection, long seed) {
    Adapter adapter = connection.requester().adapter();
    long bytes = workload.bytes();
    Bytes payload = new ByteSources.Noise(seed, bytes, false);
    RcOperation verb = RcOperation.named(workload.op());
    RegisteredBuffer from = adapter.buffer(payload);
    RegisteredBuffer to =
        adapter.buffer(new ByteSources.Noise(seed, bytes + Area.Guarded.GUARD_BYTES, true));
    Area.Guarded destination =
        new Area.Guarded(Area.of(to.region().start(), to.memory()), bytes, seed);
    return switch (verb) {
      case WRITE ->
          new RepeatedRequest(
              SendRequest.write(to.remote(0), from.whole()),
              Long.MAX_VALUE,
              count -> destination.reset(),
              count -> {
                connection.awaitPlacement();
                destination.verify(payload);
              });
      case READ ->
          new RepeatedRequest(
              SendRequest.read(from.remote(0), to.segment(0, bytes)),
              Long.MAX_VALUE,
              count -> destination.reset(),
              count -> destination.verify(payload));
      case SEND -> {
        PostedReceives receives = new PostedReceives(connection.responder(), to.segment(0, bytes));
        yield new RepeatedRequest(
            SendRequest.send(from.whole()),
            receives.most(),
            count -> {
              destination.reset();
              receives.post(count);
            },
            count -> {
              receives.verify(count);
              destination.verify(payload);
            });
      }
      case ADD, CAS -> atomic(verb, new RepeatedAtomic(workload, destination), to, from);
    };
  }

  private static RepeatedRequest atomic(
      RcOperation verb, RepeatedAtomic values, RegisteredBuffer word, RegisteredBuffer old) {
    return new RepeatedRequest(
        verb == RcOperation.ADD
            ? SendRequest.fetchAndAdd(word.remote(0), values.operand, old.whole())
            : SendRequest.compareAndSwap(
                word.remote(0), values.initial, values.operand, old.whole()),
        Long.MAX_VALUE,
        count -> {
          values.reset();
          old.initial().copyTo(old.memory(), 0);
        },
        count -> values.verify(count, old.memory().getLong(0)));
  }
}
