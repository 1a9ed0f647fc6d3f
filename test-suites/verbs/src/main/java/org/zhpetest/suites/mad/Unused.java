package org.zhpetest.suites.mad;

import java.util.BitSet;
import org.zhpetest.rdma.address.Gid;
import org.zhpetest.rdma.address.Guid;
import org.zhpetest.rdma.address.Lids;
import org.zhpetest.rdma.mad.subnet.Fabric;

/** Addresses that no port of the subnet has. */
final class Unused {
  private Unused() {}

  /**
   * From the top, since a manager gives the low ones to virtual ports too, which no sweep shows.
   */
  static int lid(Fabric fabric) {
    BitSet taken = new BitSet();
    fabric.expected().addresses().values().forEach(at -> taken.set(at.lid(), at.lastLid() + 1));
    return taken.previousClearBit(Lids.FIRST_MULTICAST - 1);
  }

  /** Locally administered, so no vendor has given it out. */
  static Gid gid(Fabric fabric) {
    return new Gid(fabric.endPort().gid().prefix(), new Guid(0x02ff_ffff_dead_beefL));
  }
}
