package org.zhpetest.suites.lifecycle;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.Inbox;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.common.Transfer;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.Messages;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.TransferOp;

/** Two living processes of one node. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class IsolationSuite {
  @ZhpeTest(
      id = "foreign-queue",
      rule = "Another process's queue can be neither freed nor mapped, and keeps working.",
      sourced = "zhpe_queue.c zhpe_req_XQFREE")
  void foreignQueue(Rig rig, Child child, Client client) {
    Sender owner = child.rig().sender();
    CommandQueue commands = owner.commandQueue();
    ReceiveQueue inbox = owner.receiveQueue(new Request.RqAlloc(64, 0));

    QueueKind.Allocated xdm = QueueKind.XDM.describe(new Response.XqAlloc(commands.xdm().info()));
    QueueKind.Allocated rdm = QueueKind.RDM.describe(new Response.RqAlloc(inbox.rdm().info()));
    for (QueueKind.Allocated theirs : List.of(xdm, rdm)) {
      assertThat(client.call(theirs.free())).hasStatus(Errno.EINVAL);
      theirs.areas().forEach(area -> assertFailsWith(Errno.ENOENT, () -> area.map(client)));
    }

    Bytes payload = Messages.payload(rig);
    commands.run(Messages.to(inbox, payload));
    assertThat(inbox.receive(Inbox.Wait.POLL).payload()).hasSameBytesAs(payload);
  }

  @ZhpeTest(
      id = "foreign-memory",
      rule = "Another process's region, import and UUID cannot be freed, nor its UUID import used.",
      sourced = "zhpe_memreg.c zhpe_user_req_MR_FREE",
      needs = Need.LOOPBACK)
  void foreignMemory(Rig rig, Child child, Client client) {
    Exporter owner = Exporter.in(child.rig());
    Exporter importer = Exporter.in(rig.child().rig());
    Import imported = importer.reach(owner);

    assertThat(client.call(owner.region().free())).hasStatus(Errno.ENOENT);
    assertThat(client.call(imported.free())).hasStatus(Errno.ENOENT);
    assertThat(client.call(new Request.UuidFree(owner.uuid()))).hasStatus(Errno.ENOENT);
    assertThat(client.call(Import.requestPage(owner.uuid(), imported.rspZaddr())))
        .hasStatus(Errno.EINVAL);

    importer.assertReaches(imported, owner);
  }

  @ZhpeTest(
      id = "foreign-response",
      rule = "A response goes only to the file that made the request.",
      sourced = "zhpe_core.c queue_io_entry")
  void foreignResponse(Child child, Client client) {
    Client other = new Client(child.rig());

    other.file().write(RawDriver.encode(new Request.Feature(0), 0));

    int ours = client.file().poll(DeviceFile.POLLIN, Duration.ZERO);
    assertThat(ours).as("events of this process's file").isZero();
    int theirs = other.file().poll(DeviceFile.POLLIN, Duration.ZERO);
    assertThat(theirs).as("events of the child's").isNotZero();
  }

  @ZhpeTest(
      id = "same-address",
      rule = "Two processes' regions at one virtual address are different memory.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write",
      needs = Need.LOOPBACK)
  void sameAddress(Rig rig, Child child) {
    long address = Addresses.vacant(rig);
    Exporter ours = Exporter.of(rig, Addresses.pageAt(rig, address));
    Exporter theirs = Exporter.of(child.rig(), Addresses.pageAt(child.rig(), address));
    Import ofTheirs = ours.reach(theirs);
    Bytes payload = rig.payload(PAGE_BYTES);
    payload.copyTo(ours.page(), 0);

    Command put = new Command().put(ours.region().local(rig), ofTheirs.reqAddr() + 64, 64);
    RawQueue.run(rig, ours.client(), put);

    assertThat(Bytes.of(theirs.page())).holds(64, payload.range(0, 64));
    assertThat(Bytes.of(ours.page())).hasSameBytesAs(payload);
    theirs.reach(ours);
  }

  @ZhpeTest(
      id = "own-counters",
      rule = "Each process acknowledges interrupts for itself.",
      sourced = "zhpe_intr.c zhpe_poll_poll")
  void ownCounters(Rig rig, Child child, Sender sender, CommandQueue queue) {
    int slice = rig.slices().get(0);
    ReceiveQueue ours = sender.receiveQueue(new Request.RqAllocSpecific(64, 254 * 4 + slice));
    ReceiveQueue theirs =
        child.rig().sender().receiveQueue(new Request.RqAllocSpecific(64, 255 * 4 + slice));
    theirs.interrupt().acknowledge();

    queue.run(new Command().enqueue(ours.gcid(), ours.context(), new byte[1]));
    ours.receive(Inbox.Wait.POLL);

    assertThat(ours.interrupt().await(Duration.ZERO)).as("readable once acknowledged").isFalse();
    boolean readable = theirs.interrupt().await(Duration.ZERO);
    assertThat(readable).as("readable for the vector's other user").isTrue();
  }

  @ZhpeTest(
      id = "transfer",
      rule = "PUT and GET move data between two processes of one node.",
      sourced = "edgetest.c do_client_op",
      needs = Need.LOOPBACK)
  void transfer(
      @Sweep TransferOp op,
      @Sweep({1, 4097, 1 << 20}) long bytes,
      Rig rig,
      Child child,
      Sender sender,
      CommandQueue queue) {
    new Transfer(op, bytes, 3, 61, Route.RING).check(rig, queue, child.responderTo(sender)::buffer);
  }
}
