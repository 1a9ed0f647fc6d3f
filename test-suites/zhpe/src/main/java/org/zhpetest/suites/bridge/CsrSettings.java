package org.zhpetest.suites.bridge;

import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.ModuleParameters;
import org.zhpetest.core.target.PciControls;
import org.zhpetest.harness.Rig;

/** The CSRs and write pushers of some slices, and what the CSRs held before the driver's load. */
record CsrSettings(
    PciControls pci, boolean pfslice, List<Integer> slices, Map<Integer, Long> before) {
  private static final int PUSHER_ADDRESS = 0x1c;
  private static final int PUSHER_SETTINGS = 0x24;
  private static final int PUSHER_CONTROL = 0x28;

  /** A CSR that the driver writes, with its addresses. */
  enum Csr {
    SKW_SHIM_INB_CFG(0x73a908, 0x7ba908),
    XDM_REQUEST_CFG(0x705200, 0x730200),
    XDM_SIZE_CFG0(0x705210, 0x730210),
    XDM_PRIORITY_CFG0(0x705228, 0x730228),
    XDM_PRIORITY_CFG1(0x705230, 0x730230),
    XDM_ERR_HWA_ALL_STATUS(0x705820, 0x730820),
    XDM_ERR_HWA_PRI_STATUS(0x705818, 0x730818),
    XDM_ERR_HWE_ALL_STATUS(0x705808, 0x730808),
    XDM_ERR_HWE_PRI_STATUS(0x705800, 0x730800),
    XDM_ERR_ALL_STATUS(0x705088, 0x730088),
    XDM_ERR_PRI_STATUS(0x705080, 0x730080);

    private static final long USUAL_SIZES = 0x1f07f0ff1f3ff3ffL;
    private static final long USUAL_PRIORITIES = 0x001f1fff003f3f80L;

    private final int onPfslice;
    private final int onWildcat;

    Csr(int onPfslice, int onWildcat) {
      this.onPfslice = onPfslice;
      this.onWildcat = onWildcat;
    }

    /** A wildcat has two slices on each of chips 1 and 2. */
    int address(boolean pfslice, int slice) {
      return pfslice ? onPfslice : onWildcat + (slice / 2 + 1) * 0x800000 + slice % 2 * 0x1000;
    }

    /** The model's error logs hold what was written to reset them. */
    long after(long before, ModuleParameters parameters) {
      boolean tuned = parameters.isSet("xdm_priority_cfg_enable");
      return switch (this) {
        case SKW_SHIM_INB_CFG, XDM_REQUEST_CFG -> masked(before, parameters, "_bits");
        case XDM_SIZE_CFG0 -> tuned ? masked(before, parameters, "") : USUAL_SIZES;
        case XDM_PRIORITY_CFG0, XDM_PRIORITY_CFG1 ->
            tuned ? masked(before, parameters, "_bits") : USUAL_PRIORITIES;
        case XDM_ERR_ALL_STATUS, XDM_ERR_PRI_STATUS -> 0xc;
        default -> 1;
      };
    }

    private long masked(long before, ModuleParameters parameters, String suffixOfBits) {
      String name = name().toLowerCase(Locale.ROOT);
      long kept = parameters.number(name + "_mask");
      return (before & kept) | (parameters.number(name + suffixOfBits) & ~kept);
    }
  }

  /** Fills the CSRs of the run's bridge with noise. */
  static CsrSettings scrambled(Rig rig, PciControls pci) {
    return scrambled(rig, pci, rig.parameters().text("platform").equals("pfslice"), rig.slices());
  }

  static CsrSettings scrambled(Rig rig, PciControls pci, boolean pfslice, List<Integer> slices) {
    Map<Integer, Long> values = new HashMap<>();
    for (int slice : slices) {
      for (Csr csr : Csr.values()) {
        long noise = rig.random().nextLong();
        // The driver's own bits start as the opposite of what it usually makes them.
        long own = ~(csr.after(0, rig.parameters()) ^ csr.after(-1, rig.parameters()));
        values.put(csr.address(pfslice, slice), csr.after(noise, rig.parameters()) ^ own);
      }
    }
    values.forEach(pci::setCsr);
    return new CsrSettings(pci, pfslice, slices, values);
  }

  /** For after the load. */
  void assertFollowParameters() {
    ModuleParameters parameters = Host.linux().parameters();
    for (int slice : slices) {
      for (Csr csr : Csr.values()) {
        int address = csr.address(pfslice, slice);
        assertThatAddress(csr + " of slice " + slice, pci.csr(address))
            .isEqualTo(csr.after(before.getOrDefault(address, 0L), parameters));
      }
      long address =
          dvsec(slice, PUSHER_ADDRESS + Integer.BYTES) << Integer.SIZE
              | dvsec(slice, PUSHER_ADDRESS);
      assertThatAddress("the write pusher's address in slice " + slice, address)
          .isEqualTo(parameters.number("wr_pusher_phyaddr"));
      assertThatAddress(
              "the write pusher's ctl_24 in slice " + slice, dvsec(slice, PUSHER_SETTINGS))
          .isZero();
      assertThatAddress(
              "the write pusher's control in slice " + slice, dvsec(slice, PUSHER_CONTROL))
          .isEqualTo(parameters.number("wr_pusher_dvsec_28"));
    }
  }

  private long dvsec(int slice, int offset) {
    int start = SliceLayout.extendedCapability(pci, slice, SliceLayout.DVSEC);
    return Integer.toUnsignedLong(pci.config(slice, start + offset));
  }
}
