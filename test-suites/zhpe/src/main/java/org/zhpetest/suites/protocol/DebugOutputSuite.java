package org.zhpetest.suites.protocol;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.PeerMessage.REPLY;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;
import static org.zhpetest.suites.internal.PeerMessage.UUID_TEARDOWN;
import static org.zhpetest.suites.internal.PeerMessage.VERSION;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Opcode;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.RealProcess;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.Registration;

/**
 * The code behind the debug parameter runs in no other test, but does when a user has a problem.
 */
@Tag("protocol")
@ZhpeSuite("protocol")
final class DebugOutputSuite {
  private static final int ALL_KINDS = 0xffff;

  @ZhpeTest(
      id = "debug-output",
      rule = "With all of debug's bits set the driver logs more, and gives the same answers.",
      sourced = "zhpe_driver.h debug_cond_action",
      needs = {Need.LOOPBACK, Need.QUEUES_SURVIVE_ERRORS})
  void sameAnswers(Rig rig, Child child) {
    RealProcess process = new RealProcess(rig);
    rig.require(rig.parameters().values().containsKey("debug"), "a driver with a debug parameter");
    PeerDriver peer = new PeerDriver(rig);
    List<String> quiet = new ArrayList<>();
    List<String> loud = new ArrayList<>();

    process.setParameter("debug", "0");
    int quietLines = rig.kernelLogDuring(() -> tour(child.rig(), peer, quiet)).size();
    process.setParameter("debug", Integer.toString(ALL_KINDS));
    int loudLines = rig.kernelLogDuring(() -> tour(child.rig(), peer, loud)).size();

    assertThat(loud).as("the answers with debugging output").isEqualTo(quiet);
    assertThat(loudLines - quietLines).as("more lines in the log").isGreaterThan(loud.size());
  }

  /** Each kind of request and message, granted and refused, and a close with things left over. */
  private static void tour(Rig rig, PeerDriver peer, List<String> answers) {
    try (Client client = new Client(rig)) {
      Consumer<Request<?>> ask =
          request ->
              answers.add(request.getClass().getSimpleName() + " " + client.call(request).status());
      Samples.HANDLED.stream()
          .filter(opcode -> opcode != Opcode.UUID_IMPORT)
          .map(Samples::of)
          .forEach(ask);
      queues(rig, client, ask);
      memory(rig, client, peer.uuid(), ask);
      messages(client, peer, answers);
      ask.accept(new Request.Feature(Request.Feature.DUMP_Q0));
    }
  }

  private static void queues(Rig rig, Client client, Consumer<Request<?>> ask) {
    for (QueueKind kind : QueueKind.values()) {
      QueueKind.Allocated queue = kind.allocate(client, 0);
      queue.areas().forEach(area -> area.map(client).close());
      Stream.of(queue.free(), queue.free(), kind.request(2, Request.SLICE_DEMAND)).forEach(ask);
      assertFailsWith(Errno.ENOENT, () -> queue.mapRegisters(client));
    }
    ask.accept(new Request.XqAlloc(2, 2, 255, 255, 0));
    ask.accept(new Request.XqAlloc(2, 0, 0, 0, 0));
    Response.RqInfo taken = client.ok(new Request.RqAlloc(2, 0)).info();
    ask.accept(new Request.RqAllocSpecific(2, taken.rspctxid()));
    rig.host().openPoll(taken.irqVector()).close();
  }

  private static void memory(Rig rig, Client client, Uuid other, Consumer<Request<?>> ask) {
    Memory page = rig.memory(PAGE_BYTES);
    Registration region = Registration.of(client, page, Registration.EXPORTED);
    RawLoopback loopback = new RawLoopback(rig, client);
    loopback.assertLeadsTo(loopback.reach(region), page, 0);
    Uuid fam = MadeUp.importedFam(client);
    Import imported = Import.page(rig, client, fam, 0);
    Stream.of(
            region.request(),
            new Request.MrReg(Addresses.vacant(rig), PAGE_BYTES, Access.LOCAL),
            new Request.MrRegExt(page.address(), 1, Access.LOCAL, page.address()),
            new Request.MrReg(0, PAGE_BYTES, Registration.ZMMU_ONLY),
            region.free(),
            new Request.UuidFree(fam),
            imported.free(),
            imported.free(),
            new Request.UuidImport(fam, Request.UuidImport.IS_FAM),
            new Request.UuidImport(other, 0),
            new Request.UuidFree(other),
            new Request.UuidImport(other, 0),
            new Request.UuidFree(client.init().uuid()))
        .forEach(ask);
  }

  private static void messages(Client client, PeerDriver peer, List<String> answers) {
    Uuid owner = client.init().uuid();
    Uuid foreign = MadeUp.on(client, client.gcid() ^ 1);
    Uuid unknown = new Uuid(owner.high(), ~owner.low());
    peer.send(VERSION + 1, UUID_FREE, unknown, owner);
    peer.send(VERSION, UUID_FREE | REPLY, unknown, owner);
    for (int opcode : List.of(0, UUID_IMPORT, UUID_FREE, UUID_TEARDOWN, UUID_TEARDOWN + 1, 0x7f)) {
      for (Uuid source : List.of(unknown, foreign)) {
        answers.add("message " + opcode + " " + peer.ask(opcode, source, owner).status());
      }
    }
    for (int opcode : List.of(UUID_IMPORT, UUID_FREE)) {
      for (Uuid target : List.of(unknown, foreign)) {
        answers.add("message " + opcode + " " + peer.ask(opcode, owner, target).status());
      }
    }
  }
}
