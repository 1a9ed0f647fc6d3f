package org.zhpetest.suites.mad;

import java.util.stream.IntStream;
import org.zhpetest.rdma.address.Gid;
import org.zhpetest.rdma.address.Guid;
import org.zhpetest.rdma.address.Lids;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Subnet;

/** Addresses that no port of the subnet has. */
final class Unused {
  private Unused() {}

  static int lid(Fabric fabric) {
    Subnet subnet = fabric.expected();
    return IntStream.range(1, Lids.FIRST_MULTICAST)
        .filter(lid -> subnet.port(lid).isEmpty())
        .findFirst()
        .orElseThrow();
  }

  /** Locally administered, so no vendor has given it out. */
  static Gid gid(Fabric fabric) {
    return new Gid(fabric.endPort().gid().prefix(), new Guid(0x02ff_ffff_dead_beefL));
  }
}
