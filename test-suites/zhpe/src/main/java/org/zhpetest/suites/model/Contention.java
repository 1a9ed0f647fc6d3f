package org.zhpetest.suites.model;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.zhpetest.suites.common.AtomicUpdate;
import org.zhpetest.suites.internal.reference.ReferenceMemory;

/** Atomics that race for one word. Their old values must be those of some order. */
final class Contention {
  private record Return(AtomicUpdate update, long old) {}

  private final ReferenceMemory.Range word;
  private final AtomicUpdate first;
  private final List<Return> returns = new ArrayList<>();

  /** What the word holds before each atomic and after the last, in the order of submission. */
  private final List<Long> values = new ArrayList<>();

  private boolean allAlike = true;

  Contention(ReferenceMemory.Range word, AtomicUpdate first) {
    this.word = word;
    this.first = first;
    values.add(valueOf(word));
  }

  static long valueOf(ReferenceMemory.Range word) {
    return ByteBuffer.wrap(Arrays.copyOf(word.read(), Long.BYTES)).order(LITTLE_ENDIAN).getLong();
  }

  boolean accepts(ReferenceMemory.Range other, AtomicUpdate update) {
    return word.equals(other) && first.commutesWith(update);
  }

  /** Applies one more to the reference's memory. */
  void add(AtomicUpdate update) {
    allAlike &= update.equals(first);
    long value = update.applyTo(valueOf(word));
    values.add(value);
    word.write(ByteBuffer.allocate(Long.BYTES).order(LITTLE_ENDIAN).putLong(value).array());
  }

  void returned(AtomicUpdate update, long old) {
    returns.add(new Return(update, old));
  }

  void check() {
    int count = values.size() - 1;
    List<Long> onOffer = new ArrayList<>();
    if (allAlike) {
      onOffer.addAll(values.subList(0, count));
    } else if (returns.size() == count) {
      // Each finds what was there at first, or what another left; one value stays to the end.
      onOffer.add(values.get(0));
      returns.forEach(each -> onOffer.add(each.update.applyTo(each.old)));
      onOffer.remove(values.get(count));
    } else {
      return;
    }
    for (Return each : returns) {
      if (!onOffer.remove(Long.valueOf(each.old))) {
        String atomic =
            "%s-bit %s of %#x".formatted(first.width(), first.operation(), each.update.operand());
        throw new AssertionError(
            "A %s returned %#x, which fits no order of the %s on a word that held %#x"
                .formatted(atomic, each.old, count, values.get(0)));
      }
    }
  }
}
