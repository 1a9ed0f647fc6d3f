package org.zhpetest.api.internal.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

final class SavedFormsTest {
  private static final List<Sample> FAULTS = Sample.faults();
  private static final List<Sample> HARMLESS = Sample.harmless();

  /** How a line may be saved. The first argument is some seconds, and the second the message. */
  enum Form {
    BARE("%2$s"),
    KMSG("4,77,%d,-;%s"),
    KMSG_WITH_CALLER("4,77,%d,-,caller=T12;%s"),
    DMESG("[%5d.000123] %s"),
    DMESG_CTIME("[Wed Mar  4 10:11:%02d 2026] %s"),
    DMESG_DECODED("kern  :warn  : [%5d.000123] %s"),
    DMESG_DECODED_WITHOUT_TIME("kern  :err   : %2$s"),
    DMESG_RAW("<4>[%5d.000123] %s"),
    DMESG_MINUTE("[Mar 4 10:%02d] %s"),
    DMESG_RELATIVE("[  +%d.000123] %s"),
    DMESG_DELTA("[%5d.000123 <    0.000004>] %s"),
    DMESG_ISO("2026-03-04T10:11:%02d,000123+01:00 %s"),
    DMESG_WITH_CALLER("[%5d.000123] [    C3] %s"),
    DMESG_IN_COLOUR("\033[32m[%5d.000123] \033[0m\033[31m%s\033[0m"),
    JOURNAL("Mar 04 10:11:%02d node kernel: %s"),
    JOURNAL_ISO("2026-03-04T10:11:%02d+0100 node kernel: %s"),
    JOURNAL_PRECISE("Mär 04 10:11:%02d.000123 node kernel: %s"),
    JOURNAL_MONOTONIC("[%5d.000123] node kernel: %s"),
    JOURNAL_FULL("Wed 2026-03-04 10:11:%02d CET node kernel: %s"),
    JOURNAL_UNIX("17726190%02d.000123 node kernel: %s"),
    JOURNAL_WITHOUT_HOST("Mar 04 10:11:%02d kernel: %s"),
    SYSLOG("Mar  4 10:11:12 node kernel: [%5d.000123] %s"),
    RSYSLOG("2026-03-04T10:11:12.000123+01:00 node.lab kernel: [%5d.000123] %s"),
    CONSOLE("[%5d.000123][  T412] %s\r\r"),
    CONSOLE_AFTER_A_PROMPT("node login: [%5d.000123] %s\r"),
    CONSOLE_SERVER("[2026-03-04 10:11:12] [%5d.000123] %s\r");

    private final String format;

    Form(String format) {
      this.format = format;
    }

    String save(String lines, Random random) {
      return lines
          .lines()
          .map(line -> String.format(format, random.nextInt(60), line) + "\n")
          .collect(joining());
    }
  }

  @Property(seed = "1", tries = 52)
  void titlesAndTextsDoNotDependOnValuesOrForm(@ForAll Form form, @ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    for (Sample fault : FAULTS) {
      String saved = form.save(fault.text(random), random);
      String before = form.save(HARMLESS.get(random.nextInt(HARMLESS.size())).text(random), random);
      byte[] log = (before + saved + form.save("eth0: link up", random)).getBytes(UTF_8);

      assertThat(SavedLog.read(new ByteArrayInputStream(log)).reports())
          .containsExactly(
              new KernelReport(fault.title(), saved.replaceAll("\033\\[\\d+m|\r|\n\\z", "")));
    }
  }
}
