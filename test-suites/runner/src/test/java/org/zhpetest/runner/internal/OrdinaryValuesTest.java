package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes, times, switches and names have the same forms wherever they are given. */
class OrdinaryValuesTest {
  @TempDir Path folder;

  private Tool call(String words) {
    return Tool.call((Object[]) words.replace("OUT", folder.resolve("out").toString()).split(" "));
  }

  private Tool run(String options) {
    return call("run --target sim --out OUT --test queues/sync " + options);
  }

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("file.txt"), text);
  }

  private static void assertPassed(Tool tool) {
    assertThat(tool.status()).as(tool.err() + tool.out()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--timeout 1m",
        "--watchdog 30500ms --wait 500ms",
        "--timeout 0x10",
        "--huge=YES",
        "--fam 0x40:1.5G",
        "--kvm off --until-failure=no --keyboard No",
        "--sim fault=DELAY:0.5US@1min..1h,unkind=off"
      })
  void runTakes(String options) {
    assertPassed(run(options));
  }

  @Test
  void aSwitchUndoesAProperty() {
    Properties properties = new Properties();
    properties.setProperty("zhpe.no-load-store", "Y");
    assertPassed(
        Tool.with(
            properties,
            "run",
            "--target",
            "sim",
            "--out",
            folder,
            "--test",
            "load-store/atomic[mode=wb]",
            "-L",
            "no"));
  }

  @Test
  void benchTakesFractionsAndCapitals() {
    Tool bench =
        call(
            "bench --target sim --out OUT --runs 1 -o PUT,get-imm -l 1.5K --depth 1 --via RING -c 4"
                + " --warmup 0ms --json=yes --csv no");

    assertPassed(bench);
    assertThat(bench.out()).contains("\"put[bytes=1536,depth=1]\"", "get_imm");
  }

  @Test
  void moduleParametersAreShownAsTheDriverWould() throws IOException {
    Tool record =
        call(
            "record --target sim --step-timeout 1m --sim"
                + " allow_mmap=false,no-rkeys=off,kmsg_timeout=2min,req_page_grid=0.125G*64,1G:1.5K"
                + " "
                + file("case one\nopen\n"));

    assertPassed(record);
    assertThat(record.out())
        .contains("allow_mmap=N", "no_rkeys=0", "req_page_grid=134217728*64,1G:1536");
  }

  @Test
  void aRecordingTellsAUnitFromAName() throws IOException {
    String steps =
        """
        source msg_qsize=8 K
        case sizes
        open => ok
        INIT => 0
        buffer b 8 KiB
        buffer m 1.5K
        MR_REG vaddr=b len=8 KiB access=0x3 => 0
        store b+4 KiB 1.5K => ok
        load b+4096 => 1536
        store b+8 m => ok
        load b+8 => m
        """;

    assertPassed(call("replay --target sim " + file(steps)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"4K", "8 KiB"})
  void aSequenceTakesSizes(String size) throws IOException {
    Path sequence =
        file(
            "format 1\nseed 1 K\nregister id=1 client=a offset=0 length=%s access=0x3\n"
                .formatted(size));

    assertPassed(call("run --target sim --out OUT --sequence " + sequence));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--repeat 1.5|--repeat must be a whole number, not 1.5",
        "--fam 0x40:2.1M|must be a whole number, not 2.1M, which is 2202009.6",
        "--timeout 1fortnight|--timeout must be a time",
        "--sim kmsg_timeout=500ms|whole number of seconds",
        "--resume=maybe|--resume must be true or false"
      })
  void whatCannotBeMeantIsRefused(String options, String said) {
    Tool tool = run(options);

    assertThat(tool.err()).contains(said);
    assertThat(tool.status()).isEqualTo(2);
  }

  @Test
  void aNumberAfterASwitchOfIbAddrIsItsTarget() {
    assertThat(call("ib addr -t 2s -l 1 999").err()).contains("NUMBER must be from 0 to 255");
  }
}
