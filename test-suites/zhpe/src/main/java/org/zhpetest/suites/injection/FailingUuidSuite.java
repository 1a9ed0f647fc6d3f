package org.zhpetest.suites.injection;

import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.FarNode;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.internal.PeerMessage.Answer;

/** Failed steps of the requests and messages for UUIDs. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class FailingUuidSuite {
  static final List<Steps> INIT = Steps.apart(3);
  static final List<Steps> OF_FAM = Steps.apart(5);
  static final List<Steps> IN_LOOPBACK = Steps.apart(7);
  static final List<Steps> OF_A_PEER = Steps.sites(8);
  static final List<Steps> FREE = Steps.apart(2);
  static final List<Steps> FOR_A_PEER = Steps.sites(2);

  /** In a reply, from zhpe_msg.h. */
  private static final int NO_MEMORY = -1;

  /** Other tests use the first few GCIDs of scripted nodes, and a driver remembers each. */
  private static final int USED_GCIDS = 8;

  private static final int SPARE_GCIDS = 200;

  @ZhpeTest(
      id = "init",
      rule =
          "An INIT that lacks memory leaves the file as it was, keeps no UUID, and can be sent"
              + " again.",
      sourced = "zhpe_core.c zhpe_user_req_INIT",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void init(@Sweep(from = "INIT") Steps step, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    PeerDriver asker = new PeerDriver(rig);
    Child child = rig.child();
    sweep.run(
        step,
        call -> {
          List<Uuid> drawn = new ArrayList<>();
          try (DeviceFile file = child.rig().host().open()) {
            RawDriver driver = new RawDriver(file);
            Supplier<Response.Init> init =
                () -> {
                  Reply<Response.Init> reply = driver.call(new Request.Init());
                  // HPE's refusal has the UUID that it drew.
                  drawn.add(reply.body().uuid());
                  return reply.orThrow();
                };
            Request.Feature later = new Request.Feature(0);
            Runnable refusesOthers = () -> assertThat(driver.call(later)).hasStatus(Errno.EBADRQC);
            Uuid own = call.make(child, DeviceCall.WRITE, init, refusesOthers).uuid();
            assertThat(driver.call(later)).succeeded();
            Answer answer = asker.ask(PeerMessage.UUID_IMPORT, asker.uuid(), own);
            assertThat(answer.status()).as("the status of an IMPORT").isEqualTo(PeerMessage.OK);
            check(
                answer.readWriteKey() != 0 || rig.parameters().isSet("no_rkeys"),
                "INIT succeeded without keys");
            asker.ask(PeerMessage.UUID_FREE, asker.uuid(), own);
          }
          drawn.removeIf(uuid -> uuid.gcid() != asker.uuid().gcid());
          drawn.forEach(uuid -> Works.checkForgotten(asker, uuid, "the UUID of a closed file"));
        });
  }

  @ZhpeTest(
      id = "uuid-import-fam",
      rule = "A UUID_IMPORT of FAM that lacks memory imports nothing, and can be sent again.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_IMPORT",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void importFam(@Sweep(from = "OF_FAM") Steps step, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    PeerDriver asker = new PeerDriver(rig);
    Child child = rig.child();
    sweep.run(
        step,
        call -> {
          Client client = new Client(child.rig());
          try (client) {
            importUuid(call, child, client, MadeUp.stranger(client), Request.UuidImport.IS_FAM);
          }
          Works.checkForgotten(asker, client.init().uuid(), "the UUID of a closed file");
        });
  }

  @ZhpeTest(
      id = "uuid-import-loopback",
      rule = "A UUID_IMPORT in loopback that lacks memory imports nothing, and can be sent again.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_IMPORT",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void importInLoopback(@Sweep(from = "IN_LOOPBACK") Steps step, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    PeerDriver asker = new PeerDriver(rig);
    Child child = rig.child();
    Child other = rig.child();
    sweep.run(
        step,
        call -> {
          Client owner = new Client(other.rig());
          Client client = new Client(child.rig());
          try (owner;
              client) {
            // The waiting caller may take the owner's part, whose refusal becomes EINVAL.
            importUuid(call.orFailsWith(Errno.EINVAL), child, client, owner.init().uuid(), 0);
          }
          Works.checkForgotten(asker, client.init().uuid(), "the UUID of a closed file");
          Works.checkForgotten(asker, owner.init().uuid(), "the UUID of a closed file");
        });
  }

  @ZhpeTest(
      id = "uuid-import-peer",
      rule =
          "A first UUID_IMPORT from a node that lacks memory, in the caller or in the driver's"
              + " worker, leaves no import on either node, and can be sent again.",
      sourced = "zhpe_msg.c zhpe_msg_send_UUID_IMPORT",
      needs = EXPENDABLE_KERNEL)
  void importFromPeer(@Sweep(from = "OF_A_PEER") Steps site, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    for (int used = USED_GCIDS + rig.random().nextInt(SPARE_GCIDS); used > 0; used--) {
      rig.scriptedNode(payload -> "a message");
    }
    Child child = rig.child();
    sweep.runOnSites(
        site,
        call -> {
          FarNode far = FarNode.of(rig);
          Uuid owner = far.newUuid();
          Client client = new Client(child.rig());
          Uuid own = client.init().uuid();
          try (client) {
            // That is what HPE's driver makes of a greeting whose answer it could not note.
            importUuid(call.orFailsWith(Errno.EIO), child, client, owner, 0);
            check(far.records(own, owner), "UUID_IMPORT succeeded without asking the owner");
          }
          check(!far.records(own, owner), "The owner was not told of its importer's close");
          far.checkForgotten(owner);
        });
  }

  private static void importUuid(
      FailingCall call, Child child, Client client, Uuid owner, int flags) {
    call.make(
        child,
        DeviceCall.WRITE,
        () -> client.ok(new Request.UuidImport(owner, flags)),
        () ->
            check(
                !Works.hasImported(client, owner), "UUID_IMPORT failed, but the UUID is imported"));
    check(Works.hasImported(client, owner), "UUID_IMPORT succeeded, but the UUID is not imported");
  }

  @ZhpeTest(
      id = "uuid-free-peer",
      rule =
          "A UUID_FREE that lacks memory leaves the import on both nodes, and can be sent again.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_FREE",
      needs = EXPENDABLE_KERNEL)
  void freeOfPeer(@Sweep(from = "FREE") Steps step, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    FarNode far = FarNode.of(rig);
    Uuid owner = far.newUuid();
    free(
        rig,
        sweep,
        step,
        bystander -> new Request.UuidImport(owner, 0),
        own -> far.records(own, owner));
  }

  /** The UUIDs that are freed without a word to any node. */
  enum Unannounced {
    OWN,
    FAM
  }

  @ZhpeTest(
      id = "uuid-free",
      rule = "A UUID_FREE that needs no message and lacks memory can be sent again.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_FREE",
      needs = EXPENDABLE_KERNEL)
  void free(@Sweep Unannounced of, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    if (of == Unannounced.FAM) {
      free(
          rig,
          sweep,
          Steps.ALL,
          bystander ->
              new Request.UuidImport(MadeUp.stranger(bystander), Request.UuidImport.IS_FAM),
          own -> false);
      return;
    }
    Child child = rig.child();
    sweep.run(
        Steps.ALL,
        call -> {
          try (Client client = new Client(child.rig())) {
            call.request(child, client, new Request.UuidFree(client.init().uuid()));
            assertThat(client.call(new Request.Feature(0))).hasStatus(Errno.EBADRQC);
          }
        });
  }

  private static void free(
      Rig rig,
      StepSweep sweep,
      Steps steps,
      Function<Client, Request.UuidImport> importOf,
      Predicate<Uuid> ownerRecords) {
    // 12797ec uses freed memory when UUID_FREE drops the last import of a UUID.
    Client bystander = rig.own(new Client(rig));
    Request.UuidImport request = importOf.apply(bystander);
    bystander.ok(request);
    Child child = rig.child();
    sweep.run(
        steps,
        call -> {
          try (Client client = new Client(child.rig())) {
            client.ok(request);
            call.request(child, client, new Request.UuidFree(request.uuid()));
            check(!Works.hasImported(client, request.uuid()), "UUID_FREE left the UUID imported");
            check(
                !ownerRecords.test(client.init().uuid()), "The owner was not told of a UUID_FREE");
          }
        });
  }

  @ZhpeTest(
      id = "message-import",
      rule =
          "A driver that lacks memory for a peer's IMPORT says so, keeps nothing, and grants the"
              + " next.",
      sourced = "zhpe_msg.c msg_req_UUID_IMPORT",
      needs = EXPENDABLE_KERNEL)
  void importMessage(@Sweep(from = "FOR_A_PEER") Steps site, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    FarNode far = FarNode.of(rig);
    Child child = rig.child();
    sweep.runOnSites(
        site,
        call -> {
          Uuid importer = far.newUuid();
          Client client = new Client(child.rig());
          Uuid own = client.init().uuid();
          try (client) {
            send(call, child, () -> far.importFrom(importer, own));
          }
          check(!far.records(importer, own), "An importer was not told of the owner's close");
          far.checkForgotten(importer);
          assertThat(far.importFrom(importer, own).status())
              .as("the status of an IMPORT from a closed file")
              .isEqualTo(PeerMessage.NO_UUID);
        });
  }

  /** What else a peer may say. */
  enum Said {
    NOP,
    FREE,
    TEARDOWN
  }

  @ZhpeTest(
      id = "message",
      rule = "A driver that lacks memory for a peer's other messages says so, and takes the next.",
      sourced = "zhpe_msg.c process_msg",
      needs = EXPENDABLE_KERNEL)
  void message(@Sweep Said opcode, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    FarNode far = FarNode.of(rig);
    Child child = rig.child();
    sweep.runOnSites(
        Steps.ALL,
        call -> {
          Uuid other = far.newUuid();
          try (Client client = new Client(child.rig())) {
            Uuid own = client.init().uuid();
            switch (opcode) {
              case NOP -> send(call, child, () -> far.ask(PeerMessage.NOP, other, own));
              case FREE -> {
                far.importFrom(other, own);
                send(call, child, () -> far.ask(PeerMessage.UUID_FREE, other, own));
              }
              case TEARDOWN -> {
                client.ok(new Request.UuidImport(other, 0));
                send(call, child, () -> far.ask(PeerMessage.UUID_TEARDOWN, other, own));
              }
            }
            far.checkForgotten(other);
          }
        });
  }

  /** A message's NO_MEMORY is a call's ENOMEM. No call of the child's takes part. */
  private static void send(FailingCall call, Child child, Supplier<Answer> message) {
    call.make(
        child,
        DeviceCall.WRITE,
        () -> {
          Answer answer = message.get();
          if (answer.status() == NO_MEMORY) {
            throw new ErrnoException("a peer's message", Errno.ENOMEM);
          }
          assertThat(answer.status()).as("the status of the reply").isEqualTo(PeerMessage.OK);
          return answer;
        });
  }
}
