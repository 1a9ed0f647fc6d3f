package org.zhpetest.suites.injection;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.suites.injection.Works.errnoOf;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;

/** Reads and writes whose buffers the kernel cannot copy. They need no debug kernel. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class BadPointerSuite {
  private static final int HEADER_BYTES = 8;

  private static final long KERNEL_ADDRESS = 0xffff_8880_0000_0000L;

  /** Where a buffer is. */
  enum Place {
    UNMAPPED,
    IN_THE_KERNEL,
    /** Only a message's header fits before the end of the mapping. */
    CUT_SHORT;

    /** If any of the buffer is there, it starts as {@code contents} do. */
    long in(Rig process, byte[] contents) {
      if (this == IN_THE_KERNEL) {
        return KERNEL_ADDRESS;
      }
      Set<MapFlag> flags = Set.of(MapFlag.PRIVATE);
      long address;
      try (Memory room = process.memory(0, 3 * PAGE_BYTES, Set.of(), flags)) {
        address = room.address();
      }
      if (this == UNMAPPED) {
        return address;
      }
      Memory page =
          process.memory(
              address, PAGE_BYTES, Protection.READ_WRITE, Set.of(MapFlag.PRIVATE, MapFlag.FIXED));
      long offset = PAGE_BYTES - HEADER_BYTES;
      page.write(offset, Arrays.copyOf(contents, HEADER_BYTES));
      return address + offset;
    }
  }

  @ZhpeTest(
      id = "write-bad-pointer",
      rule = "A write whose request cannot be copied whole fails, and no request is carried out.",
      sourced = "zhpe_core.c zhpe_write",
      needs = EXPENDABLE_KERNEL)
  void write(@Sweep Place buffer, Rig rig) {
    Child child = rig.child();
    Client client = new Client(child.rig());
    byte[] request = RawDriver.encode(new Request.Feature(0), 0);
    child.useAddress(DeviceCall.WRITE, buffer.in(child.rig(), request));

    Errno errno = errnoOf(() -> client.file().write(request));

    // HPE's driver takes what it could not copy for a request of an unknown version.
    check(
        errno.equals(Errno.EFAULT) || errno.equals(Errno.EINVAL),
        "Expected EFAULT but got %s",
        errno);
    check(!Waiter.isReady(client.file()), "A write that failed has left a response");
    client.ok(new Request.Feature(0));
  }

  @ZhpeTest(
      id = "read-bad-pointer",
      rule = "A read whose response cannot be copied whole gives EFAULT, and later requests work.",
      sourced = "zhpe_core.c zhpe_read",
      needs = EXPENDABLE_KERNEL)
  void read(@Sweep Place buffer, Rig rig) {
    Child child = rig.child();
    Waiter waiter = new Waiter(child.rig());
    waiter.queueResponse();
    child.useAddress(DeviceCall.READ, buffer.in(child.rig(), new byte[0]));

    Errno errno = errnoOf(() -> waiter.client().file().read(new byte[256]));

    waiter.takeResponseIfKept();
    waiter.client().ok(new Request.Feature(0));
    check(errno.equals(Errno.EFAULT), "Expected EFAULT but got %s", errno);
  }
}
