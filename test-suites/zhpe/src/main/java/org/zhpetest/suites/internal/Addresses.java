package org.zhpetest.suites.internal;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.Set;
import org.assertj.core.api.AbstractLongAssert;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.harness.Rig;

/** Addresses whose surroundings a test can rely on. */
public final class Addresses {
  /** Linux puts heaps and libraries far from this part of the address space. */
  private static final long QUIET_START = 32L << 40;

  private static final int QUIET_PLACES = 1 << 20;
  private static final long PLACE_BYTES = 16 << 20;

  private Addresses() {}

  /** The start of 16 MiB in which nothing is mapped, and which no allocator will hand out. */
  public static long vacant(Rig rig) {
    return QUIET_START + rig.random().nextInt(QUIET_PLACES) * PLACE_BYTES;
  }

  /** A private, writable page at exactly this address. */
  public static Memory pageAt(Rig rig, long address) {
    return memoryAt(rig, address, PAGE_BYTES);
  }

  public static Memory memoryAt(Rig rig, long address, long length) {
    return rig.memory(
        address, length, Protection.READ_WRITE, Set.of(MapFlag.PRIVATE, MapFlag.FIXED));
  }

  /** An assertion that names its subject, and shows numbers in hex. */
  public static AbstractLongAssert<?> assertThatAddress(String what, long address) {
    return assertThat(address).as(what).inHexadecimal();
  }
}
