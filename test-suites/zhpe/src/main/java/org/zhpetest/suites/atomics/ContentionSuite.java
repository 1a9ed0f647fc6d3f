package org.zhpetest.suites.atomics;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.common.AtomicWord;
import org.zhpetest.suites.internal.Slices;

/** Many queues, on all slices, on one word. */
@Tag("atomics")
@ZhpeSuite(value = "atomics", betweenNodes = true)
final class ContentionSuite {
  static final List<Operation> BITWISE = List.of(Operation.OR, Operation.XOR, Operation.AND);

  private static final int COMMANDS = 512;
  private static final String ATOMICITY =
      "Are atomics from different queues and slices atomic with respect to each other?";

  private record Contest(AtomicWord word, List<CommandQueue> queues) {
    static Contest of(Width width, int queues, Rig rig, Responder responder) {
      List<CommandQueue> all = Slices.spread(rig, queues, 64);
      return new Contest(AtomicWord.of(rig, responder::buffer, all.get(0), width, 8), all);
    }

    /** Deals the commands out without waiting, and returns the old value that each saw. */
    List<Long> race(int count, IntFunction<Command> command) {
      List<Pending> submitted =
          IntStream.range(0, count)
              .mapToObj(i -> queues.get(i % queues.size()).submit(command.apply(i).fetching()))
              .toList();
      return submitted.stream().map(pending -> pending.await().value(word.width())).toList();
    }
  }

  @ZhpeTest(
      id = "contended-add",
      rule = "Concurrent ADDs each see a different count, and none is lost.",
      inferred = ATOMICITY)
  void add(@Sweep Width bits, @Sweep({2, 4, 8}) int queues, Rig rig, Responder responder) {
    Contest contest = Contest.of(bits, queues, rig, responder);
    // The count passes 2^32 half-way.
    long start = (1L << Integer.SIZE) - COMMANDS / 2;
    contest.word.set(start);

    List<Long> seen = contest.race(COMMANDS, i -> contest.word.command(Operation.ADD, 1));

    assertThat(seen)
        .as("returned counts")
        .doesNotHaveDuplicates()
        .allMatch(count -> Long.compareUnsigned(bits.cut(count - start), COMMANDS) < 0);
    contest.word.assertHolds(start + COMMANDS);
  }

  @ZhpeTest(
      id = "contended-swap",
      rule = "Concurrent SWAPs hand each value on exactly once.",
      inferred = ATOMICITY)
  void swap(@Sweep Width bits, @Sweep({2, 8}) int queues, Rig rig, Responder responder) {
    Contest contest = Contest.of(bits, queues, rig, responder);
    contest.word.set(0);

    List<Long> seen =
        new ArrayList<>(contest.race(COMMANDS, i -> contest.word.command(Operation.SWAP, i + 1L)));
    seen.addAll(contest.race(1, i -> contest.word.command(Operation.SWAP, 0)));

    assertThat(seen)
        .as("returned values")
        .doesNotHaveDuplicates()
        .allMatch(value -> value >= 0 && value <= COMMANDS);
    contest.word.assertHolds(0);
  }

  @ZhpeTest(
      id = "contended-cas",
      rule = "Of concurrent CASes from one value, exactly one wins.",
      inferred = ATOMICITY)
  void compareAndSwap(@Sweep Width bits, @Sweep({2, 8}) int queues, Rig rig, Responder responder) {
    Contest contest = Contest.of(bits, queues, rig, responder);
    for (int round = 0; round < 32; round++) {
      contest.word.set(0);

      List<Long> seen = contest.race(queues, i -> contest.word.compareAndSwap(0, i + 1L));

      long winner = seen.indexOf(0L) + 1L;
      assertThat(seen).as("what each CAS saw").containsOnlyOnce(0L).containsOnly(0L, winner);
      contest.word.assertHolds(winner);
    }
  }

  @ZhpeTest(
      id = "contended-bits",
      rule = "Concurrent AND, OR and XOR of different bits lose none.",
      inferred = ATOMICITY)
  void bits(
      @Sweep(from = "BITWISE") Operation op, @Sweep Width bits, Rig rig, Responder responder) {
    Contest contest = Contest.of(bits, 4, rig, responder);
    // From this value, each operation must reach its complement.
    long start = op == Operation.AND ? -1 : 0;
    contest.word.set(start);
    List<Long> seen =
        contest.race(bits.bytes() * Byte.SIZE, i -> contest.word.command(op, start ^ (1L << i)));

    assertThat(seen).as("returned values").doesNotHaveDuplicates();
    contest.word.assertHolds(~start);
  }
}
