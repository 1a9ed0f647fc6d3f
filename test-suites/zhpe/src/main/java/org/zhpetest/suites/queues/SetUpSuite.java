package org.zhpetest.suites.queues;

import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOMEM;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Hardware.ENTRY_BYTES;
import static org.zhpetest.suites.internal.QueueKind.demand;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Message;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Register;

/** The sizes, rings and registers of a new queue. */
@Tag("queues")
@ZhpeSuite("queues")
final class SetUpSuite {
  private static final int FABRIC_PASID = 42;

  @ZhpeTest(
      id = "size",
      rule = "A ring is raised to a power of two of at least 64 entries, and starts as zeros.",
      sourced = "zhpe_queue.c xdm_queue_sizes")
  void size(@Sweep QueueKind kind, @Sweep({2, 64, 65, 128, 1000}) int entries, Client client) {
    int expected = Math.max(64, Integer.highestOneBit(2 * entries - 1));

    Response answer = client.ok(kind.request(entries, 0));

    rings(answer).forEach(ring -> assertEntries(ring, expected));
    Allocated queue = kind.describe(answer);
    assertThat(queue.areas().get(0).size()).as("qcm.size").isEqualTo(PAGE_BYTES);
    queue.rings().forEach(ring -> ring.assertZeros(client));
  }

  @ZhpeTest(
      id = "size-completions",
      rule =
          "The completion ring is rounded up by itself, but is never smaller than the command"
              + " ring.",
      sourced = "zhpe_queue.c xdm_queue_sizes")
  void sizeCompletions(Client client) {
    Response.XqInfo more = client.ok(new Request.XqAlloc(2, 300, 0, 0, 0)).info();
    Response.XqInfo fewer = client.ok(new Request.XqAlloc(300, 2, 0, 0, 0)).info();

    assertEntries(more.cmdq(), 64);
    assertEntries(more.cmplq(), 512);
    assertEntries(fewer.cmdq(), 512);
    assertEntries(fewer.cmplq(), 512);
  }

  @ZhpeTest(
      id = "size-largest",
      rule = "A command queue may have one entry more than the length that INIT reports.",
      sourced = "zhpe_queue.c xdm_queue_sizes")
  void sizeLargest(Rig rig, Client client) {
    int entries = client.init().attr().maxTxQlen() + 1;

    Reply<Response.XqAlloc> reply = client.call(new Request.XqAlloc(entries, 0));

    rig.require(!reply.status().equals(ENOMEM), "contiguous kernel memory for the largest rings");
    rings(reply.orThrow()).forEach(ring -> assertEntries(ring, entries));
    Memory registers = client.file().mmap(reply.body().info().qcm().off(), PAGE_BYTES);
    Register.XDM_COMMAND_SIZE.assertHolds(registers, entries - 1);
    Register.XDM_COMPLETION_SIZE.assertHolds(registers, entries - 1);
  }

  @ZhpeTest(
      id = "size-large-rdm",
      rule = "A receive ring may be as large as the largest command ring.",
      sourced = "zhpe_queue.c zhpe_req_RQALLOC")
  void sizeLargeRdm(Rig rig, Client client) {
    int entries = client.init().attr().maxTxQlen() + 1;
    // Freed just before, so that the kernel has such a block.
    Reply<Response.XqAlloc> commands = client.call(new Request.XqAlloc(entries, 0));
    rig.require(
        !commands.status().equals(ENOMEM), "contiguous kernel memory for the largest rings");
    client.ok(new Request.XqFree(commands.orThrow().info()));

    assertEntries(client.ok(new Request.RqAlloc(entries, 0)).info().cmplq(), entries);
  }

  @ZhpeTest(
      id = "size-invalid-xdm",
      rule = "XQALLOC gives EINVAL if either ring has fewer than 2 entries or more than the limit.",
      sourced = "zhpe_queue.c xdm_queue_sizes")
  void sizeInvalidXdm(Client client) {
    for (int entries : invalidSizes(client.init().attr().maxTxQlen())) {
      assertThat(client.call(new Request.XqAlloc(entries, 64, 0, 0, 0))).hasStatus(EINVAL);
      assertThat(client.call(new Request.XqAlloc(64, entries, 0, 0, 0))).hasStatus(EINVAL);
    }
  }

  @ZhpeTest(
      id = "size-invalid-rdm",
      rule =
          "A receive ring of fewer than 2 entries or more than the limit gives EINVAL, before a"
              + " queue is chosen.",
      sourced = "zhpe_queue.c rdm_queue_sizes")
  void sizeInvalidRdm(Client client) {
    int taken = client.ok(new Request.RqAlloc(2, 0)).info().rspctxid();

    for (int entries : invalidSizes(client.init().attr().maxRxQlen())) {
      assertThat(client.call(new Request.RqAlloc(entries, 0))).hasStatus(EINVAL);
      assertThat(client.call(new Request.RqAlloc(entries, Request.SLICE_DEMAND))).hasStatus(EINVAL);
      assertThat(client.call(new Request.RqAllocSpecific(entries, taken))).hasStatus(EINVAL);
    }
  }

  // A stock kernel has no block of more than 4 MiB, and warns when it is asked for one.
  @ZhpeTest(
      id = "size-beyond-memory",
      rule =
          "A receive ring that cannot be had gives ENOMEM, and leaves its queue and offsets free.",
      sourced = "zhpe_queue.c zhpe_req_RQALLOC",
      needs = Need.EXPENDABLE_KERNEL)
  void sizeBeyondMemory(Rig rig, Client client) {
    int mask = demand(rig.slices().get(0));
    int entries = client.init().attr().maxRxQlen() + 1;
    Allocated before = QueueKind.RDM.allocate(client, mask);
    client.ok(before.free());

    Reply<Response.RqAlloc> reply = client.call(new Request.RqAlloc(entries, mask));

    if (reply.status().isOk()) {
      assertEntries(reply.body().info().cmplq(), entries);
      client.ok(new Request.RqFree(reply.body().info()));
    } else {
      assertThat(reply).hasStatus(ENOMEM);
    }
    assertThat(client.call(before.free())).hasStatus(EINVAL);
    assertThat(QueueKind.RDM.allocate(client, mask)).isEqualTo(before);
  }

  @ZhpeTest(
      id = "registers-xdm",
      rule =
          "A new command queue is stopped and empty, with its toggle set and its sizes in its"
              + " registers.",
      sourced = "zhpe_queue.c xdm_qcm_setup")
  void registersXdm(Rig rig, Client client) {
    for (int slice : rig.slices()) {
      Memory registers = registers(client, new Request.XqAlloc(128, 512, 0, 0, demand(slice)));

      assertNewXdm(registers);
      Register.XDM_COMMAND_SIZE.assertHolds(registers, 127);
      Register.XDM_COMPLETION_SIZE.assertHolds(registers, 511);
      Register.XDM_VIRTUAL.assertHolds(registers, rig.parameters().isSet("no_iommu") ? 0 : 1);
      Register.XDM_FABRIC_PASID.assertHolds(registers, FABRIC_PASID);
    }
  }

  @ZhpeTest(
      id = "registers-rdm",
      rule =
          "A new receive queue is stopped and empty, with its toggle set and its interrupt"
              + " enabled.",
      sourced = "zhpe_queue.c rdm_qcm_setup")
  void registersRdm(Rig rig, Client client) {
    for (int slice : rig.slices()) {
      Response.RqInfo info = client.ok(new Request.RqAlloc(256, demand(slice))).info();
      Memory registers = client.file().mmap(info.qcm().off(), PAGE_BYTES);

      assertNewRdm(registers);
      Register.RDM_SIZE.assertHolds(registers, 255);
    }
  }

  @ZhpeTest(
      id = "registers-pasid",
      rule = "All queues of one open carry the same PASID, which is not the kernel's.",
      sourced = "zhpe_queue.c zhpe_req_XQALLOC")
  void registersPasid(Client client) {
    long pasid = Register.XDM_PASID.read(QueueKind.XDM.allocate(client, 0).mapRegisters(client));

    assertThat(pasid).as("local_pasid").isNotZero();
    Register.XDM_PASID.assertHolds(QueueKind.XDM.allocate(client, 0).mapRegisters(client), pasid);
    Register.RDM_PASID.assertHolds(QueueKind.RDM.allocate(client, 0).mapRegisters(client), pasid);
  }

  @ZhpeTest(
      id = "traffic-class",
      rule = "A queue gets the traffic class asked for, or 0 if that is above 15.",
      sourced = "zhpe_queue.c xdm_qcm_setup")
  void trafficClass(@Sweep({0, 1, 15, 17, 255}) int asked, Client client) {
    Memory registers = registers(client, new Request.XqAlloc(2, 2, asked, 1, 0));

    Register.XDM_TRAFFIC_CLASS.assertHolds(registers, asked > 15 ? 0 : asked);
    Register.XDM_PRIORITY.assertHolds(registers, 1);
  }

  @ZhpeTest(
      id = "priority",
      rule = "A queue gets the priority asked for, or 0 if that is above 1.",
      sourced = "zhpe_queue.c xdm_qcm_setup")
  void priority(@Sweep({0, 1, 3, 255}) int asked, Client client) {
    Memory registers = registers(client, new Request.XqAlloc(2, 2, 5, asked, 0));

    Register.XDM_PRIORITY.assertHolds(registers, asked > 1 ? 0 : asked);
    Register.XDM_TRAFFIC_CLASS.assertHolds(registers, 5);
  }

  @ZhpeTest(
      id = "reused",
      rule = "A queue that was used and freed comes back with new registers and empty rings.",
      sourced = "zhpe_queue.c xdm_qcm_setup")
  void reused(Rig rig, Client client) {
    int mask = demand(rig.slices().get(0));
    int context;
    int queue;
    try (XdmQueue sender = new XdmQueue(client.raw(), new Request.XqAlloc(2, mask));
        RdmQueue receiver = new RdmQueue(client.raw(), new Request.RqAlloc(2, mask))) {
      context = receiver.context();
      queue = sender.info().queue();
      for (int i = 0; i < 3; i++) {
        RawQueue.succeed(
            rig, sender, new Command().enqueue(client.gcid(), context, new byte[] {1}));
      }
      assertThat(receiver.poll(new Message(), rig.timeout())).as("a message arrived").isTrue();
    }

    Allocated xdm = QueueKind.XDM.allocate(client, mask);
    Allocated rdm = QueueKind.RDM.describe(client.ok(new Request.RqAllocSpecific(2, context)));

    assertThat(xdm.queue()).as("the lowest free queue").isEqualTo(queue);
    assertNewXdm(xdm.mapRegisters(client));
    assertNewRdm(rdm.mapRegisters(client));
    xdm.areas().get(2).assertZeros(client);
    rdm.areas().get(1).assertZeros(client);
  }

  private static List<Integer> invalidSizes(int longest) {
    return List.of(0, 1, longest + 2, Integer.MIN_VALUE, -1);
  }

  private static List<Response.Ring> rings(Response answer) {
    return answer instanceof Response.XqAlloc xdm
        ? List.of(xdm.info().cmdq(), xdm.info().cmplq())
        : List.of(((Response.RqAlloc) answer).info().cmplq());
  }

  private static Memory registers(Client client, Request.XqAlloc request) {
    return client.file().mmap(client.ok(request).info().qcm().off(), PAGE_BYTES);
  }

  private static void assertEntries(Response.Ring ring, int entries) {
    assertThat(ring).isEqualTo(new Response.Ring(entries, entries * ENTRY_BYTES, ring.off()));
  }

  private static void assertAllHold(Memory registers, long value, Register... fields) {
    List.of(fields).forEach(field -> field.assertHolds(registers, value));
  }

  private static void assertNewXdm(Memory registers) {
    assertAllHold(registers, 1, Register.XDM_STOP, Register.XDM_TOGGLE);
    assertAllHold(registers, 0, Register.XDM_MASTER_STOP, Register.XDM_COMMAND_TAIL);
    assertAllHold(registers, 0, Register.XDM_COMMAND_HEAD, Register.XDM_COMPLETION_TAIL);
    assertAllHold(registers, 0, Register.XDM_ACTIVE, Register.XDM_IN_FLIGHT, Register.XDM_ERROR);
  }

  private static void assertNewRdm(Memory registers) {
    assertAllHold(
        registers, 1, Register.RDM_STOP, Register.RDM_TOGGLE, Register.RDM_INTERRUPT_ENABLE);
    assertAllHold(registers, 0, Register.RDM_MASTER_STOP, Register.RDM_ACTIVE);
    assertAllHold(registers, 0, Register.RDM_TAIL, Register.RDM_HEAD);
  }
}
