package org.zhpetest.api.internal.kernel;

import java.util.ArrayList;
import java.util.List;
import org.zhpetest.api.internal.target.KernelFaults;

/** Cuts a kernel's log into the reports of its faults, as its lines come. */
public final class KernelReports {
  private final List<KernelReport> reports = new ArrayList<>();

  /** The reports in a whole log. */
  public static List<KernelReport> in(String log) {
    KernelReports cut = new KernelReports();
    log.lines().forEach(cut::add);
    return cut.reports();
  }

  public void add(String line) {
    if (KernelFaults.isFault(line)) {
      reports.add(new KernelReport(line, line));
    }
  }

  /** Those so far, in the order of their first lines. The last may still grow. */
  public List<KernelReport> reports() {
    return List.copyOf(reports);
  }
}
