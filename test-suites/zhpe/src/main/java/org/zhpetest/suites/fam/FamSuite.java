package org.zhpetest.suites.fam;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Fam;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.common.AtomicWord;
import org.zhpetest.suites.common.Transfer;
import org.zhpetest.suites.internal.Immediate;
import org.zhpetest.suites.internal.TransferOp;

/** DMA and atomics on memory that has no driver behind it. */
@Tag("fam")
@ZhpeSuite("fam")
final class FamSuite {
  private static final long MIB = 1 << 20;
  private static final long START = Memory.PAGE_BYTES;

  static final List<Operation> OPERATIONS = AtomicWord.OPERATIONS;

  @ZhpeTest(
      id = "import",
      rule =
          "FAM is imported by plain offset from 0, and keeps its data from one import to the next.",
      sourced = "driver.py main")
  void importFromZero(Rig rig, Sender sender, Fam fam, CommandQueue queue) {
    Bytes first = rig.payload(25);
    Bytes last = rig.payload(25);
    try (RemoteRegion remote =
        sender.device().importRegion(fam.uuid(), 0, 2 * MIB, Access.REMOTE | Access.INDIVIDUAL)) {
      // An earlier run with this seed may have left the very same bytes.
      for (Bytes[] ends : new Bytes[][] {{rig.background(25), rig.background(25)}, {first, last}}) {
        queue.run(new Command().putImmediate(remote.at(0), ends[0].toArray()));
        queue.run(new Command().putImmediate(remote.at(2 * MIB - 25), ends[1].toArray()));
        assertThat(queue.run(new Command().getImmediate(remote.at(0), 25))).returned(ends[0]);
      }
    }

    RemoteRegion secondHalf = sender.device().importRegion(fam.uuid(), MIB, MIB, Access.GET_REMOTE);

    assertThat(queue.run(new Command().getImmediate(secondHalf.at(MIB - 25), 25))).returned(last);
  }

  @ZhpeTest(
      id = "transfer",
      rule = "PUT and GET move exactly the bytes asked for to and from FAM.",
      inferred = "Does a FAM module take any length and alignment, as a bridge does?")
  void transfer(
      @Sweep TransferOp op,
      @Sweep({1, 63, 64, 65, 3000, 4097, 65537, MIB}) long bytes,
      @Sweep({0, 13}) long offset,
      @Sweep Route via,
      Rig rig,
      Fam fam,
      CommandQueue queue) {
    new Transfer(op, bytes, offset, 3 * offset, via)
        .check(rig, queue, initial -> fam.buffer(START, initial));
  }

  @ZhpeTest(id = "immediate", rule = "PUT_IMM and GET_IMM reach FAM.", sourced = "driver.py main")
  void immediate(
      @Sweep TransferOp op,
      @Sweep({1, 8, 25, 32}) int bytes,
      @Sweep Route via,
      Rig rig,
      Fam fam,
      CommandQueue queue) {
    new Immediate(op, bytes, 61, via).check(rig, queue, initial -> fam.buffer(START, initial));
  }

  @ZhpeTest(
      id = "atomic",
      rule = "Each atomic works on FAM as it does on a node's memory.",
      inferred = "Does the FAM module implement all ten atomics, in both widths?")
  void atomic(
      @Sweep(from = "OPERATIONS") Operation op,
      @Sweep Width bits,
      @Sweep boolean fetch,
      Rig rig,
      Fam fam,
      CommandQueue queue) {
    AtomicWord word = AtomicWord.of(rig, initial -> fam.buffer(START, initial), queue, bits, 8);
    List<Long> values = AtomicWord.boundaries(bits);
    for (int i = 0; i < values.size(); i++) {
      word.check(op, values.get(i), values.get(i), fetch, Route.RING);
      word.check(op, values.get(i), values.get(values.size() - 1 - i), fetch, Route.BUFFER);
    }
  }

  @ZhpeTest(
      id = "addresses",
      rule =
          "Every address bit reaches FAM: ranges a power of two apart, up to its end, are"
              + " distinct.",
      sourced = "zhpe_zmmu.c zmmu_req_pte_write")
  void addresses(Rig rig, Sender sender, Fam fam, CommandQueue queue) {
    int length = 32;
    // The others differ from this one in a single bit, so a stuck bit makes two of them one.
    long base = 3L * length;
    Set<Long> addresses = new LinkedHashSet<>();
    for (long bit = length; (base ^ bit) + length <= fam.bytes(); bit *= 2) {
      addresses.add(base ^ bit);
    }
    addresses.add(base);
    addresses.add((fam.bytes() - length) & -length);
    List<FarBuffer> ranges =
        addresses.stream().map(address -> fam.buffer(address, rig.background(length))).toList();
    List<Bytes> payloads = Stream.generate(() -> rig.payload(length)).limit(ranges.size()).toList();

    for (int i = 0; i < ranges.size(); i++) {
      // One import at a time: pfslice has only 16 small requester entries.
      try (RemoteRegion remote = sender.importRegion(ranges.get(i))) {
        queue.run(new Command().putImmediate(remote.at(0), payloads.get(i).toArray()));
      }
    }

    for (int i = 0; i < ranges.size(); i++) {
      assertThat(ranges.get(i)).hasSameBytesAs(payloads.get(i));
    }
  }
}
