package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A user's mistake gets a message that names it, and leaves nothing behind. */
class BadInputTest {
  @TempDir Path folder;

  private void assertRefused(Tool tool, int status, String... said) {
    assertThat(tool.err()).contains(said).doesNotContain("\tat ", "Exception");
    assertThat(tool.status()).isEqualTo(status);
    assertThat(folder.resolve("out")).doesNotExist();
  }

  private Tool run(Object... arguments) {
    return Tool.run(folder.resolve("out"), arguments);
  }

  @Test
  void noDeviceIsNoVerdict() {
    Path device = folder.resolve("zhpe");

    assertRefused(
        Tool.call("run", "--target", "device", "--devfile", device, "--out", folder.resolve("out")),
        125,
        device + " does not exist",
        "driver is not loaded");
  }

  @Test
  void aDatafileMustBeReadableAndNotEmpty() throws IOException {
    Path empty = Files.createFile(folder.resolve("empty file"));

    assertRefused(
        run("--datafile", folder.resolve("missing")),
        2,
        folder.resolve("missing") + " does not exist");
    assertRefused(run("--datafile", empty), 2, empty + " is empty");
    assertRefused(run("--datafile", folder), 2, folder + " is not a regular file");
    assertRefused(run("--datafile", "/dev/zero"), 2, "/dev/zero is not a regular file");
    // Not even root can read this from its start.
    assertRefused(run("--datafile", "/proc/self/mem"), 2, "/proc/self/mem cannot be read");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--target|sim|should be specified only once",
        "--suite|transfers|unknown suite 'transfers'",
        "--test|transfer/sizes*|no test matches 'transfer/sizes*'",
        "--test|queues/nop,queues/nap|'queues/nap'",
        "--seed|one|--seed must be a number",
        "--repeat|0|--repeat must be from 1",
        "--timeout|0|--timeout must be",
        "--watchdog|-1|--watchdog must be",
        "--sim|carbon|NAME=VALUE",
        "--sim|platform=asic|platform must be",
        "--fam|0x10000000|GCID must be",
        "--defect|none|unknown defect",
        "--known-failures|nowhere.txt|does not exist",
        "--tagret|sim|Unknown option"
      })
  void aWrongOptionIsNamed(String option, String value, String said) {
    assertRefused(run(option, value), 2, said);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "queues/nop|:2: expected",
        "queues/nop driver=1|:2: expected",
        "nop because|:2: expected",
        "queues/nop driver = 1 why|:2: expected",
        "queues/nop drivr=1 why|:2: expected",
        "format 2|:2: this release reads format 1"
      })
  void aWrongKnownFailureIsNamedByItsLine(String line, String said) throws IOException {
    Path file = Files.writeString(folder.resolve("known.txt"), "# ours\n" + line);

    assertRefused(run("--known-failures", file), 2, file + said);
  }

  @Test
  void anUnknownTargetIsNamed() {
    assertRefused(
        Tool.call("run", "--target", "lab", "--out", folder.resolve("out")),
        2,
        "unknown target 'lab'");
  }

  @Test
  void resultsNeedAFolder() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));

    assertRefused(Tool.run(file, "--test", "queues/sync"), 2, file + " is a file, not a folder");
  }

  @Test
  void thereMustBeARunToResume() {
    assertRefused(run("--resume"), 2, "there is no run in");
  }

  @Test
  void someoneElsesFilesAreNotOverwritten() throws IOException {
    Path theirs = Files.writeString(folder.resolve("summary.json"), "theirs");

    assertRefused(Tool.run(folder, "--test", "queues/sync"), 2, theirs + " is not from zhpe-test");
    assertRefused(Tool.call("compare", theirs, theirs), 2, theirs + " is not a summary.json");
    assertThat(theirs).hasContent("theirs");
  }

  @Test
  void aCommandIsRequired() {
    assertRefused(Tool.call(), 2, "Missing required subcommand");
  }
}
