package org.zhpetest.runner.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordCommandTest {
  @TempDir Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "scenario", ".txt"), text);
  }

  private Invocation record(String text) throws IOException {
    return Invocation.onSimulator("record", List.of(file(text)));
  }

  @Test
  void keepsCommentsAndOnlyWhatMustBeAnsweredAgain() throws IOException {
    Invocation record =
        record(
            """
            source platform=pfslice
            # Of the case.
            case regions
            open
            INIT
            buffer b 8192
            buffer c 8192
            r = MR_REG vaddr=b+0x100 len=1 access=0x8f
            # Of a step.
            MR_REG vaddr=b+0x200 len=1 access=0x8f
            MR_REG vaddr=c len=1 access=0x8f
            MR_REG vaddr=c len=1 access=0x8f
            repeat 300 RQALLOC cmplq_ent=2
            store b c
            load b
            """);

    assertThat(record.out()).startsWith("format 1\nsource target=sim driver=model-12797ec\n");
    assertThat(record.out()).contains(" platform=pfslice ", " allow_mmap=N ", " uuid.gcid=GCID ");
    assertThat(record.out().lines())
        .containsSequence("# Of the case.", "case regions", "open => ok")
        .endsWith(
            "# Of a step.",
            "MR_REG vaddr=b+0x200 len=1 access=0x8f => 0 size=32 rsp_zaddr&0xfff=0x200"
                + " rsp_zaddr=r.rsp_zaddr+0x40000100 pg_ps=30 physaddr&0xfff=0x200",
            "MR_REG vaddr=c len=1 access=0x8f => 0 size=32 rsp_zaddr&0xfff=0x0 pg_ps=30"
                + " physaddr&0xfff=0x0",
            "MR_REG vaddr=c len=1 access=0x8f => -EEXIST size=32",
            "repeat 255 RQALLOC cmplq_ent=2 => 0 size=56 info.qcm.size=4096 info.cmplq.ent=64"
                + " info.cmplq.size=4096 info.slice=0 info.clump=8",
            "repeat 45 RQALLOC cmplq_ent=2 => -ENOENT size=56",
            "store b c => ok",
            "load b");
    assertThat(record.err()).contains(":15: no answer kept");
    assertThat(record.status()).isZero();
  }

  @Test
  void leavesOutWhatTwoPlaysAgreeOnByChance() throws IOException {
    Invocation record =
        record(
            """
            case chance
            open
            INIT
            q = XQALLOC cmdq_ent=2 cmplq_ent=2
            m = mmap off=q.info.qcm.off len=4096 prot=r flags=shared
            load m
            uuid u gcid=0x40 id=1
            UUID_IMPORT uuid=u uu_flags=1
            repeat 2 RMR_IMPORT uuid=u len=1 access=0xc
            """);

    assertThat(record.out().lines()).contains("load m");
    assertThat(record.lastLine()).contains("=> 0 size=32").doesNotContain("pg_ps");
  }

  @Test
  void keepsNoDistanceBetweenPhysicalAddresses() throws IOException {
    Invocation record =
        record(
            """
            source no_iommu=1
            case physical
            open
            INIT
            buffer b 1
            r = MR_REG vaddr=b len=1 access=0x8f
            MR_REG vaddr=b len=2 access=0x8f
            """);

    assertThat(record.lastLine()).contains("rsp_zaddr&0xfff=0x0").doesNotContain("r.rsp_zaddr");
  }

  @Test
  void replayFailsWhicheverAnswerIsChanged() throws IOException {
    String recording =
        record("case a\nopen\nINIT\nbuffer b 1\nMR_REG vaddr=b len=1 access=0x8f").out();
    Matcher checks = Pattern.compile("(?<==> .{0,999}=)\\w+").matcher(recording);

    assertThat(checks.results())
        .hasSizeGreaterThan(15)
        .allSatisfy(
            check -> {
              String changed =
                  recording.substring(0, check.end()) + "+1" + recording.substring(check.end());
              assertThat(Invocation.onSimulator("replay", List.of(file(changed))).status())
                  .isEqualTo(1);
            });
  }

  @Test
  void doesNotPassOnAnotherTargetsProvenance() throws IOException {
    assertThat(record("# From hardware.\nsource target=device\ncase a\nopen => errno EIO").out())
        .doesNotContain("hardware", "device")
        .contains("open => ok");
  }

  @Test
  void refusesScenariosOfDifferentShapes() throws IOException {
    List<Path> files =
        List.of(file("source slices=1\ncase a\nopen"), file("source slices=2\ncase b\nopen"));

    assertThat(Invocation.onSimulator("record", files).status()).isEqualTo(2);
  }
}
