package org.zhpetest.suites.mad;

import java.util.List;
import org.zhpetest.harness.Rig;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.MadClient;
import org.zhpetest.rdma.mad.Struct;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Role;

/** The SA tells a port only of those that it may talk to, as on a fabric with several tenants. */
final class Partitions {
  private static final int FULL_MEMBER = 0x8000;
  private static final int DEFAULT = 0x7fff;
  private static final int KEYS_IN_A_BLOCK = 32;

  private Partitions() {}

  /** Every port is at least a limited member of the default partition. */
  static boolean seesAll(Fabric fabric) {
    return fabric.endPort().pkeys().contains(DEFAULT | FULL_MEMBER);
  }

  /** The destination, for a test that asks the SA about it. */
  static Destination knownToSa(Role role, Fabric fabric, Rig rig) {
    Destination to = fabric.destination(role);
    rig.require(
        seesAll(fabric) || sharesOne(fabric, to), "a partition that both ports may talk in");
    return to;
  }

  private static boolean sharesOne(Fabric fabric, Destination to) {
    MadClient client = fabric.client();
    List<Integer> ours = fabric.endPort().pkeys();
    int size = client.subnGet(Attribute.NODE_INFO, to.byLid()).getInt("partitionCap");
    for (int first = 0; first < size; first += KEYS_IN_A_BLOCK) {
      Struct block = client.subnGet(Attribute.PKEY_TABLE, to.byLid(), first / KEYS_IN_A_BLOCK);
      for (int i = 0; i < Math.min(KEYS_IN_A_BLOCK, size - first); i++) {
        int key = block.getInt("PKeyBlock[" + i + "]");
        // Two limited members cannot talk to each other.
        if ((key & ~FULL_MEMBER) != 0
            && (ours.contains(key | FULL_MEMBER) || ours.contains(key ^ FULL_MEMBER))) {
          return true;
        }
      }
    }
    return false;
  }
}
