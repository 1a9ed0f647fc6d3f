package org.zhpetest.suites.internal;

import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;

/** Single commands for a {@link Client}, each on its own queue, so that errors halt nothing. */
public final class RawQueue {
  private RawQueue() {}

  /** Runs a command that must succeed, and makes its data visible. */
  public static Completion run(Rig rig, Client client, Command command) {
    try (XdmQueue queue = new XdmQueue(client.raw(), new Request.XqAlloc(2, 0))) {
      Completion completion = succeed(rig, queue, command);
      succeed(rig, queue, new Command().sync());
      return completion;
    }
  }

  /** Fails the test if a requester address can be read. A read harms nobody who has it now. */
  public static void assertUnreachable(Rig rig, Client client, long address) {
    assertUnreachable(rig, client, address, 1);
  }

  /** Fails the test if all of a few bytes can be read. */
  public static void assertUnreachable(Rig rig, Client client, long address, int bytes) {
    rig.expectRefusedDma();
    try (XdmQueue queue = new XdmQueue(client.raw(), new Request.XqAlloc(2, 0))) {
      Command read = new Command().getImmediate(address, bytes);
      boolean failed = complete(rig, queue, read).status() != Status.SUCCESS;
      Checks.check(failed, "Expected an error status but %s succeeded", read);
    }
  }

  /** Runs a command that must succeed on a queue with nothing outstanding. */
  public static Completion succeed(Rig rig, XdmQueue queue, Command command) {
    Completion completion = complete(rig, queue, command);
    boolean succeeded = completion.status() == Status.SUCCESS;
    Checks.check(succeeded, "Expected %s to succeed but got %s", command, completion);
    return completion;
  }

  private static Completion complete(Rig rig, XdmQueue queue, Command command) {
    queue.submit(command);
    Completion completion = await(rig, queue, command);
    rig.step(command + " => " + completion);
    return completion;
  }

  /** Takes the next completion, which should be that of {@code command}. */
  public static Completion await(Rig rig, XdmQueue queue, Command command) {
    Completion completion = new Completion();
    if (!queue.poll(completion, rig.timeout())) {
      throw rig.timedOut("No completion", "for " + command + "\n" + queue.dump());
    }
    return completion;
  }
}
