package org.zhpetest.api.internal.kernel;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class KernelReportsTest {
  private static final String SAMPLE = "org.zhpetest.api.internal.kernel.Sample#";
  private static final Sample WARNING = Sample.titled("WARNING in ring_alloc");
  private static final Sample IOMMU = Sample.titled("AMD-Vi: IO_PAGE_FAULT of zhpe");

  private static KernelReport reportOf(Sample sample) {
    return new KernelReport(sample.title(), sample.text());
  }

  private static List<String> titles(String... lines) {
    return KernelReports.in(String.join("\n", lines)).stream().map(KernelReport::title).toList();
  }

  @ParameterizedTest
  @MethodSource(SAMPLE + "faults")
  void aFaultIsOneReportWithItsTitleAndWholeText(Sample fault) {
    assertThat(KernelReports.in("eth0: link up\n" + fault.text() + "\neth0: link down"))
        .containsExactly(reportOf(fault));
  }

  @ParameterizedTest
  @MethodSource(SAMPLE + "harmless")
  void harmlessLinesAreNoFaults(Sample lines) {
    assertThat(KernelReports.in(lines.text())).isEmpty();
  }

  @ParameterizedTest
  @MethodSource(SAMPLE + "faults")
  void aFaultDoesNotSwallowTheNextOrAHarmlessDump(Sample fault) {
    String overlap = Sample.titled("an MR overlap and its stack").text();

    assertThat(KernelReports.in(String.join("\n", fault.text(), overlap, WARNING.text())))
        .containsExactly(reportOf(fault), reportOf(WARNING));
  }

  @Test
  void noFaultHidesInTheDumpBeforeIt() {
    for (Sample first : Sample.faults()) {
      for (Sample second : Sample.faults()) {
        if (first.template().contains("Call Trace") && !second.title().contains("kill init")) {
          assertThat(titles(first.text(), second.text()))
              .containsExactly(first.title(), second.title());
        }
      }
    }
  }

  @Test
  void aLineFromAnotherCpuDoesNotCutADumpShort() {
    String log = WARNING.text().replace("Call Trace:", IOMMU.text() + "\nCall Trace:");

    assertThat(KernelReports.in(log)).containsExactly(reportOf(WARNING), reportOf(IOMMU));
  }

  @Test
  void callerIdsUntangleTwoDumps() {
    assertThat(
            titles(
                "[ 1.000001][   T10] BUG: scheduling while atomic: a/10/0x2",
                "[ 1.000002][   T20] BUG: KASAN: double-free in kfree+0x1/0x2",
                "[ 1.000003][   T10] Call Trace:",
                "[ 1.000004][   T20] Call Trace:",
                "[ 1.000005][   T10]  first+0x1/0x2 [zhpe]",
                "[ 1.000006][   T20]  second+0x1/0x2 [zhpe]"))
        .containsExactly("BUG: scheduling while atomic in first", "KASAN: double-free in second");
  }

  @Test
  void aHeaderIsFoundAfterALineThatLacksItsNewline() {
    assertThat(titles("[    1.000000] half a line[    1.000001] BUG: Bad rss-counter state mm:1"))
        .containsExactly("BUG: Bad rss-counter state");
  }

  @Test
  void aPanicWithACauseOfItsOwnIsAnotherReport() {
    assertThat(titles(WARNING.text(), "Kernel panic - not syncing: Out of memory"))
        .containsExactly(WARNING.title(), "panic: Out of memory");
  }

  @Test
  void aStallOfManyCpusIsKeptWhole() {
    String cpu = "CPU: 1 PID: 2 Comm: a\nCall Trace:\n" + " spin+0x1/0x2 [zhpe]\n".repeat(30);
    String stall = ("rcu: INFO: rcu_sched self-detected stall on CPU\n" + cpu.repeat(512)).strip();

    assertThat(KernelReports.in(stall))
        .containsExactly(new KernelReport("RCU stall in spin", stall));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Mar  4 10:11:12 node sshd[77]: WARNING: weak key",
        "Mar  4 10:11:12 node backup: kernel: BUG: in a file name",
        "2026-03-04T10:11:12+0100 node qemu[77]: [    1.000000] BUG: a guest's own",
        "[   12.000000] node systemd[1]: WARNING: a unit is odd"
      })
  void whatProgramsSendToSyslogIsNotTheKernels(String line) {
    assertThat(titles(line)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(the kernel overwrote some lines before they were read)",
        "Mar  4 10:11:12 node systemd-journald[300]: Missed 12 kernel messages",
        "[   12.000000] node systemd-journald[300]: Missed 12 kernel messages",
        "[   12.000000] systemd-journald[300]: /dev/kmsg buffer overrun, some messages lost."
      })
  void lostLinesAreReported(String line) {
    assertThat(KernelReports.in(line)).singleElement().matches(KernelReport::isLostLines);
  }

  @Test
  void onlyAnIommusRefusalsAreRefusedDma() {
    assertThat(Sample.faults().stream().map(KernelReportsTest::reportOf))
        .filteredOn(KernelReport::isRefusedDma)
        .extracting(KernelReport::title)
        .containsExactly(
            IOMMU.title(),
            "DMAR: DMA Write fault",
            "DMAR: DMA Read fault",
            "zhpe: IOMMU page request failed");
  }

  @Test
  void repeatsAreCountedAndDoNotHideANewFault() {
    KernelReports log = new KernelReports();
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      WARNING.text(random).lines().forEach(log::add);
    }
    log.add(IOMMU.text());

    assertThat(log.count()).isEqualTo(2001);
    assertThat(log.reports()).hasSize(11).endsWith(reportOf(IOMMU));
  }

  @Test
  void aFloodFromOneDeviceDoesNotHideAnothersFault() {
    String fault = "DMAR: [DMA Read] Request device [%s] fault addr 1000\n";

    assertThat(
            KernelReports.textIn(
                fault.formatted("01:00.0").repeat(99) + fault.formatted("41:00.1")))
        .contains("41:00.1");
  }

  @Test
  void faultsWithoutEndAreBoundedAndSaySo() {
    String log = IntStream.range(0, 3000).mapToObj(i -> "BUG: kind_" + i).collect(joining("\n"));

    assertThat(titles(log)).hasSize(1001).endsWith("too many different faults");
  }

  @Test
  void aFloodOfFramesIsBoundedAndSaysSo() {
    String frame = " " + "f".repeat(200) + "+0x1/0x2\n";

    assertThat(KernelReports.textIn("BUG: flood\n" + frame.repeat(40_000)))
        .hasSizeLessThan(5 << 20)
        .endsWith("(more lines like these follow in the log)");
  }
}
