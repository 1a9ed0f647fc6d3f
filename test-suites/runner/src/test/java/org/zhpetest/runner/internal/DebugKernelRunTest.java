package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import org.apache.commons.io.FilenameUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.guest.Kernel;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;

/**
 * Each kind of mistake that the project's own driver can make is caught, and charged to its test.
 */
@Tag("nightly")
@Tag("debug-kernel")
class DebugKernelRunTest {
  private static final String IMAGE = "ZHPE_TEST_DEBUG_KERNEL";

  private static final String MISTAKES =
"""
use-after-free       | memory/register[kind=local]                | KASAN: use-after-free in mr_free
lock-order           | protocol/nop-request                       | lockdep: possible circular locking dependency*
lock-with-interrupts | messaging/interrupt-wakes-sleeper          | lockdep: inconsistent lock state*
sleep-in-lock        | protocol/nop-request                       | BUG: sleeping function called from invalid context*
lockdep-off          | protocol/nop-request                       | Lockdep has turned itself off*
lose-text            | protocol/nop-request                       | kmemleak: memory leak in *
leak-record          | transfer/slice[op=put,slice=0]             | Leak of memory in free_import
leak-page            | protocol/nop-request                       | Leak of pages in *
leave-pinned         | memory/register[kind=local]                | Leak of pinned pages in *
not-dirty            | transfer/slice[op=put,slice=0]             | A page that the bridge wrote was unpinned*
no-flush             | bridge/refusal-is-flushed[use=put-source]  | *
kernel-page          | bridge/privileged-stores[kind=xdm]         | a process reached privileged registers*
leak-on-error        | fault-injection/xqalloc[large=false]       | Leak of pages in *
unchecked-allocation | fault-injection/xqalloc[large=false]       | * in set_up_queue
no-lock              | races/register-twice                       | *
""";

  @TempDir Path out;

  private Tool run(String tests, String mistake) {
    String image = System.getenv(IMAGE);
    assumeTrue(image != null, "needs " + IMAGE + ", the image that zhpe-test kernel prints");
    return Tool.call(
        OwnDriver.command(
            Kernel.of(Path.of(image)),
            "run",
            "--out",
            out,
            "--test",
            tests,
            "--param",
            "mistake=" + mistake));
  }

  @Test
  void withoutAMistakeThoseTestsPass() {
    Tool run =
        run(
            MISTAKES
                .lines()
                .map(row -> row.split("\\|", 0)[1].strip())
                .distinct()
                .collect(joining(" ")),
            "none");

    assertThat(run.status()).as(run.out() + run.err()).isZero();
    assertThat(Summary.read(out).tests())
        .extracting(Summary.Entry::status)
        .containsOnly(Verdict.PASSED);
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|', textBlock = MISTAKES)
  void aMistakeFailsItsTest(String mistake, String test, String title) {
    Tool run = run(test, mistake);

    assertThat(run.status()).as(run.out() + run.err()).isEqualTo(1);
    Summary.Entry entry = Summary.read(out).tests().get(0);
    assertThat(entry.status()).as(run.out()).isEqualTo(Verdict.FAILED);
    assertThat(entry.runs()).isOne();
    assertThat(entry.causes())
        .extracting(Cause::title)
        .as(run.out())
        .anyMatch(found -> FilenameUtils.wildcardMatch(found, title));
  }
}
