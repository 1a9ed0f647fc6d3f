package org.zhpetest.api.internal.kernel;

/**
 * One fault that the kernel or a driver has logged.
 *
 * @param title the same from run to run, such as {@code KASAN: use-after-free in zhpe_write}
 * @param text all its lines, with their timestamps
 */
public record KernelReport(String title, String text) {
  /** Whether this stands for lines that no one could read, which may or may not hold a fault. */
  public boolean isLostLines() {
    return title.equals(KernelKinds.LOST_LINES);
  }

  /**
   * Whether an IOMMU refused a device's access to a page. A test that gives the device a bad
   * address causes that on purpose, and only the test can know so.
   */
  public boolean isRefusedDma() {
    return title.equals(ZhpeKinds.PAGE_REQUEST_FAILED)
        || title.startsWith("AMD-Vi: IO_PAGE_FAULT")
        || title.startsWith("DMAR: DMA ");
  }
}
