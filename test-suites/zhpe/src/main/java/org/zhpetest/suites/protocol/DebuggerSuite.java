package org.zhpetest.suites.protocol;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;
import static org.zhpetest.suites.internal.Checks.check;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.RealProcess;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.QueueKind;

/** What a debugger or a core dump sees of the mappings, through /proc/PID/mem or ptrace. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class DebuggerSuite {
  static final List<MappedThing> RINGS =
      List.of(MappedThing.COMMAND_RING, MappedThing.COMPLETION_RING, MappedThing.RECEIVE_RING);

  private static final String ACCESS = "zhpe_core.c zhpe_vm_access";

  /** In a register page, a tail, which means nothing while the queue is stopped. */
  private static final int HARMLESS_WORD = 0x80;

  @ZhpeTest(
      id = "debugger-reads-ring",
      rule = "A debugger can read any bytes of a ring.",
      sourced = ACCESS)
  void readsRing(@Sweep(from = "RINGS") MappedThing what, Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    Memory ring = what.map(rig, client);
    Bytes payload = fill(rig, ring);

    for (long at : List.of(0L, 0x243L, PAGE_BYTES - 1, ring.length() - 101)) {
      assertThat(Bytes.of(process.peek(ring.address() + at, 101)))
          .hasSameBytesAs(payload.range(at, 101));
    }
  }

  @ZhpeTest(
      id = "debugger-stops-at-end",
      rule = "A debugger's read ends where the mapping ends.",
      sourced = ACCESS)
  void stopsAtEnd(Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    Memory ring = MappedThing.RECEIVE_RING.map(rig, client);
    Bytes payload = fill(rig, ring);
    long address = Addresses.vacant(rig);
    long length = ring.length();
    // To where no other mapping follows.
    process.move(ring, address, length);

    for (int beyond : List.of(1, 1000)) {
      byte[] read = process.peek(address + length - 100, 100 + beyond);

      assertThat(read.length).as("bytes read of a ring's last 100").isEqualTo(100);
      assertThat(Bytes.of(read)).hasSameBytesAs(payload.range(length - 100, 100));
    }
  }

  @ZhpeTest(
      id = "debugger-reads-rest-of-ring",
      rule = "A debugger reads the right bytes of a ring whose first page was unmapped.",
      sourced = ACCESS)
  void readsRestOfRing(Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    Memory ring = MappedThing.RECEIVE_RING.map(rig, client);
    byte[] expected = fill(rig, ring).range(PAGE_BYTES, 64).toArray();

    process.unmap(ring.address(), PAGE_BYTES);

    byte[] read = process.peek(ring.address() + PAGE_BYTES, expected.length);
    check(Arrays.equals(read, expected), "A debugger read other bytes than the ring has there");
  }

  @ZhpeTest(
      id = "debugger-reads-register",
      rule =
          "A debugger can read a queue's register on any slice, but only as an aligned 64-bit"
              + " word.",
      sourced = ACCESS)
  void readsRegister(@Sweep QueueKind kind, Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    int entries = 64;
    for (int slice : rig.slices()) {
      // Each has another size, so that no queue's registers can pass for another's.
      entries *= 2;
      Memory registers =
          kind.describe(client.ok(kind.request(entries, QueueKind.demand(slice))))
              .mapRegisters(client);
      long start = registers.address();

      for (long at : List.of(0x08L, 0x10L, 0x18L, 0x40L, 0x80L)) {
        assertThat(Bytes.of(process.peek(start + at, Long.BYTES)))
            .hasSameBytesAs(Bytes.littleEndian(registers.getLongVolatile(at), Long.BYTES));
      }
      assertFailsWith(Errno.EIO, () -> process.peek(start + Integer.BYTES, Long.BYTES));
      assertFailsWith(Errno.EIO, () -> process.peek(start, Integer.BYTES));
    }
  }

  @ZhpeTest(
      id = "debugger-reads-registers",
      rule = "A debugger can read several registers at once.",
      sourced = ACCESS)
  void readsRegisters(Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    Memory registers = MappedThing.XDM_REGISTERS.map(rig, client);
    int bytes = 4 * Long.BYTES;

    ByteBuffer read =
        ByteBuffer.wrap(process.peek(registers.address(), bytes)).order(LITTLE_ENDIAN);

    assertThat(read.remaining()).as("bytes read").isEqualTo(bytes);
    for (int at = 0; at < bytes; at += Long.BYTES) {
      check(
          read.getLong(at) == registers.getLongVolatile(at),
          "A debugger read something else than a queue's register at %#x",
          at);
    }
  }

  @ZhpeTest(
      id = "debugger-reads-window",
      rule = "A debugger's read of a window gives EIO, or what the window holds.",
      sourced = ACCESS)
  void readsWindow(Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    Memory window = MappedThing.WINDOW.map(rig, client);
    Bytes payload = rig.payload(Long.BYTES);
    payload.copyTo(window, 0);
    window.commit(0, Long.BYTES);

    try {
      assertThat(Bytes.of(process.peek(window.address(), Long.BYTES))).hasSameBytesAs(payload);
    } catch (ErrnoException refused) {
      assertThat(refused.errno()).as("the error of the read").isEqualTo(Errno.EIO);
    }
  }

  @ZhpeTest(
      id = "debugger-writes",
      rule =
          "A debugger's write gives EIO and changes nothing, or does what the process's own store"
              + " may do.",
      sourced = ACCESS)
  void writes(@Sweep MappedThing what, Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    boolean readOnly = RemappingSuite.READ_ONLY.contains(what);
    Memory mapping = what.map(rig, client, readOnly ? Protection.READ_ONLY : Protection.READ_WRITE);
    // The triggered counters move by themselves, but the rest of their page does not.
    long at = what == MappedThing.TRIGGERED ? PAGE_BYTES - Long.BYTES : HARMLESS_WORD;
    long before = mapping.getLongVolatile(at);
    long expected = before ^ 1;

    try {
      process.poke(mapping.address() + at, Bytes.littleEndian(expected, Long.BYTES).toArray());
      check(!readOnly, "A debugger wrote to what the process may only read");
    } catch (ErrnoException refused) {
      assertThat(refused.errno()).as("the error of the write").isEqualTo(Errno.EIO);
      expected = before;
    }

    assertThatAddress("the word after the write", mapping.getLongVolatile(at)).isEqualTo(expected);
  }

  @ZhpeTest(
      id = "debugger-after-free",
      rule =
          "A debugger's read of a mapping that has outlived its queue gives EIO, or what the ring"
              + " held.",
      sourced = ACCESS,
      needs = Need.EXPENDABLE_KERNEL)
  void afterFree(Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    QueueKind.Allocated queue = QueueKind.RDM.allocate(client, 0);
    Memory ring = queue.rings().get(0).map(client);
    byte[] held = fill(rig, ring).range(0, 64).toArray();

    // A driver may also refuse to free a queue that is mapped.
    client.call(queue.free());

    try {
      byte[] read = process.peek(ring.address(), held.length);
      check(Arrays.equals(read, held), "A debugger read the kernel's memory through a freed ring");
    } catch (ErrnoException refused) {
      assertThat(refused.errno()).as("the error of the read").isEqualTo(Errno.EIO);
    }
  }

  private static Bytes fill(Rig rig, Memory ring) {
    Bytes payload = rig.payload(ring.length());
    payload.copyTo(ring, 0);
    return payload;
  }
}
