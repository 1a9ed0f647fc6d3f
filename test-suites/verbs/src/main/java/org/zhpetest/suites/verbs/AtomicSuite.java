package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AlsoThrough;
import org.zhpetest.rdma.adapter.Api;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.RemoteAddress;
import org.zhpetest.rdma.verbs.Segment;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;
import org.zhpetest.suites.common.AtomicWord;

/** Fetch-and-add, compare-and-swap and atomic write on RC. */
@VerbsTests
@Needs(Feature.RC)
@AlsoThrough(Api.EX)
final class AtomicSuite {
  private static final long GUARD = 64;

  /** For compare-and-swap the operand is compared, and its complement is stored. */
  enum Atomic {
    FETCH_ADD,
    COMPARE_SWAP;

    SendRequest request(RemoteAddress word, long operand, Segment oldValue) {
      return this == FETCH_ADD
          ? SendRequest.fetchAndAdd(word, operand, oldValue)
          : SendRequest.compareAndSwap(word, operand, ~operand, oldValue);
    }

    long result(long before, long operand) {
      if (this == FETCH_ADD) {
        return before + operand;
      }
      return before == operand ? ~operand : before;
    }
  }

  /** A remote word and the place for its old value, each among guard bytes. */
  private record Word(
      Endpoint requester, RegisteredBuffer far, RegisteredBuffer near, long offset) {
    static Word at(long offsetInLine, Rig rig, Adapter adapter) {
      Endpoint requester = adapter.connection().requester();
      RegisteredBuffer far = adapter.buffer(rig.background(AtomicWord.BUFFER_BYTES));
      RegisteredBuffer near = adapter.buffer(rig.background(AtomicWord.BUFFER_BYTES));
      return new Word(requester, far, near, GUARD + offsetInLine);
    }

    SendRequest request(Atomic op, long operand) {
      return op.request(far.remote(offset), operand, near.segment(GUARD, Long.BYTES));
    }

    void check(Atomic op, long before, long operand) {
      far.memory().putLong(offset, before);
      near.memory().putLong(GUARD, ~before);

      WorkCompletion completion = requester.run(request(op, operand));
      // Providers make this length up in ibv_poll_cq, and mlx5's cursor does not.
      if (requester.adapter().api() == Api.CLASSIC) {
        assertThat(completion).hasLength(Long.BYTES);
      }

      assertThat(near).changedOnlyTo(GUARD, Bytes.littleEndian(before, Long.BYTES));
      assertThat(far)
          .changedOnlyTo(offset, Bytes.littleEndian(op.result(before, operand), Long.BYTES));
    }
  }

  @Needs(Feature.ATOMICS)
  @ZhpeTest(
      id = "atomic-boundaries",
      rule =
          "Each atomic is right for every pair of sign and overflow boundaries, and returns the old"
              + " value.",
      sourced = Sources.TRANSPORT)
  void boundaries(@Sweep Atomic op, Rig rig, Adapter adapter) {
    Word word = Word.at(8, rig, adapter);
    for (long before : AtomicWord.boundaries(Width.BITS_64)) {
      for (long operand : AtomicWord.boundaries(Width.BITS_64)) {
        word.check(op, before, operand);
      }
    }
  }

  @Needs(Feature.ATOMICS)
  @ZhpeTest(
      id = "atomic-neighbours",
      rule = "An atomic changes only its own word, wherever that is in a cache line.",
      sourced = Sources.TRANSPORT)
  void neighbours(@Sweep Atomic op, @Sweep({0, 8, 24, 56}) long offset, Rig rig, Adapter adapter) {
    Word word = Word.at(offset, rig, adapter);

    word.check(op, -1, -1);
    word.check(op, 1, -2);
    word.check(op, -2, 1);
  }

  @Needs(Feature.ATOMICS)
  @ZhpeTest(
      id = "atomic-cas-miss",
      rule =
          "A compare-and-swap that differs in any one bit succeeds, returns the old value and"
              + " stores nothing.",
      sourced = Sources.TRANSPORT)
  void miss(Rig rig, Adapter adapter) {
    Word word = Word.at(16, rig, adapter);
    long value = rig.random().nextLong();

    for (int bit = 0; bit < Long.SIZE; bit++) {
      word.check(Atomic.COMPARE_SWAP, value, value ^ (1L << bit));
    }
  }

  @Needs(Feature.ATOMICS)
  @ZhpeTest(
      id = "atomic-contention",
      rule =
          "Additions from several connections at once each see a different old value, and none is"
              + " lost.",
      sourced = "ibv_query_device(3) atomic_cap")
  void contention(Rig rig, Adapter adapter) {
    int each = 32;
    List<Endpoint> requesters =
        Stream.generate(() -> adapter.connection().requester()).limit(4).toList();
    long total = (long) each * requesters.size();
    RegisteredBuffer counter = adapter.buffer(Bytes.littleEndian(0, Long.BYTES));
    RegisteredBuffer seen = adapter.buffer(rig.background(total * Long.BYTES));

    for (long i = 0; i < total; i++) {
      Segment oldValue = seen.segment(i * Long.BYTES, Long.BYTES);
      SendRequest add = SendRequest.fetchAndAdd(counter.remote(0), 1, oldValue);
      requesters.get((int) i % requesters.size()).post(add.id(i / requesters.size()));
    }

    requesters.forEach(requester -> Exchanges.assertInOrder(requester.sent(each), 0, each));
    assertThat(counter.memory().getLong(0)).isEqualTo(total);
    LongStream oldValues =
        LongStream.range(0, total).map(i -> seen.memory().getLong(i * Long.BYTES));
    assertThat(oldValues.sorted().toArray()).isEqualTo(LongStream.range(0, total).toArray());
  }

  @Needs(Feature.ATOMICS)
  @ZhpeTest(
      id = "atomic-misaligned",
      rule =
          "An atomic on a word that is not 8-byte aligned is refused at its post, or completes with"
              + " REM_INV_REQ_ERR.",
      sourced = Sources.TRANSPORT)
  void misaligned(@Sweep Atomic op, Rig rig, Adapter adapter) {
    Word word = Word.at(4, rig, adapter);

    word.requester
        .attemptUnlessRefused(word.request(op, 1))
        .ifPresent(
            completion -> assertThat(completion).hasStatus(CompletionStatus.REM_INV_REQ_ERR));
  }

  @Needs(Feature.ATOMICS)
  @ZhpeTest(
      id = "atomic-misaligned-harmless",
      rule = "A misaligned atomic fails, at its post or in its completion, and changes nothing.",
      sourced = "rdma-core test_atomic.py test_atomic_non_aligned_addr")
  void misalignedChangesNothing(
      @Sweep Atomic op, @Sweep({1, 4}) long offset, Rig rig, Adapter adapter) {
    Word word = Word.at(offset, rig, adapter);
    long matching = word.far.memory().getLong(word.offset);

    word.requester
        .attemptUnlessRefused(word.request(op, matching))
        .ifPresent(completion -> assertThat(completion).hasFailed());
    assertThat(word.far).isUnchanged();
    assertThat(word.near).isUnchanged();
  }

  @Needs({Feature.ATOMIC_WRITE, Feature.EXTENDED_POSTING, Feature.EXTENDED_POLLING})
  @AlsoThrough({})
  @ZhpeTest(
      id = "atomic-write",
      rule =
          "An atomic write stores its 8 bytes, wherever they are in a cache line, and nothing"
              + " else.",
      sourced = "rdma-core verbs.h ibv_wr_atomic_write")
  void write(@Sweep({0, 8, 56}) long offset, Rig rig, Adapter adapter) {
    Word word = Word.at(offset, rig, adapter.through(Api.EX));
    for (long value : AtomicWord.boundaries(Width.BITS_64)) {
      word.requester.run(SendRequest.atomicWrite(word.far.remote(word.offset), value));
      assertThat(word.far).changedOnlyTo(word.offset, Bytes.littleEndian(value, Long.BYTES));
    }
  }
}
