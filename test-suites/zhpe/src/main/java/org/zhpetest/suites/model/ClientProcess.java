package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.Memory;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.reference.ReferenceMemory;

/** A client's process and its memory, beside what that must hold. It outlives a close. */
final class ClientProcess {
  static final int PAGE = (int) Memory.PAGE_BYTES;
  static final int MEMORY_BYTES = 16 * PAGE;

  final Rig rig;
  final Memory memory;
  final ReferenceMemory expected;
  private final byte[] actual = new byte[MEMORY_BYTES];
  private final UuidOwner client;
  private final @Nullable Child child;

  ClientProcess(UuidOwner client, Rig parent) {
    this.client = client;
    child = client == UuidOwner.A ? null : parent.child();
    rig = child == null ? parent : child.rig();
    rig.requireLockedMemory((long) RequestSteps.MOST_REGIONS * MEMORY_BYTES);
    byte[] initial = Checks.noise(client.name().hashCode(), MEMORY_BYTES);
    memory = rig.memory(MEMORY_BYTES);
    memory.write(0, initial);
    expected = new ReferenceMemory(initial);
  }

  void check() {
    memory.read(0, ByteBuffer.wrap(actual));
    if (!expected.matches(actual)) {
      byte[] due = new ReferenceMemory.Range(expected, 0, MEMORY_BYTES).read();
      Checks.checkBytes(due, actual, "the memory of client " + client);
    }
  }

  void end(Step.Ending by) {
    requireNonNull(child).end(by == Step.Ending.KILL ? Child.End.KILL : Child.End.EXIT);
  }
}
