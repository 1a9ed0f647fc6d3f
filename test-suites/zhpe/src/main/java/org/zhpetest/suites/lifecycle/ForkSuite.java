package org.zhpetest.suites.lifecycle;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawQueue;

/** A forked copy inherits the descriptor, and nothing else. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class ForkSuite {
  @ZhpeTest(
      id = "fork-drops-mappings",
      rule = "A forked copy has none of the device's mappings, and its parent keeps them.",
      sourced = "zhpe_core.c zhpe_mmap")
  void dropsMappings(@Sweep QueueKind kind, Child child) {
    Client client = new Client(child.rig());
    List<Memory> mappings = new ArrayList<>();
    kind.allocate(client, 0).areas().forEach(area -> mappings.add(area.map(client)));
    mappings.add(
        client.file().mmap(client.init().localSharedOffset(), client.init().localSharedSize()));
    Memory ordinary = child.rig().memory(PAGE_BYTES);

    child.inForkedCopy(
        copy -> {
          assertThat(copy.loadFaults(ordinary)).as("ordinary memory faults in the copy").isFalse();
          assertThat(mappings).as("the mappings fault in the copy").allMatch(copy::loadFaults);
        });

    assertThat(mappings).as("the mappings fault in the parent").noneMatch(child.rig()::loadFaults);
  }

  @ZhpeTest(
      id = "fork-opens-its-own",
      rule =
          "A forked copy has no poll devices until it opens the device, which gives it a UUID of"
              + " its own.",
      sourced = "zhpe_core.c zhpe_open")
  void opensItsOwn(Child child, Client client) {
    Client parent = new Client(child.rig());
    HeldQueue parents = HeldQueue.by(parent);
    List<HeldQueue> ofCopy = new ArrayList<>();

    child.inForkedCopy(
        copy -> {
          assertFailsWith(Errno.ENOENT, () -> copy.host().openPoll(parents.info().irqVector()));
          Client own = new Client(copy);
          assertThat(own.init().uuid()).isNotEqualTo(parent.init().uuid());
          ofCopy.add(HeldQueue.by(own));
        });

    ofCopy.get(0).assertFreeFor(client);
    parents.assertTakenFor(client);
  }

  @ZhpeTest(
      id = "fork-exit-is-harmless",
      rule = "The exit of a forked copy leaves its parent's queues, regions and imports working.",
      sourced = "zhpe_core.c zhpe_release",
      needs = Need.LOOPBACK)
  void exitIsHarmless(Rig rig, Child child) {
    Exporter other = Exporter.in(rig);
    Exporter parent = Exporter.in(child.rig());
    Import ofOther = parent.reach(other);
    Import ofParent = other.reach(parent);
    XdmQueue queue = new XdmQueue(parent.client().raw(), new Request.XqAlloc(2, 0));

    child.inForkedCopy(copy -> {});

    RawQueue.succeed(rig, queue, new Command().nop());
    parent.assertReaches(ofOther, other);
    other.assertReaches(ofParent, parent);
  }

  @ZhpeTest(
      id = "fork-holds-the-file",
      rule = "A file is released only when the last process that holds it has closed it.",
      sourced = "zhpe_core.c zhpe_release")
  void holdsTheFile(Child child, Client client) {
    Client parent = new Client(child.rig());
    HeldQueue queue = HeldQueue.by(parent);
    Runnable killCopy = child.forkIdleCopy();
    parent.close();
    queue.assertTakenFor(client);

    killCopy.run();

    queue.assertFreeFor(client);
    assertThat(new Client(child.rig()).init().uuid()).isNotEqualTo(parent.init().uuid());
  }
}
