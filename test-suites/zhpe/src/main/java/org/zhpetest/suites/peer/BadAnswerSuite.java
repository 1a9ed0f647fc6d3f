package org.zhpetest.suites.peer;

import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ETIME;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.REPLY;
import static org.zhpetest.suites.internal.PeerMessage.UUID_TEARDOWN;
import static org.zhpetest.suites.internal.PeerMessage.VERSION;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.DriverQueue;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.peer.ScriptedPeer.PendingImport;

/** UUID_IMPORT, when the owner's node answers late, twice, wrongly or not at all. */
@Tag("peer")
@ZhpeSuite("peer")
final class BadAnswerSuite {
  /** Well below the shortest kmsg_timeout, which is a second. */
  private static final Duration SLOW = Duration.ofMillis(200);

  private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(1);

  /** HPE's driver counts each of its sleeps as 1 ms, however long a busy host makes it. */
  private static final int TIMEOUT_STRETCH = 10;

  /** What sets an answer apart from the awaited one. */
  enum Wrong {
    NODE,
    OPCODE,
    VERSION
  }

  // Silent and late are one case, since it has to wait out kmsg_timeout.
  @ZhpeTest(
      id = "scripted-silent-then-late",
      rule =
          "UUID_IMPORT from a silent node gives ETIME after kmsg_timeout. The late answer is"
              + " dropped, and not taken for that of the next import.",
      sourced = "zhpe_msg.c msg_wait_timeout")
  void silentThenLate(Rig rig, Client client) throws InterruptedException {
    ScriptedPeer peer = ScriptedPeer.of(rig, client);
    Duration timeout = DriverQueue.timeout(rig);
    rig.require(
        timeout.compareTo(LONGEST_TIMEOUT) <= 0,
        "a kmsg_timeout of at most " + LONGEST_TIMEOUT.toSeconds() + ", since it waits that long");
    Duration limit = timeout.multipliedBy(TIMEOUT_STRETCH);
    long start = System.nanoTime();

    PendingImport ignored = peer.startImport();
    rig.step("the scripted node stays silent");
    rig.expectSilence(limit.plus(rig.timeout()));
    if (!ignored.call().endsWithin(limit.plus(rig.timeout()))) {
      throw rig.timedOut(
          "UUID_IMPORT from a silent node did not return",
          "after " + TIMEOUT_STRETCH + " times kmsg_timeout had passed");
    }

    Duration waited = Duration.ofNanos(System.nanoTime() - start);
    assertThat(ignored.call().result(rig)).hasStatus(ETIME);
    // Only half, since a guest's clock is not the test's.
    assertThat(waited)
        .as("the wait before ETIME, with a kmsg_timeout of %d s", timeout.toSeconds())
        .isGreaterThan(timeout.dividedBy(2));

    peer.answer(ignored.request(), OK);
    peer.awaitDriver();
    PendingImport next = peer.startImport();
    peer.answer(ignored.request(), OK);
    assertStillWaits(rig, peer, next);
  }

  @ZhpeTest(
      id = "scripted-slow",
      rule = "UUID_IMPORT waits for an answer that is slow but within kmsg_timeout, and succeeds.",
      sourced = "zhpe_msg.c msg_wait_timeout")
  void slow(Rig rig, Client client) throws InterruptedException {
    ScriptedPeer peer = ScriptedPeer.of(rig, client);
    PendingImport pending = peer.startImport();

    rig.step("the scripted node waits for " + SLOW.toMillis() + " ms");
    Thread.sleep(SLOW.toMillis());

    pending.call().assertWaiting(rig);
    peer.grant(pending);
  }

  @ZhpeTest(
      id = "scripted-answers-twice",
      rule =
          "An answer that comes twice counts once: the import succeeds, and no copy is taken for"
              + " the answer to the next.",
      sourced = "zhpe_msg.c process_msg")
  void twice(Rig rig, Client client) throws InterruptedException {
    ScriptedPeer peer = ScriptedPeer.of(rig, client);
    PendingImport first = peer.startImport();

    // These two are alike, since the source leaves open which counts if both find the import
    // waiting.
    peer.answer(first.request(), OK);
    peer.grant(first);

    PendingImport next = peer.startImport();
    peer.answer(first.request(), OK);
    assertStillWaits(rig, peer, next);
  }

  @ZhpeTest(
      id = "scripted-stray-answer",
      rule =
          "An answer with the awaited id is dropped if it comes from another node than was asked,"
              + " or has an unknown opcode or version. On vm, an unload shows that it leaked"
              + " nothing.",
      sourced = "zhpe_msg.c process_msg")
  void stray(@Sweep Wrong wrong, Rig rig) throws InterruptedException {
    if (!DriverModule.canBeUnloaded(rig)) {
      rig.step("a leak would not show, since the module cannot be unloaded");
      assertDropped(wrong, rig);
      return;
    }
    DriverModule module = new DriverModule(rig);
    module.startAfresh();
    assertDropped(wrong, rig);
    module.assertUnloadsWithoutLeak();
  }

  private static void assertDropped(Wrong wrong, Rig rig) throws InterruptedException {
    ScriptedPeer peer = ScriptedPeer.of(rig, rig.own(new Client(rig)));
    PendingImport pending = peer.startImport();
    PeerMessage granted = ScriptedPeer.replyTo(pending.request(), OK);

    switch (wrong) {
      case NODE -> peer.bystander().send(granted);
      case OPCODE -> peer.send(granted.withOpcode((UUID_TEARDOWN + 1) | REPLY));
      case VERSION -> peer.send(granted.withVersion(VERSION + 1));
    }

    assertStillWaits(rig, peer, pending);
    peer.closeClient();
  }

  /**
   * The answer that should have been dropped said OK. The true one refuses, so the status tells
   * which the driver took.
   */
  private static void assertStillWaits(Rig rig, ScriptedPeer peer, PendingImport pending)
      throws InterruptedException {
    peer.awaitDriver();
    pending.call().assertWaiting(rig);
    peer.answer(pending.request(), NO_UUID);
    assertThat(pending.call().result(rig)).hasStatus(EINVAL);

    peer.grant(peer.startImport());
  }
}
