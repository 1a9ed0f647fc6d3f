package org.zhpetest.suites.queues;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.ModuleParameters;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Register;

/** What a queue's registers say while it is used, and after. */
@Tag("queues")
@ZhpeSuite("queues")
final class QueueStatusSuite {
  private static final int ENTRIES = 64;
  private static final long DONT_STOP_ON_COMMAND_ERROR = 1 << 11;
  private static final Duration LONG_ENOUGH_TO_RUN = Duration.ofMillis(20);

  @ZhpeTest(
      id = "registers-progress",
      rule =
          "The bridge's indices follow the commands and messages, and its toggles flip at each"
              + " wrap.",
      sourced = "zhpe_msg.c msg_rdm_head_commit")
  void progress(@Sweep({1, 63, 64, 130}) int messages, CommandQueue queue, ReceiveQueue inbox) {
    for (int i = 0; i < messages; i++) {
      queue.run(new Command().enqueue(inbox.gcid(), inbox.context(), new byte[0]));
      inbox.receive(Inbox.Wait.SPIN);
    }
    queue.stop();
    inbox.stop();

    long index = messages % ENTRIES;
    long toggle = 1L - messages / ENTRIES % 2;
    Memory registers = queue.xdm().registers();
    Register.XDM_COMMAND_HEAD.assertHolds(registers, index);
    Register.XDM_COMPLETION_TAIL.assertHolds(registers, index);
    Register.XDM_TOGGLE.assertHolds(registers, toggle);
    Register.XDM_IN_FLIGHT.assertHolds(registers, 0);
    Register.XDM_ERROR.assertHolds(registers, 0);
    Register.RDM_TAIL.assertHolds(inbox.rdm().registers(), index);
    Register.RDM_TOGGLE.assertHolds(inbox.rdm().registers(), toggle);
  }

  @ZhpeTest(
      id = "stop-drains",
      rule = "Once a stopped queue is inactive, each command that it took has completed.",
      inferred = "Does a queue stay active until all commands that it has fetched have completed?")
  void stopDrains(CommandQueue queue) {
    Memory registers = queue.xdm().registers();
    for (int round = 0; round < 40; round++) {
      List<Command> nops = Collections.nCopies(queue.xdm().capacity(), new Command().nop());
      queue.submitTogether(nops).get(0).await();
      queue.stop();

      Register.XDM_COMPLETION_TAIL.assertHolds(
          registers, Register.XDM_COMMAND_HEAD.read(registers));
      Register.XDM_IN_FLIGHT.assertHolds(registers, 0);
      queue.xdm().start();
      queue.awaitAll();
    }
  }

  @ZhpeTest(
      id = "error-halts",
      rule =
          "If the driver leaves dis_sqoce clear, a failed command halts its queue with the error"
              + " bit set, until it is stopped and started.",
      inferred = "Does a queue halt at an error while bit 11 of XDM_REQUEST_CFG is clear?")
  void errorHalts(Rig rig, Sender sender) {
    ModuleParameters parameters = rig.parameters();
    long mayBeSet =
        parameters.number("xdm_request_cfg_bits") | parameters.number("xdm_request_cfg_mask");
    boolean halts = (mayBeSet & DONT_STOP_ON_COMMAND_ERROR) == 0;
    rig.require(halts, "the driver loaded with xdm_request_cfg_bits=0");
    XdmQueue queue = sender.device().xdmQueue(ENTRIES);
    Completion completion = new Completion();
    RawQueue.succeed(rig, queue, new Command().nop());

    queue.submit(new Command().word(0, 0x7f));
    assertThat(queue.poll(completion, rig.timeout())).as("the unknown command completes").isTrue();
    queue.submit(new Command().nop());

    assertThat(queue.poll(completion, LONG_ENOUGH_TO_RUN)).as("the next one runs").isFalse();
    assertThat(queue.hasError()).as("the error bit").isTrue();

    assertThat(queue.stop(rig.timeout())).as("the queue becomes inactive").isTrue();
    queue.start();

    boolean resumed = queue.poll(completion, rig.timeout());
    assertThat(resumed).as("the next one runs after a restart").isTrue();
    assertThat(queue.hasError()).as("the error bit after a restart").isFalse();

    queue.submit(new Command().word(0, 0x7f));
    assertThat(queue.poll(completion, rig.timeout())).as("another unknown one completes").isTrue();
    assertThat(queue.stop(rig.timeout())).as("the queue becomes inactive").isTrue();
    queue.start();
    BooleanSupplier clear =
        () -> !queue.hasError() && Register.XDM_ACTIVE.read(queue.registers()) == 0;
    if (!Deadline.spinUntil(rig.timeout(), clear)) {
      throw rig.timedOut("A restart did not clear an empty queue's status", queue.dump());
    }
  }

  @ZhpeTest(
      id = "registers-freed",
      rule =
          "A freed queue is under master stop with its registers cleared, but for a receive queue's"
              + " head of 1.",
      sourced = "zhpe_queue.c clear_rdm_qcm")
  void freed(@Sweep QueueKind kind, Client client) {
    QueueKind.Allocated queue = kind.allocate(client, 0);
    try (Memory registers = queue.mapRegisters(client)) {
      client.ok(queue.free());

      for (Register register : Register.values()) {
        if (register.name().startsWith(kind.name())) {
          boolean set = register.name().endsWith("MASTER_STOP") || register == Register.RDM_HEAD;
          register.assertHolds(registers, set ? 1 : 0);
        }
      }
    }
  }
}
