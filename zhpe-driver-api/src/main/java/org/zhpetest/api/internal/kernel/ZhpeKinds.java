package org.zhpetest.api.internal.kernel;

import static org.zhpetest.api.internal.kernel.Kind.PCI_ADDRESS;
import static org.zhpetest.api.internal.kernel.Kind.line;
import static org.zhpetest.api.internal.kernel.Kind.lines;

import java.util.List;

/**
 * The lines in which the zhpe driver says that it or its bridge is broken. Those about a refused
 * request, an MR overlap, a node that does not answer, a lack of memory, or a probe that failed for
 * no stated fault of the bridge are left out, since the suites provoke them.
 */
final class ZhpeKinds {
  static final String PAGE_REQUEST_FAILED = "zhpe: IOMMU page request failed";

  /** The driver adds its function, line and pid to its name. The simulator does not. */
  private static final String DRIVER = "zhpe:(?:\\w+,\\d+,\\d+:)? ";

  private static final String SLICE = "zhpe " + PCI_ADDRESS + ": ";
  private static final String PROBE = SLICE + "zhpe_probe(?:,\\d+,\\d+)?:";

  /** A dump of the driver's queue has the same lines, but from another function. */
  private static final String XDM_ERROR = "zhpe:xdm_cmd_error,\\d+,\\d+: ";

  static final List<Kind> ALL =
      List.of(
          line(DRIVER + "IOMMU PRR failure", PAGE_REQUEST_FAILED),
          line(XDM_ERROR + "XDM opcode=.* status=0x(\\w+)", "zhpe: XDM error $1h"),
          // With these two statuses the fabric says that there is no such node, or no driver on it.
          // A NOP asks whether a driver is there, which a FAM module or a switch refuses with 0x8X.
          line(
              XDM_ERROR + "cmd=(?!NOP, .* status=0x8)(\\w+), .* status=0x(?!a2|95)(\\w+)",
              "zhpe: XDM error $2h on message $1"),
          lines(
              DRIVER + "slot \\d+ already free",
              "zhpe: message slot already free",
              "^" + XDM_ERROR + ".* status=0xff"),
          line(DRIVER + "sl=\\d+, send I/O error=(?!-12$)", "zhpe: cannot send a message"),
          line(DRIVER + "Bad response from", "zhpe: bad response to a message"),
          lines(
              DRIVER + "(?:Group \\d+, queue \\d+, )?snapshot failed",
              "zhpe: snapshot failed",
              "disabled HW dbg_obs and driver"),
          line(DRIVER + "disabled HW dbg_obs and driver", "zhpe: snapshot failed"),
          line(
              SLICE + "(\\w+):slice \\d+, queue \\d+:failed to (clear|stop)",
              "zhpe: queue failed to $2 in $1"),
          line(DRIVER + "i \\d+ ptr/page/pfn ", "zhpe: shared page freed while in use"),
          line(DRIVER + "mem_total (?!0$)", "zhpe: memory still held at unload"),
          line(SLICE + "csr_access:.* ret -\\d+$", "zhpe: CSR access failed"),
          line(SLICE + "\\w+:slices inconsistent", "zhpe: slices inconsistent"),
          line(PROBE + "slice \\d+ already found", "zhpe: slice found twice"),
          line(PROBE + "PCIe AtomicOp .*failed", "zhpe: cannot enable PCIe AtomicOps"),
          line(PROBE + "No DVSEC capability", "zhpe: no DVSEC capability"),
          line(SLICE + "No 64-bit DMA available", "zhpe: no DMA above 4G"));

  private ZhpeKinds() {}
}
