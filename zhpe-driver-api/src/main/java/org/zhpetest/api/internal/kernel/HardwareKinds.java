package org.zhpetest.api.internal.kernel;

import static org.zhpetest.api.internal.kernel.Kind.DEVICE;
import static org.zhpetest.api.internal.kernel.Kind.PCI_ADDRESS;
import static org.zhpetest.api.internal.kernel.Kind.line;
import static org.zhpetest.api.internal.kernel.Kind.lines;

import java.util.List;

/** The faults of processors, IOMMUs, PCIe links and RDMA adapters. */
final class HardwareKinds {
  private static final String MACHINE_CHECK = "\\[Hardware Error\\]|^Memory failure|^MCE|^mce: ";

  /** One error is logged by the port, by the device, and then by each step of the recovery. */
  private static final String PCIE =
      "^"
          + DEVICE
          + "(?! *(?:AER: )?(?:Multiple )?Correct|.*severity=Correct)"
          + "(?:AER: |DPC: |PCIe Bus Error| +device \\[| *\\[ ?\\d+\\] | +TLP Header| +Error of"
          + "|broadcast |Device recovery)";

  private static final String MLX5 = "mlx5_core " + PCI_ADDRESS + "(?: \\S+)?: .*?";
  private static final String MLX5_HEALTH =
      "^mlx5_core .*(?:print_health_info|health|assert_|mlx5_(?:enter_error_state|error_sw_reset"
          + "|handle_bad_state|pci_err_detected)|\\b(?:ext_)?synd 0x|fw_ver|hw_id|irisc_index)";
  private static final String MLX4 = "mlx4_core " + PCI_ADDRESS + ": ";

  static final List<Kind> ALL =
      List.of(
          // IOMMUs.
          line(
              "([\\w-]+) " + PCI_ADDRESS + ": (?:AMD-Vi: )?Event logged \\[(\\w+)",
              "AMD-Vi: $2 of $1"),
          line("(?:iommu \\w+: )?AMD-Vi: Event logged \\[([A-Z_]+\\b|[\\w ]+)", "AMD-Vi: $1"),
          line("AMD-Vi: Completion-Wait loop timed out", "AMD-Vi: Completion-Wait loop timed out"),
          line("(?:dmar: )?DMAR: ?\\[DMA (Read|Write)[^\\]]*\\] Request dev", "DMAR: DMA $1 fault"),
          line(
              "(?:dmar: |DMAR: )?\\[?INTR-REMAP[\\]:] Request device",
              "DMAR: interrupt remapping fault"),
          line("DMAR: VT-d detected (Invalidation [\\w-]+ Error)", "DMAR: $1"),
          line("DMAR: (?:IOMMU: )?\\w+: Invalid page request", "DMAR: invalid page request"),

          // PCIe. Linux 6.8 changed "Uncorrected" to "Uncorrectable".
          lines(
              DEVICE
                  + "(?:AER: )?(?:Multiple |PCIe Bus Error: severity=)?"
                  + "Uncorrect(?:ed|able) \\((Fatal|Non-Fatal)\\)",
              "PCIe: uncorrected error ($1)",
              PCIE),
          lines(
              "(?:dpc \\S+: |" + DEVICE + ")DPC:? containment event",
              "PCIe: downstream port containment",
              PCIE + "|^dpc "),

          // Processors and memory. Errors that were corrected are no faults.
          lines(
              "(?:mce: )?\\[Hardware Error\\]: (?:CPU \\d+: Machine Check(?: Exception"
                  // Bit 61 of the bank's status says that the error was not corrected.
                  + "|: \\w+ Bank \\d+: [abef]\\p{XDigit}{15})"
                  + "|Uncorrected|Deferred error|System Fatal error)",
              "machine check",
              MACHINE_CHECK),
          lines(
              "(?:mce: )?Uncorrected hardware memory error|Memory failure: 0x|MCE:? (?:0x|Killing)",
              "uncorrected memory error",
              MACHINE_CHECK),
          line("EDAC \\w+: \\d+ UE ", "uncorrected memory error"),
          lines(
              "\\{\\d+\\}\\[Hardware Error\\]: event severity: (fatal|recoverable)",
              "hardware error ($1)",
              "^\\{\\d+\\}\\[Hardware Error\\]: (?!Hardware error from|It has been|event sev)"),
          lines(
              "(?:Uhhuh\\. )?NMI(?: received for|:) (unknown reason|PCI system error|IOCK error)",
              "NMI: $1",
              "^Do you have a strange power|^Dazed and confused"),

          // RDMA adapters.
          lines(MLX5 + "device's health compromised", "mlx5: health compromised", MLX5_HEALTH),
          lines(MLX5 + "Fatal error \\d+ detected", "mlx5: fatal error", MLX5_HEALTH),
          lines(MLX5 + "Health issue observed, ([^,]+)", "mlx5: $1", MLX5_HEALTH),
          // Before Linux 5.16 this was the only line to name what the firmware had found.
          lines(MLX5 + "\\bsynd 0x(?!0:)\\w+: (.+)", "mlx5: $1", MLX5_HEALTH),
          lines(MLX5 + "PCI slot is unavailable", "mlx5: PCI slot is unavailable", MLX5_HEALTH),
          line(
              MLX5 + "(\\w+)\\(0x\\p{XDigit}+\\) (?:Async, )?timeout\\. Will cause a leak",
              "mlx5: command $1 timed out"),
          lines(
              MLX4 + "Internal error (?:mark was )?detected",
              "mlx4: internal error",
              "^mlx4_core .*(?:buf\\[|reset|Internal error|mlx4_restart_one)"),
          line(MLX4 + "command 0x\\p{XDigit}+ timed out", "mlx4: command timed out"),
          lines(
              "ib_mthca \\S+ Catastrophic error detected",
              "mthca: catastrophic error",
              "^ib_mthca .*buf\\["),
          line("ib_qib .*Fatal Hardware Error", "qib: fatal hardware error"),
          line(
              "hfi1 .*(?:Aborted freeze recovery|Forcing device into freeze mode|FREEZE MODE)",
              "hfi1: device frozen"),
          line(
              "(?:irdma|i40iw|infiniband \\S+:|rocep\\w+:|iwp\\w+:).*(critical PE Error|HMC Error)",
              "irdma: $1"),
          line(
              "(?:bnxt_en|bnxt_re|infiniband bnxt_re).*FW STALL Detected",
              "bnxt_re: firmware stall"),
          line(
              "bnxt_en .*(?:Firmware fatal reset event|Fatal firmware reset)",
              "bnxt: firmware reset"),
          line(
              "(iw_cxgb4|cxgb4)\\b.*(?:Fatal [Ee]rror|encountered fatal error)",
              "cxgb4: fatal error"),
          line("ocrdma.*Fatal event received", "ocrdma: fatal event"),
          line(
              "infiniband \\S+: (?:ib_mad: )?Fatal error \\(\\d+\\) on (?:a )?MAD QP",
              "MAD QP: fatal error"));

  private HardwareKinds() {}
}
