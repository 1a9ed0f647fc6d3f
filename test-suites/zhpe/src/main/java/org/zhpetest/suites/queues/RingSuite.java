package org.zhpetest.suites.queues;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.BadCommand;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.CommandKind;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Slices;

/** How commands get into a queue and completions out of it. */
@Tag("queues")
@ZhpeSuite("queues")
final class RingSuite {
  private static final int LAPS = 3;
  private static final int INDICES = 1 << 16;
  private static final Duration LONG_ENOUGH_TO_RUN = Duration.ofMillis(20);

  @ZhpeTest(
      id = "nop",
      rule = "A NOP completes, with or without a fence.",
      sourced = "driver.py main")
  void nop(@Sweep Route via, @Sweep boolean fence, @Sweep({0, 1, 2, 3}) int slice, Rig rig) {
    CommandQueue queue =
        rig.sender().commandQueue(new Request.XqAlloc(256, Slices.demand(rig, slice)));

    Command nop = new Command().nop();
    queue.submit(via, fence ? nop.fenced() : nop).await(Status.SUCCESS);
  }

  @ZhpeTest(
      id = "sync",
      rule = "A SYNC completes on an idle queue.",
      sourced = "zhpeq.h zhpeq_tq_sync")
  void sync(@Sweep Route via, CommandQueue queue) {
    queue.submit(via, new Command().sync()).await(Status.SUCCESS);
  }

  @ZhpeTest(
      id = "laps",
      rule = "Each command runs and completes once, as both rings wrap and the valid bit flips.",
      sourced = "zhpe_uapi.h zhpe_cqe_valid")
  void laps(
      @Sweep CommandKind op, @Sweep Route via, Rig rig, Responder responder, CommandQueue queue) {
    int count = LAPS * queue.xdm().info().cmplq().ent() + 5;
    CommandKind.Batch batch = op.prepare(count, rig, responder);

    List<Pending> submitted = new ArrayList<>();
    batch.commands(0, count).forEach(command -> submitted.add(queue.submit(via, command)));

    batch.check(submitted, queue);
  }

  @ZhpeTest(
      id = "laps-by-size",
      rule = "Rings of any size wrap, also when the completion ring is the longer one.",
      sourced = "zhpe_queue.c xdm_qcm_setup")
  void lapsBySize(
      @Sweep({64, 256, 4096}) int commands,
      @Sweep({1, 4}) int completionsPerCommand,
      Sender sender) {
    int completions = commands * completionsPerCommand;
    CommandQueue queue = sender.commandQueue(new Request.XqAlloc(commands, completions, 0, 0, 0));
    Response.XqInfo info = queue.xdm().info();
    int count = LAPS * info.cmplq().ent() + 5;

    for (int i = 0; i < count; i++) {
      queue.submit(new Command().nop());
    }
    queue.awaitAll();

    Memory registers = queue.xdm().registers();

    Register.XDM_COMMAND_HEAD.assertHolds(registers, count % info.cmdq().ent());
    Register.XDM_COMPLETION_TAIL.assertHolds(registers, count % info.cmplq().ent());
  }

  @ZhpeTest(
      id = "completion-index",
      rule = "A completion echoes all 16 bits of its command's index, and the largest rings wrap.",
      sourced = "zhpe_uapi.h zhpe_hw_wq_hdr")
  void index(Rig rig, Sender sender) {
    XdmQueue queue = sender.device().xdmQueue(INDICES);
    Command nop = new Command().nop();

    int batch = 1000;

    // The queue refuses a completion whose index is not outstanding.
    for (int sent = 0; sent <= INDICES; sent += batch) {
      for (int i = 0; i < batch; i++) {
        queue.post(nop);
      }
      queue.ring();
      while (queue.outstanding() > 0) {
        Completion completion = RawQueue.await(rig, queue, nop);
        Checks.check(completion.status() == Status.SUCCESS, "A NOP failed: %s", completion);
      }
      rig.step(sent + batch + " NOPs have completed");
    }
  }

  @ZhpeTest(
      id = "doorbell",
      rule = "One write of the tail starts any number of commands, up to a full ring.",
      sourced = "zhpe.py queue_cmds")
  void doorbell(
      @Sweep({2, 17, 63}) int commands, Rig rig, Responder responder, CommandQueue queue) {
    CommandKind.Batch batch = CommandKind.ADD.prepare(LAPS * commands, rig, responder);
    List<Pending> submitted = new ArrayList<>();

    for (int first = 0; first < LAPS * commands; first += commands) {
      submitted.addAll(queue.submitTogether(batch.commands(first, commands)));
    }

    batch.check(submitted, queue);
  }

  @ZhpeTest(
      id = "buffers-and-ring",
      rule = "Command buffers and the ring work side by side, and share one completion ring.",
      sourced = "zhpe.py get_cmpl")
  void buffersAndRing(Rig rig, Responder responder, CommandQueue queue) {
    int count = 256;
    CommandKind.Batch batch = CommandKind.ADD.prepare(count, rig, responder);

    List<Pending> submitted = new ArrayList<>();
    for (int number = 0; number < count; number++) {
      Route route = rig.random().nextBoolean() ? Route.RING : Route.BUFFER;
      submitted.add(queue.submit(route, batch.command(number)));
    }

    batch.check(submitted, queue);
  }

  @ZhpeTest(
      id = "stop",
      rule = "A stopped queue takes nothing from its ring until it is started again.",
      sourced = "libzhpeq.c ztq_stop")
  void stop(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    FarBuffer far = responder.buffer(rig.background(64));
    Bytes payload = rig.payload(8);
    Command put = new Command().putImmediate(sender.importRegion(far).at(8), payload.toArray());
    queue.run(new Command().nop());

    queue.stop();
    Pending held = queue.submit(put);
    queue.assertSilentFor(LONG_ENOUGH_TO_RUN);
    assertThat(far).isUnchanged();
    queue.xdm().start();

    held.await();
    queue.sync();
    assertThat(far).changedOnlyTo(8, payload);
  }

  @ZhpeTest(
      id = "bad-command",
      rule = "A malformed command completes with an error and changes nothing.",
      inferred =
          "Do an unknown opcode, an oversized immediate and an unknown atomic size each give an"
              + " error completion?")
  void badCommand(
      @Sweep BadCommand kind, @Sweep Route via, Rig rig, Responder responder, CommandQueue queue) {
    FarBuffer far = responder.buffer(rig.background(256));

    queue.submit(via, kind.at(rig.sender().importRegion(far).at(64))).awaitError();
    queue.sync();

    assertThat(far).isUnchanged();
  }

  @ZhpeTest(
      id = "error-does-not-stop",
      rule = "A queue keeps running after a command fails.",
      sourced = "zhpe_core.c csr_set_xdm",
      needs = Need.QUEUES_SURVIVE_ERRORS)
  void errorDoesNotStopTheQueue(@Sweep Route via, CommandQueue queue, ReceiveQueue inbox) {
    Command send = new Command().enqueue(inbox.gcid(), inbox.context(), new byte[0]);
    for (int i = 0; i < inbox.capacity(); i++) {
      queue.run(via, send);
    }

    queue.submit(via, send).await(Status.RDM_QUEUE_FULL);

    queue.run(via, new Command().nop());
    assertThat(queue.xdm().hasError()).as("the queue's error bit").isFalse();
  }
}
