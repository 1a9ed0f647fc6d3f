package org.zhpetest.api.internal.target;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.internal.kernel.KernelReport;
import org.zhpetest.api.internal.kernel.KernelReports;

/** Whose fault a report is. The lines have made-up values, and are model-labelled. */
final class SubjectsTest {
  private static final String WARN = "WARNING: CPU: 1 PID: 2 at ";
  private static final String TRACE = "~Call Trace:~ ";
  private static final String POISON = "BUG kmalloc-64 (Not tainted): Poison overwritten";
  private static final String DMAR = "DMAR: [DMA Read NO_PASID] Request device ";
  private static final String AER = ": AER: Uncorrected (Fatal) error received: ";

  @TempDir Path root;

  @BeforeEach
  void plugIn() throws IOException {
    function("0000:40:03.1/0000:41:00.1", "0x1590", "0x0290", "0x088000");
    function("0000:00:00.2", "0x1022", "0x1481", "0x080600");
    function("0000:00:01.1/0000:01:00.0", "0x144d", "0xa808", "0x010802");
    Path adapter = function("0000:3a:00.0/0000:3b:00.0", "0x8086", "0x159b", "0x020000");
    link(adapter.resolve("driver"), Files.createDirectories(root.resolve("sys/drivers/ice")));
    link(root.resolve("sys/class/infiniband/irdma0/device"), adapter);
  }

  private Path function(String path, String vendor, String device, String kind) throws IOException {
    Path function = Files.createDirectories(root.resolve("sys/devices/pci").resolve(path));
    Files.writeString(function.resolve("vendor"), vendor + "\n");
    Files.writeString(function.resolve("device"), device + "\n");
    Files.writeString(function.resolve("class"), kind + "\n");
    link(root.resolve("sys/bus/pci/devices").resolve(function.getFileName()), function);
    return function;
  }

  private static void link(Path link, Path target) throws IOException {
    Files.createDirectories(link.getParent());
    Files.createSymbolicLink(link, target);
  }

  private static KernelReport report(String lines) {
    List<KernelReport> reports = KernelReports.in(lines.replace('~', '\n'));
    assertThat(reports).hasSize(1);
    return reports.get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "neither|" + WARN + "drivers/gpu/drm/x.c:1 flip+0x1/0x2",
        "neither|"
            + WARN
            + "mm/gup.c:1 pin+0x1/0x2~Modules linked in: zhpe(OE) ib_core~ knem(OE) zhpe(OE) a"
            + "~CPU: 1 PID: 2 Comm: zhpe-test memor"
            + TRACE
            + "submit+0x1/0x2 [nvme]",
        "both|" + WARN + "mm/gup.c:1 pin+0x1/0x2~Modules linked in: nvme",
        "both|" + WARN + "drivers/iommu/iommu.c:1 unmap+0x1/0x2",
        "both|" + WARN + "mm/gup.c:1 pin+0x1/0x2" + TRACE + "? stale+0x1/0x2 [nvme]",
        "zhpe|" + WARN + "fs/xfs/a.c:1 a+0x1/0x2 [xfs]" + TRACE + "umem_get+0x1/0x2 [zhpe]",
        "zhpe|" + WARN + "a.c:1 unbind+0x1/0x2 [amd_iommu_v2]",
        "rdma|" + WARN + "a.c:1 destroy+0x1/0x2 [ib_uverbs]",
        "rdma|" + WARN + "a.c:1 copy+0x1/0x2 [knem]",
        "rdma|" + WARN + "a.c:1 reset+0x1/0x2 [ice]",
        "both|" + POISON + TRACE + "reader+0x1/0x2 [netfs]",
        "neither|" + POISON + "~Freed in put+0x1/0x2 [xfs] age=1",
        "zhpe|" + POISON + "~Freed in put+0x1/0x2 [zhpe] age=1" + TRACE + "get+0x1/0x2 [xfs]",
        "both|BUG: Bad page state in process a  pfn:1" + TRACE + "reader+0x1/0x2 [xfs]",
        "neither|nvme 0000:01:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x1]",
        "both|pci 0000:00:00.2: AMD-Vi: Event logged [ILLEGAL_COMMAND_ERROR address=0x1]",
        "neither|" + DMAR + "[01:00.0] fault addr 0x1000",
        "zhpe|" + DMAR + "[41:00.1] fault addr 0x1000",
        "rdma|" + DMAR + "[3b:00.0] fault addr 0x1000",
        "neither|pcieport 0000:00:01.1" + AER + "0000:01:00.0",
        "zhpe|pcieport 0000:40:03.1" + AER + "0000:40:03.1",
        "rdma|mlx5_core 0000:5e:00.0: poll_health:1:(pid 0): device's health compromised",
        "neither|NETDEV WATCHDOG: eth0 (igb): transmit queue 0 timed out",
        "both|mce: [Hardware Error]: CPU 1: Machine Check Exception: 5 Bank 1: be00000000800400",
        "neither|(the kernel overwrote some lines before they were read)"
      })
  void aReportIsTheSubjectsUnlessItPlainlyNamesAnother(String whose, String lines) {
    KernelReport report = report(lines);

    assertThat(Subjects.zhpe(root).isClearOf(report))
        .as("clear of zhpe")
        .isEqualTo(whose.equals("neither") || whose.equals("rdma"));
    assertThat(Subjects.rdma(root).isClearOf(report))
        .as("clear of RDMA")
        .isEqualTo(whose.equals("neither") || whose.equals("zhpe"));
  }

  @Test
  void withoutSysfsAnAddressClearsNoOne() {
    KernelReport report = report(DMAR + "[01:00.0] fault addr 0x1000");

    assertThat(Subjects.zhpe(root.resolve("nowhere")).isClearOf(report)).isFalse();
  }
}
