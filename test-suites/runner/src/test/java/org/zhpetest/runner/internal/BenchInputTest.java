package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Options that {@code bench} refuses before it measures anything. */
class BenchInputTest {
  @TempDir Path out;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-o jump|unknown operation 'jump'",
        "-x 100|power of two",
        "-x 64 --depth 64|does not fit",
        "-w 9 --depth 8|more than the depth",
        "-l 0|--len must be from 1",
        "-l 1M..1K|--len must be from 1048576",
        "-s 4|--slice must be from 0 to 3",
        "--via post|ring or buffer",
        "-q 512 --threads 3|do not fit",
        "-c 5 --duration 1|exclude each other",
        "--json --csv|exclude each other",
        "--threads 2 --cpu 0|for each of 2 threads",
        "--cpu 4095|not a CPU that this process may run on",
        "--peer 127.0.0.1|give --peer alone",
        "--peer --sim nodes=1|nodes=2",
        "--peer --fam 0x40|one far side",
        "-d /dev/null|--devfile names a device",
        "--tolerance 5|needs --baseline",
        "--baseline absent.json|does not exist",
        "-o write|unknown operation 'write'",
        "--kvm|--kvm needs --adapter",
        "--adapter soft-roce|--target is for the zhpe driver"
      })
  void badInputIsNamed(String options, String message) {
    assertRefused(
        Tool.call(
            (Object[])
                ("bench --target sim --runs 1 --warmup 0 --out " + out + " " + options).split(" ")),
        message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-o put|an adapter has no operation 'put'; there are write, read, send, add, cas",
        "--via buffer|--via is for the zhpe driver",
        "-x 64|--xdmq_size is for the zhpe driver",
        "-s 1|--slice is for the zhpe driver",
        "--fam 0x40|--fam is for the zhpe driver",
        "--sim unkind=0|--sim is for the zhpe driver",
        "-k|--keyboard is for the zhpe driver",
        "--peer|takes no --peer",
        "-w 9 --depth 8|more than the depth",
        "-o read|--adapter absent0: expected"
      })
  void whatAnAdapterDoesNotHaveIsRefused(String options, String message) {
    String line = "bench --adapter absent0 --out " + out + " " + options;

    assertRefused(Tool.call((Object[]) line.split(" ")), message);
  }

  static void assertRefused(Tool tool, String message) {
    assertThat(tool.err()).contains(message);
    assertThat(tool.status()).isEqualTo(2);
  }
}
