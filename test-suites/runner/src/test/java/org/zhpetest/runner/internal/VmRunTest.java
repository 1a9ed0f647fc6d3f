package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.process.CpuMask;
import org.zhpetest.harness.results.Cause;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.harness.results.Verdict;

/** Whole runs on the vm target, with the project's own driver. */
@Tag("vm")
class VmRunTest {
  private static final String CROSS_SECTION =
      """
      protocol/init* protocol/poll* protocol/threads memory/register[* memory/limit* uuid/alias
      queues/nop[*slice=0] transfer/slice[*slice=0] transfer/after-free* atomics/sequence-64* fam/immediate*
      messaging/interrupt-wakes-sleeper load-store/read-only[mode=wb] load-store/large[mode=wb]
      load-store/put-then-load[mode=uc* lifecycle/fork-* lifecycle/owner-ends* lifecycle/module-in-use
      lifecycle/module-reload peer/transfer-slice[*slice=0,* peer/messaging-interrupt-wakes-sleeper*
      peer/lifecycle-owner-ends* peer/load-store-read-only[mode=wb,* peer/scripted-slow
      peer/scripted-answers-twice peer/scripted-forged[message=free* in-guest/*
      """;

  @TempDir Path out;

  private Tool run(String tests, Object... more) {
    return OwnDriver.call(
        "run",
        Stream.concat(
                Stream.of("--out", out, "--test", tests.strip().replace('\n', ' ')),
                Stream.of(more))
            .toArray());
  }

  /** On one core, where cases follow each other in the same guest. */
  private void runOnOneFabric(String tests, Object... more) {
    BitSet cpus = CpuMask.ofThisThread();
    CpuMask.set(CpuMask.THIS_THREAD, CpuMask.only(cpus.nextSetBit(0)));
    try {
      run(tests, more);
    } finally {
      CpuMask.set(CpuMask.THIS_THREAD, cpus);
    }
  }

  private List<Summary.Entry> entries() {
    return Summary.read(out).tests();
  }

  @Test
  void aCorrectDriverPassesOnTwoNodesAndUnderJunit(@TempDir Path classes) throws IOException {
    Path source = classes.resolve("Mine.java");
    try (InputStream text = getClass().getResourceAsStream("vm-tests.txt")) {
      Files.copy(text, source);
    }
    String[] javac = {"-parameters", "-proc:none", "-d", classes.toString(), source.toString()};
    assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, javac))
        .isZero();

    Tool run = run(CROSS_SECTION, "--tests", classes);

    assertThat(run.status()).as(run.out() + run.err()).isZero();
    assertThat(entries())
        .hasSizeGreaterThan(70)
        .allSatisfy(
            entry -> assertThat(entry.status()).as(entry.toString()).isEqualTo(Verdict.PASSED));
    assertThat(ProcessHandle.current().children().flatMap(child -> child.info().command().stream()))
        .noneMatch(command -> command.contains("qemu"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          oops            | protocol/nop-request                     | NULL pointer dereference
          warn            | protocol/nop-request                     | WARNING in
          hang            | protocol/nop-request                     | kernel stack: [<0>]
          wrong-page      | queues/nop[via=ring,fence=false,slice=0] | No completion
          read-only-ring  | queues/nop[via=ring,fence=false,slice=0] | faulted, although mmap had allowed it
          writable-window | load-store/read-only[mode=wb]            | a store faults
          leak-record     | transfer/slice[op=put,slice=0]           | Leak of memory in free_import
          keep-pins       | memory/register[kind=local]              | pinned page(s)
          leave-queue     | lifecycle/commands-stop[by=exit]         | a queue is left running
          warn-at-import  | peer/transfer-slice[op=put,slice=0,direction=out] | from the log of node 1
          trust-sender    | peer/scripted-forged[message=import]     | a message in another's name
          """)
  void aMistakeFailsItsTestAndTheNextRoundGetsANewGuest(String mistake, String test, String words)
      throws IOException {
    int rounds = mistake.equals("oops") ? 2 : 1;
    String seconds = mistake.equals("hang") || mistake.equals("wrong-page") ? "3" : "30";

    Tool run =
        run(
            test,
            "--param",
            "mistake=" + mistake,
            "--timeout",
            seconds,
            "--watchdog",
            seconds,
            "--repeat",
            rounds);

    assertThat(run.status()).as(run.out() + run.err()).isEqualTo(1);
    assertThat(entries())
        .singleElement()
        .satisfies(
            entry -> {
              assertThat(entry.status()).as(entry.message()).isEqualTo(Verdict.FAILED);
              assertThat(entry.failures()).isEqualTo(rounds);
              assertThat(entry.causes()).allMatch(Cause::canBeExcused);
            });
    assertThat(Files.readString(out.resolve("journal.jsonl"))).contains(words);
  }

  @Test
  void aFaultWhileTheModuleLoadsFailsOneTestOnly() {
    Tool run = run("protocol/init", "--param", "mistake=warn-at-load", "--repeat", 3);

    assertThat(run.out()).contains("while the module was loaded, before this test", "WARNING");
    assertThat(entries())
        .singleElement()
        .extracting(Summary.Entry::runs, Summary.Entry::failures)
        .containsExactly(3, 1);
  }

  @Test
  void aLeakOnThePeerIsFoundAtTheUnloadAndCanBeListed(@TempDir Path folder) throws IOException {
    String test = "peer/transfer-slice[op=put,slice=0,direction=out]";
    Tool run = run(test, "--param", "mistake=leak-at-import");

    assertThat(run.status()).as(run.out()).isEqualTo(1);
    assertThat(run.out()).contains("FAILED kernel/module-unload", "memory still held at unload");

    Path list = Files.writeString(folder.resolve("list"), Tool.call("known-failures", out).out());
    Tool excused = run(test, "--param", "mistake=leak-at-import", "--known-failures", list);

    assertThat(excused.status()).as(excused.out()).isZero();
    assertThat(excused.out()).contains("1 known failure").doesNotContain("no test matches");
  }

  @Test
  void anEarlierTestsLeakIsNotBlamedOnTheOneThatUnloads() {
    runOnOneFabric(
        "uuid/alias lifecycle/module-bad-parameter", "--param", "mistake=leak-at-import");

    assertThat(entries())
        .filteredOn(entry -> entry.status() != Verdict.PASSED)
        .extracting(Summary.Entry::id)
        .containsExactly("kernel/module-unload");
  }

  @Test
  void aKnownFailureDoesNotEndTheGuestOfAnEarlierLeak(@TempDir Path folder) throws IOException {
    String listed = "atomics/boundaries[op=add,bits=32,fetch=true,via=ring]";
    Path list = Files.writeString(folder.resolve("list"), listed + " the bridge adds 64 bits\n");

    runOnOneFabric(
        "uuid/alias " + listed,
        "--param",
        "mistake=leak-at-import",
        "--defect",
        "wide-add",
        "--known-failures",
        list);

    assertThat(entries())
        .extracting(entry -> entry.id() + " " + entry.status())
        .containsExactly(
            "uuid/alias passed", listed + " known failure", "kernel/module-unload failed");
  }

  @Test
  @Tag("nightly")
  void aKernelThatSpinsForEverCostsOneTest() {
    Tool run =
        run(
            "protocol/nop-request memory/register[kind=local]",
            "--param",
            "mistake=spin",
            "--guest-cpus",
            1,
            "--timeout",
            3,
            "--watchdog",
            3);

    assertThat(run.out()).contains("The guest hung", "1 passed, 1 failed");
  }

  @Test
  void aKilledQemuIsNoVerdict(@TempDir Path folder) throws IOException {
    Object[] hanging =
        OwnDriver.command(
            "run", "--out", out, "--test", "protocol/nop-request", "--param", "mistake=hang");
    try (ToolProcess run = new ToolProcess(folder, hanging)) {
      Path journal = out.resolve("journal.jsonl");
      assertThat(Deadline.spinUntil(ToolProcess.TIMEOUT, () -> hasStarted(journal))).isTrue();

      run.process.children().forEach(ProcessHandle::destroyForcibly);

      assertThat(run.awaitStatus()).as(run.output()).isEqualTo(125);
      assertThat(run.output()).contains("QEMU ended", "0 failed");
    }
  }

  @Test
  void kvmIsRefusedWithTheReason() {
    Tool run = run("protocol/init", "--kvm");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("cannot use --kvm", "qtest");
  }

  private static boolean hasStarted(Path journal) {
    try {
      return Files.readString(journal).contains("\"started\"");
    } catch (IOException notYet) {
      return false;
    }
  }
}
