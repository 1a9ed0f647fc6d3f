package com.example;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;

/** What a program that leaves records in another's memory relies on: the suite "mailbox". */
final class MailboxTest {
  @ZhpeTest(
      id = "deliver",
      rule = "PUT changes only the addressed bytes.",
      sourced = "driver.py main")
  void deliver(
      @Sweep({1, 4096}) long bytes,
      Rig rig,
      Sender sender,
      Responder responder,
      CommandQueue queue) {
    LocalBuffer letter = sender.buffer(rig.payload(bytes));
    FarBuffer mailbox = responder.buffer(rig.background(bytes + 100));

    queue.run(new Command().put(letter.at(0), sender.importRegion(mailbox).at(13), bytes));
    queue.sync();

    assertThat(mailbox).changedOnlyTo(13, letter.initial());
  }

  @ZhpeTest(
      id = "restart",
      rule = "A dead process's receive queue is free again.",
      sourced = "zhpe_core.c zhpe_release")
  void restart(@Sweep Child.End by, Child child, Client client) {
    int context = new Client(child.rig()).ok(new Request.RqAlloc(2, 0)).info().rspctxid();

    child.end(by);

    assertThat(client.call(new Request.RqAllocSpecific(2, context))).succeeded();
  }
}
