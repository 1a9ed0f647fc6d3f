package org.zhpetest.suites.bridge;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;

import java.util.List;
import java.util.stream.IntStream;
import org.zhpetest.core.target.BridgeControls.QueueNumber;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.Hardware;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Register;

/** Where things are in a slice's BAR 0 and configuration space, from zhpe_driver.h and PCIe. */
final class SliceLayout {
  static final long REQUESTER_ZMMU = 0;
  static final long RESPONDER_ZMMU = 32 << 20;
  static final long GRIDS_IN_ZMMU = 4 << 20;
  static final int GRIDS = 16;
  static final int GRID_BYTES = 16;
  static final int ZMMU_ENTRY_BYTES = 32;
  static final long APPLICATION_PAGE = 64 << 10;

  static final int MSI = 0x05;
  static final int EXPRESS = 0x10;
  static final int TPH = 0x17;
  static final int DVSEC = 0x23;

  private static final int COMMAND = 0x04;
  private static final int BUS_MASTER = 1 << 2;
  private static final int MSI_ENABLE = 1 << 16;
  private static final int BAR_0 = 0x10;
  private static final int FIRST_CAPABILITY = 0x34;
  private static final int FIRST_EXTENDED = 0x100;

  private SliceLayout() {}

  /** The kernel's page of a queue. */
  static long of(QueueNumber queue) {
    return (queue.receives() ? 96L << 20 : 64L << 20) + queue.number() * 2L * APPLICATION_PAGE;
  }

  static long read(PciControls pci, QueueNumber queue, Register field) {
    return field.in(pci.load(queue.slice(), of(queue) + field.offset()));
  }

  /** The one that has no master stop, while no process has any. */
  static QueueNumber driversCommandQueue(PciControls pci, List<Integer> slices) {
    return slices.stream()
        .flatMap(
            slice ->
                IntStream.range(0, Hardware.QUEUES_PER_SLICE)
                    .mapToObj(number -> new QueueNumber(false, slice, number)))
        .filter(queue -> read(pci, queue, Register.XDM_MASTER_STOP) == 0)
        .findFirst()
        .orElseThrow(() -> new AssertionError("The driver has no command queue of its own"));
  }

  /** The offsets of the registers that hold a queue's rings' addresses. */
  static List<Long> ringBases(QueueKind kind) {
    return kind == QueueKind.XDM ? List.of(0L, 8L) : List.of(0L);
  }

  static int masterStop(boolean receives) {
    return (receives ? Register.RDM_MASTER_STOP : Register.XDM_MASTER_STOP).offset();
  }

  static long barAddress(PciControls pci, int slice) {
    return Integer.toUnsignedLong(pci.config(slice, BAR_0)) & -PAGE_BYTES;
  }

  static boolean isBusMaster(PciControls pci, int slice) {
    return (pci.config(slice, COMMAND) & BUS_MASTER) != 0;
  }

  static boolean hasMsiOn(PciControls pci, int slice) {
    return (pci.config(slice, capability(pci, slice, MSI)) & MSI_ENABLE) != 0;
  }

  static int capability(PciControls pci, int slice, int id) {
    int at = pci.config(slice, FIRST_CAPABILITY) & 0xff;
    while (at != 0 && (pci.config(slice, at) & 0xff) != id) {
      at = pci.config(slice, at) >> 8 & 0xff;
    }
    return found(at, id);
  }

  static int extendedCapability(PciControls pci, int slice, int id) {
    int at = FIRST_EXTENDED;
    while (at != 0 && (pci.config(slice, at) & 0xffff) != id) {
      at = pci.config(slice, at) >>> 20;
    }
    return found(at, id);
  }

  private static int found(int at, int id) {
    if (at == 0) {
      throw new IllegalStateException("the modelled slice lacks capability " + id);
    }
    return at;
  }

  /** The driver reaches neither the CSRs nor the snapshots of HPE's own simulator. */
  static void requireSilicon(Rig rig) {
    rig.require(!rig.parameters().text("platform").equals("carbon"), "a pfslice or a wildcat");
  }
}
