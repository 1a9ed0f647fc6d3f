package org.zhpetest.suites.lifecycle;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Status;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.ReceiveQueue;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Exporter;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.Messages;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;

/** What a process's end means to those that it shared memory with, on its node or on another. */
@Tag("lifecycle")
@ZhpeSuite(value = "lifecycle", betweenNodes = true)
final class TeardownSuite {
  private static final String TEARDOWN = "zhpe_uuid.c zhpe_teardown_remote_uuid";
  private static final int SIGBUS = 7;

  /** Together they keep a bridge busy for longer than a process takes to end. */
  private static final int PUTS = 2047;

  private static final long PUT_BYTES = 1 << 20;

  @ZhpeTest(
      id = "owner-ends",
      rule = "When a process ends, its importers lose its UUID and their imports of its memory.",
      sourced = TEARDOWN,
      needs = {Need.LOOPBACK, Need.DRIVER_MESSAGES})
  void ownerEnds(@Sweep Child.End by, Rig rig, Child child) {
    Exporter importer = Exporter.in(rig);
    Exporter owner = Exporter.in(child.rig());
    Import imported = importer.reach(owner);

    child.end(by);

    Client client = importer.client();
    RawQueue.assertUnreachable(rig, client, imported.reqAddr());
    assertThat(client.call(imported.free())).hasStatus(Errno.ENOENT);
    assertThat(client.call(Import.requestPage(owner.uuid(), imported.rspZaddr())))
        .hasStatus(Errno.EINVAL);
    assertThat(client.call(new Request.UuidFree(owner.uuid()))).hasStatus(Errno.ENOENT);
  }

  @ZhpeTest(
      id = "importer-ends",
      rule =
          "When an importer ends, the owner's memory stays as it is, and can be imported by the"
              + " next.",
      sourced = "zhpe_uuid.c zhpe_notify_remote_uuids",
      needs = {Need.LOOPBACK, Need.DRIVER_MESSAGES})
  void importerEnds(@Sweep Child.End by, Rig rig, Child child) {
    Exporter owner = Exporter.in(rig);
    Exporter.in(child.rig()).reach(owner);
    Bytes before = Bytes.of(owner.page().read(0, (int) PAGE_BYTES));

    child.end(by);

    assertThat(Bytes.of(owner.page())).hasSameBytesAs(before);
    rig.require(rig.parameters().isSet("genz_loopback"), "genz_loopback=1, for the next importer");
    Exporter.in(rig.child().rig()).reach(owner);
  }

  @ZhpeTest(
      id = "bystanders",
      rule = "Of processes that all import each other, one's end takes nothing from the others.",
      sourced = TEARDOWN,
      needs = {Need.LOOPBACK, Need.DRIVER_MESSAGES})
  void bystanders(@Sweep Child.End by, Rig rig, Child child) {
    rig.require(rig.parameters().isSet("genz_loopback"), "genz_loopback=1, for the bystanders");
    Exporter first = Exporter.in(rig);
    Exporter second = Exporter.in(rig.child().rig());
    Exporter leaver = Exporter.in(child.rig());
    Import ofSecond = first.reach(second);
    Import ofFirst = second.reach(first);
    // On one node these share requester entries with the two above.
    for (Exporter other : List.of(first, second)) {
      leaver.reach(other);
      other.reach(leaver);
    }

    child.end(by);

    first.assertReaches(ofSecond, second);
    second.assertReaches(ofFirst, first);
    assertThat(first.client().call(ofSecond.free())).succeeded();
    first.assertReaches(
        Import.page(rig, first.client(), second.uuid(), second.region().rspZaddr()), second);
  }

  @ZhpeTest(
      id = "target-ends-under-traffic",
      rule = "Commands to a process that ends meanwhile all complete, and later ones fail.",
      inferred = "Does a command complete when its ZMMU entries and its PASID go away under it?",
      needs = {
        Need.LOOPBACK,
        Need.DRIVER_MESSAGES,
        Need.QUEUES_SURVIVE_ERRORS,
        Need.EXPENDABLE_BRIDGE
      })
  void targetEndsUnderTraffic(@Sweep Child.End by, Rig rig, Child child, Sender sender) {
    long bytes = rig.has(Need.IOMMU) ? PUT_BYTES : PAGE_BYTES;
    long address = Addresses.vacant(rig);
    child.rig().requireLockedMemory(bytes);
    Exporter owner = Exporter.of(child.rig(), Addresses.memoryAt(child.rig(), address, bytes));
    sender.device().importUuid(owner.uuid());
    // Not a handle, since the driver frees it by itself.
    Request.RmrImport wanted = owner.region().importFrom(owner.uuid());
    long remote = sender.device().raw().call(wanted).orThrow().reqAddr();
    Command put = new Command().put(sender.buffer(rig.payload(bytes)).at(0), remote, bytes);
    CommandQueue queue = sender.commandQueue(new Request.XqAlloc(PUTS + 1, 0));
    queue.run(put);

    List<Pending> racing = queue.submitTogether(Collections.nCopies(PUTS, put.fenced()));
    child.end(by);

    List<Integer> sinceFirstError =
        racing.stream()
            .map(Pending::awaitAnyStatus)
            .dropWhile(status -> status == Status.SUCCESS)
            .toList();
    boolean recovered = sinceFirstError.contains(Status.SUCCESS);
    assertThat(recovered).as("a PUT succeeded after one had failed").isFalse();
    // On one node this takes the owner's entry, so that a stale import would find memory to write.
    Bytes zeros = Bytes.of(new byte[(int) bytes]);
    LocalBuffer successor =
        sender.register(Addresses.memoryAt(rig, address, bytes), zeros, Registration.EXPORTED);
    queue.submit(put).awaitError();
    queue.sync();
    assertThat(successor).isUnchanged();
    rig.require(!sinceFirstError.isEmpty(), "PUTs that are still running when their target ends");
  }

  @ZhpeTest(
      id = "receiver-ends",
      rule =
          "A message to a process that has ended is refused, and not as if its queue were merely"
              + " full.",
      inferred = "Which status does an ENQA get once the queue's owner has gone? 0x95 is likely.")
  void receiverEnds(@Sweep Child.End by, Rig rig, Child child, CommandQueue queue) {
    ReceiveQueue inbox = child.rig().sender().receiveQueue(new Request.RqAlloc(64, 0));
    Command send = Messages.to(inbox, rig.background(1));
    queue.run(send);

    child.end(by);

    assertThat(queue.submit(send).awaitError().status()).isNotEqualTo(Status.RDM_QUEUE_FULL);
  }

  @ZhpeTest(
      id = "uuid-freed-under-importer",
      rule =
          "A process can free its imported UUID once it has no regions, and its next UUID is a"
              + " stranger to the importer.",
      sourced = "zhpe_uuid.c zhpe_free_local_uuid",
      needs = {Need.LOOPBACK, Need.DRIVER_MESSAGES})
  void uuidFreedUnderImporter(Rig rig, Child child) {
    Exporter importer = Exporter.in(rig);
    Exporter owner = Exporter.in(child.rig());
    Import imported = importer.reach(owner);
    assertThat(owner.client().call(new Request.UuidFree(owner.uuid()))).hasStatus(Errno.EBUSY);
    importer.assertReaches(imported, owner);

    owner.client().ok(owner.region().free());
    owner.client().ok(new Request.UuidFree(owner.uuid()));

    RawQueue.assertUnreachable(rig, importer.client(), imported.reqAddr());
    Uuid next = owner.client().ok(new Request.Init()).uuid();
    assertThat(next).isNotEqualTo(owner.uuid());
    assertThat(importer.client().call(Import.requestPage(next, 0))).hasStatus(Errno.EINVAL);
    assertThat(importer.client().call(imported.free())).succeeded();
    // While the owner lives: the freed UUID's record still points at its file.
    importer.client().close();
  }

  @ZhpeTest(
      id = "unmap-exported",
      rule =
          "With overlap checking, a process that unmaps memory which others import dies of the"
              + " signal, and they lose it.",
      sourced = "zhpe_memreg.c zhpe_mmun_invalidate_range_start",
      needs = {Need.LOOPBACK, Need.DRIVER_MESSAGES})
  void unmapExported(Rig rig, Child child) {
    long signal = child.rig().parameters().number("signal_mr_overlap");
    rig.require(signal == SIGBUS, "the driver loaded with signal_mr_overlap=7");
    Exporter importer = Exporter.in(rig);
    Exporter owner = Exporter.in(child.rig());
    owner.client().ok(new Request.Feature(Request.Feature.MR_OVERLAP_CHECKING));
    Import imported = importer.reach(owner);

    int status = child.statusAfter(owner.page()::close);
    assertThat(status).as("128 plus the signal").isEqualTo(128 + SIGBUS);

    RawQueue.assertUnreachable(rig, importer.client(), imported.reqAddr());
    assertThat(importer.client().call(imported.free())).hasStatus(Errno.ENOENT);
  }

  @ZhpeTest(
      id = "unmap-unchecked",
      rule =
          "Without overlap checking, memory that was unmapped under its registration cannot be"
              + " reached, and its owner can end.",
      inferred = "Does the IOMMU drop a translation at munmap, although the page is still pinned?",
      needs = {Need.LOOPBACK, Need.DRIVER_MESSAGES, Need.IOMMU, Need.IOMMU_FAULTS})
  void unmapUnchecked(@Sweep Child.End by, Rig rig, Child child) {
    Exporter importer = Exporter.in(rig);
    Exporter owner = Exporter.of(child.rig(), Addresses.pageAt(child.rig(), Addresses.vacant(rig)));
    Import imported = importer.reach(owner);

    owner.page().close();

    RawQueue.assertUnreachable(rig, importer.client(), imported.reqAddr());
    child.end(by);
    assertThat(importer.client().call(imported.free())).hasStatus(Errno.ENOENT);
  }
}
