package org.zhpetest.suites.queues;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.Width;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;

/** What holds for all commands, tried on each of them. */
@Tag("queues")
@ZhpeSuite("queues")
final class EveryCommandSuite {
  private static final int ROUNDS = 12;
  private static final int EARLIER = 8;
  private static final int INDICES = 1 << 16;

  @ZhpeTest(
      id = "fence-any-command",
      rule = "A fence holds a command of any kind.",
      inferred = "Does FENCE hold a command until all earlier ones of its queue have completed?")
  void fence(@Sweep Operation op, Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    RemoteRegion remote = sender.importRegion(responder.buffer(rig.background(128)));
    LocalBuffer local = sender.buffer(rig.payload(64));
    Command last =
        switch (op) {
          case NOP -> new Command().nop();
          case SYNC -> new Command().sync();
          case ENQA -> {
            Inbox inbox = responder.inbox(64);
            yield new Command().enqueue(inbox.gcid(), inbox.context(), new byte[0]);
          }
          case PUT -> new Command().put(local.at(0), remote.at(0), 64);
          case GET -> new Command().get(remote.at(0), local.at(0), 64);
          case PUT_IMM -> new Command().putImmediate(remote.at(0), new byte[8]);
          case GET_IMM -> new Command().getImmediate(remote.at(0), 8);
          case CAS -> new Command().compareAndSwap(Width.BITS_64, remote.at(0), 1, 2);
          default -> new Command().atomic(op, Width.BITS_64, remote.at(0), 1);
        };
    List<Command> commands =
        new ArrayList<>(
            Collections.nCopies(EARLIER, new Command().getImmediate(remote.at(64), 32)));
    commands.add(last.fenced());

    for (int round = 0; round < ROUNDS; round++) {
      List<Pending> submitted = queue.submitTogether(commands);
      queue.awaitAll();
      assertThat(submitted.stream().map(Pending::arrival))
          .as("the order of completion, with the fenced command last")
          .allMatch(place -> place <= submitted.get(EARLIER).arrival());
    }
  }

  @ZhpeTest(
      id = "completion-index",
      rule = "A completion echoes all 16 bits of its command's index, and the largest rings wrap.",
      sourced = "zhpe_uapi.h zhpe_hw_wq_hdr")
  void index(Rig rig, Sender sender) {
    XdmQueue queue = sender.device().xdmQueue(INDICES);
    Command nop = new Command().nop();
    Completion completion = new Completion();
    int batch = 1000;

    // The queue refuses a completion whose index is not outstanding.
    for (int sent = 0; sent <= INDICES; sent += batch) {
      for (int i = 0; i < batch; i++) {
        queue.post(nop);
      }
      queue.ring();
      while (queue.outstanding() > 0) {
        if (!queue.poll(completion, rig.timeout())) {
          throw rig.timedOut("No completion", "\n" + queue.dump());
        }
        if (completion.status() != Status.SUCCESS) {
          throw new AssertionError("A NOP failed: " + completion);
        }
      }
      rig.step(sent + batch + " NOPs have completed");
    }
  }
}
