package org.zhpetest.suites.queues;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.CommandKind;
import org.zhpetest.suites.internal.Messages;

/**
 * FENCE and SYNC. Unfenced commands may run and complete in any order, so each test gives disorder
 * many chances.
 */
@Tag("queues")
@ZhpeSuite("queues")
final class OrderingSuite {
  private static final int ROUNDS = 40;
  private static final String FENCE =
      "Does FENCE hold a command until all earlier ones of its queue have completed?";

  @ZhpeTest(
      id = "fence-completion",
      rule = "A fenced command completes after all earlier ones.",
      inferred = FENCE)
  void fencedCommandCompletesLast(
      @Sweep({1, 8, 62}) int earlier, Rig rig, Responder responder, CommandQueue queue) {
    CommandKind.Batch batch = CommandKind.GET.prepare(earlier, rig, responder);
    for (int round = 0; round < ROUNDS; round++) {
      List<Command> commands = new ArrayList<>(batch.commands(0, earlier));
      commands.add(new Command().nop().fenced());

      assertLastCompletesLast(queue.submitTogether(commands), queue);
    }
  }

  @ZhpeTest(
      id = "fence-any-command",
      rule = "A fence holds a command of any kind.",
      inferred = FENCE)
  void fence(@Sweep Operation op, Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    RemoteRegion remote = sender.importRegion(responder.buffer(rig.background(128)));
    LocalBuffer local = sender.buffer(rig.payload(64));
    Command last =
        switch (op) {
          case NOP -> new Command().nop();
          case SYNC -> new Command().sync();
          case ENQA -> Messages.to(responder.inbox(64), Bytes.of(new byte[0]));
          case PUT -> new Command().put(local.at(0), remote.at(0), 64);
          case GET -> new Command().get(remote.at(0), local.at(0), 64);
          case PUT_IMM -> new Command().putImmediate(remote.at(0), new byte[8]);
          case GET_IMM -> new Command().getImmediate(remote.at(0), 8);
          case CAS -> new Command().compareAndSwap(Width.BITS_64, remote.at(0), 1, 2);
          default -> new Command().atomic(op, Width.BITS_64, remote.at(0), 1);
        };
    List<Command> commands =
        new ArrayList<>(Collections.nCopies(8, new Command().getImmediate(remote.at(64), 32)));
    commands.add(last.fenced());

    for (int round = 0; round < 12; round++) {
      assertLastCompletesLast(queue.submitTogether(commands), queue);
    }
  }

  @ZhpeTest(
      id = "fence-write-after-write",
      rule = "Of two writes to one place, the fenced second one stays.",
      inferred = FENCE)
  void writeAfterWrite(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    long size = 2048;
    FarBuffer far = responder.buffer(rig.background(size));
    RemoteRegion remote = sender.importRegion(far);
    LocalBuffer bulk = sender.buffer(rig.background(size));
    for (int round = 0; round < ROUNDS; round++) {
      Bytes last = rig.payload(8);

      Command first = new Command().put(bulk.at(0), remote.at(0), size);
      Command second = new Command().putImmediate(remote.at(size - 8), last.toArray());
      queue.submitTogether(List.of(first, second.fenced(), new Command().sync()));
      queue.awaitAll();

      assertThat(far).holds(size - 8, last);
    }
  }

  @ZhpeTest(
      id = "fence-read-after-write",
      rule = "A fenced read sees what an earlier command wrote.",
      inferred = FENCE)
  void readAfterWrite(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    RemoteRegion remote = sender.importRegion(responder.buffer(rig.background(64)));
    for (int round = 0; round < ROUNDS; round++) {
      Bytes payload = rig.payload(32);

      Command write = new Command().putImmediate(remote.at(0), payload.toArray());
      Command read = new Command().getImmediate(remote.at(0), 32).fenced();
      assertThat(queue.submitTogether(List.of(write, read)).get(1).await()).returned(payload);
    }
  }

  @ZhpeTest(
      id = "fence-write-after-read",
      rule = "A read does not see what a later, fenced command writes.",
      inferred = FENCE)
  void writeAfterRead(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    FarBuffer far = responder.buffer(rig.background(32));
    RemoteRegion remote = sender.importRegion(far);
    Bytes current = far.initial();
    for (int round = 0; round < ROUNDS; round++) {
      Bytes next = rig.payload(32);

      Command read = new Command().getImmediate(remote.at(0), 32);
      Command write = new Command().putImmediate(remote.at(0), next.toArray()).fenced();
      List<Pending> pair = queue.submitTogether(List.of(read, write, new Command().sync()));
      queue.awaitAll();

      assertThat(pair.get(0).await()).returned(current);
      current = next;
    }
  }

  @ZhpeTest(
      id = "sync-after-get",
      rule = "When a SYNC completes, the data of all earlier GETs is in memory.",
      sourced = "driver.py main")
  void syncAfterGets(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    int gets = 16;
    int size = 256;
    FarBuffer far = responder.buffer(rig.payload((long) gets * size));
    RemoteRegion remote = sender.importRegion(far);
    LocalBuffer local = sender.buffer(rig.background(far.length()));
    for (int round = 0; round < ROUNDS; round++) {
      local.initial().copyTo(local.memory(), 0);
      List<Command> commands = new ArrayList<>();
      for (long at = 0; at < far.length(); at += size) {
        commands.add(new Command().get(remote.at(at), local.at(at), size));
      }
      commands.add(new Command().sync());

      List<Pending> submitted = queue.submitTogether(commands);
      submitted.get(gets).await();

      assertThat(local).hasSameBytesAs(far.initial());
      assertLastCompletesLast(submitted, queue);
    }
  }

  private static void assertLastCompletesLast(List<Pending> submitted, CommandQueue queue) {
    queue.awaitAll();
    Pending fenced = submitted.get(submitted.size() - 1);
    for (Pending earlier : submitted) {
      String failure = "A fenced command overtook an earlier one%n  fenced:  %s%n  earlier: %s";
      Checks.check(earlier.arrival() <= fenced.arrival(), failure, fenced, earlier);
    }
  }
}
