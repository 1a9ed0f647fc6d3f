package org.zhpetest.suites.protocol;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.RealProcess;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;

/** A process cannot make more of a mapping than mmap gave it. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class RemappingSuite {
  static final List<MappedThing> READ_ONLY =
      List.of(MappedThing.TRIGGERED, MappedThing.READ_ONLY_WINDOW);

  static final List<MappedThing> WINDOWS =
      List.of(MappedThing.WINDOW, MappedThing.READ_ONLY_WINDOW);

  /** Those that the lifecycle suite does not fork with. */
  static final List<MappedThing> FORKED =
      List.of(MappedThing.TRIGGERED, MappedThing.WINDOW, MappedThing.READ_ONLY_WINDOW);

  private static final String MMAP = "zhpe_core.c zhpe_mmap";
  private static final Set<Protection> EXECUTABLE = Set.of(Protection.READ, Protection.EXEC);

  @ZhpeTest(
      id = "mprotect-executable",
      rule = "mprotect cannot make any mapping executable.",
      sourced = MMAP)
  void executable(@Sweep MappedThing what, Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    Memory mapping = what.map(rig, client);

    assertFailsWith(Errno.EACCES, () -> process.protect(mapping, EXECUTABLE));
  }

  @ZhpeTest(
      id = "mprotect-read-only",
      rule =
          "mprotect cannot make the triggered counters or a read-only import writable, whatever"
              + " mmap was asked for.",
      sourced = MMAP)
  void readOnly(
      @Sweep(from = "READ_ONLY") MappedThing what,
      @Sweep boolean writable,
      Rig rig,
      Client client) {
    RealProcess process = new RealProcess(rig);
    Memory mapping = what.map(rig, client, writable ? Protection.READ_WRITE : Protection.READ_ONLY);

    assertFailsWith(Errno.EACCES, () -> process.protect(mapping, Protection.READ_WRITE));
  }

  @ZhpeTest(
      id = "mmap-read-only",
      rule = "Any mapping may be asked for as read-only, and then a store to it faults.",
      sourced = MMAP)
  void askedReadOnly(@Sweep MappedThing what, Rig rig, Client client) {
    Memory mapping = what.map(rig, client, Protection.READ_ONLY);

    check(!rig.loadFaults(mapping), "A load from a readable mapping faulted");
    check(rig.storeFaults(mapping), "A store to a mapping without PROT_WRITE succeeded");
  }

  @ZhpeTest(
      id = "mmap-window-executable",
      rule = "An import cannot be mapped as executable.",
      sourced = MMAP,
      needs = {Need.LOOPBACK, Need.LOAD_STORE})
  void executableWindow(@Sweep(from = "WINDOWS") MappedThing what, Rig rig, Client client) {
    // Where /dev is mounted noexec, the kernel gives EPERM without asking the driver.
    assertThatExceptionOfType(ErrnoException.class)
        .as("an executable mapping")
        .isThrownBy(() -> what.map(rig, client, EXECUTABLE))
        .extracting(ErrnoException::errno)
        .isIn(Errno.EINVAL, Errno.EPERM);
  }

  @ZhpeTest(
      id = "mremap-longer",
      rule = "mremap cannot make a mapping reach what lies behind its allocation.",
      sourced = MMAP)
  void longer(@Sweep MappedThing what, Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    Memory mapping = what.map(rig, client);
    long length = mapping.length();
    long address = Addresses.vacant(rig);

    try {
      process.move(mapping, address, length + PAGE_BYTES);
    } catch (ErrnoException refused) {
      assertThat(refused.errno()).as("the error of mremap").isIn(Errno.EFAULT, Errno.EINVAL);
      return;
    }

    check(process.tryLoad(address + length).isEmpty(), "The page that mremap added can be read");
  }

  @ZhpeTest(
      id = "munmap-part",
      rule =
          "A part of a ring may be unmapped. The rest stays the ring's, and keeps the device open.",
      sourced = "zhpe_core.c zhpe_dma_mmap")
  void part(@Sweep({0, 1, 3}) long page, Rig rig, Client client) {
    RealProcess process = new RealProcess(rig);
    Memory ring = MappedThing.RECEIVE_RING.map(rig, client);
    Bytes payload = rig.payload(ring.length());
    payload.copyTo(ring, 0);

    process.unmap(ring.address() + page * PAGE_BYTES, PAGE_BYTES);
    client.close();

    assertFailsWith(Errno.EBUSY, () -> rig.host().open());
    for (long at = 0; at < ring.length(); at += PAGE_BYTES) {
      if (at != page * PAGE_BYTES) {
        assertThat(Bytes.of(ring.read(at, (int) PAGE_BYTES)))
            .hasSameBytesAs(payload.range(at, PAGE_BYTES));
      }
    }
    ring.close();
    assertThat(new Client(rig).call(new Request.Feature(0))).succeeded();
  }

  @ZhpeTest(
      id = "fork-drops-windows",
      rule = "A forked copy has neither its parent's windows nor its triggered counters.",
      sourced = MMAP)
  void fork(@Sweep(from = "FORKED") MappedThing what, Child child) {
    Memory mapping = what.map(child.rig(), new Client(child.rig()));

    child.inForkedCopy(
        copy -> check(copy.loadFaults(mapping), "A forked copy can read its parent's mapping"));

    check(!child.rig().loadFaults(mapping), "The parent has lost its mapping in a fork");
  }
}
