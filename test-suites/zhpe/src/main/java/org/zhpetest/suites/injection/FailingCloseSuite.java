package org.zhpetest.suites.injection;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.FarNode;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.PeerMessage;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Registration;

/** Failed steps of close, which cannot be made again and so has to finish. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class FailingCloseSuite {
  /** What only this node knows of. */
  enum Held {
    REGIONS,
    QUEUES,
    IMPORTS,
    RESPONSES
  }

  @ZhpeTest(
      id = "close",
      rule = "A close that lacks memory still gives back all that the file held.",
      sourced = "zhpe_core.c zhpe_release",
      needs = EXPENDABLE_KERNEL)
  void close(@Sweep Held with, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Memory page = child.rig().memory(PAGE_BYTES);
    int slice = QueueKind.demand(rig.slices().get(0));
    Consumer<FailingCall> trial =
        call -> {
          Client client = new Client(child.rig());
          switch (with) {
            case REGIONS -> {
              for (long access : List.of(Registration.EXPORTED, Registration.ZMMU_ONLY)) {
                call.gave(
                    "responder entry for " + access,
                    Registration.of(client, page, access).rspZaddr());
              }
            }
            case QUEUES -> {
              for (QueueKind kind : QueueKind.values()) {
                call.gave(kind + " queue", kind.allocate(client, slice).name());
              }
            }
            case IMPORTS -> {
              Import imported = Import.page(child.rig(), client, MadeUp.importedFam(client), 0);
              call.gave("requester entry", imported.reqAddr());
            }
            case RESPONSES -> client.file().write(RawDriver.encode(new Request.Feature(0), 0));
          }
          close(call, child, client);
        };
    // The trial after a failure shows what that has kept, and the last trial fails nothing.
    sweep.run(Steps.ALL, trial);
  }

  @ZhpeTest(
      id = "close-poll-device",
      rule = "A close of a poll device that lacks memory succeeds.",
      sourced = "zhpe_intr.c zhpe_poll_close",
      needs = EXPENDABLE_KERNEL)
  void closePollDevice(Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Waiter waiter = new Waiter(child.rig());
    sweep.run(
        Steps.ALL,
        call -> {
          DeviceFile file = waiter.openPollDevice();
          waiter.checkPollDeviceFollowsCounters(file);
          checkSucceeded(call.onceWithAnyError(child, DeviceCall.CLOSE, file::close));
        });
  }

  /** The closing process's part in an import between nodes. */
  enum Role {
    IMPORTER,
    OWNER
  }

  @ZhpeTest(
      id = "close-with-peer",
      rule = "A close that lacks memory still ends an import between nodes, on both of them.",
      sourced = "zhpe_uuid.c zhpe_notify_remote_uuids",
      needs = EXPENDABLE_KERNEL)
  void closeWithPeer(@Sweep Role as, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    FarNode far = FarNode.of(rig);
    Child child = rig.child();
    sweep.run(
        Steps.ALL,
        call -> {
          Uuid other = far.newUuid();
          Client client = new Client(child.rig());
          Uuid own = client.init().uuid();
          if (as == Role.IMPORTER) {
            client.ok(new Request.UuidImport(other, 0));
          } else {
            assertThat(far.importFrom(other, own).status()).isEqualTo(PeerMessage.OK);
          }
          close(call, child, client);
          far.checkForgotten(other);
          check(
              !far.records(own, other) && !far.records(other, own),
              "The other node was not told of the close");
        });
  }

  @ZhpeTest(
      id = "close-in-loopback",
      rule = "A close that lacks memory still takes its UUID from the importers on its own node.",
      sourced = "zhpe_uuid.c zhpe_notify_remote_uuids",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void closeInLoopback(Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    sweep.run(
        Steps.ALL,
        call -> {
          Client owner = new Client(child.rig());
          try (Client importer = new Client(rig)) {
            importer.ok(new Request.UuidImport(owner.init().uuid(), 0));
            close(call, child, owner);
            check(
                !Works.hasImported(importer, owner.init().uuid()),
                "A closed file's UUID is still imported");
          }
        });
  }

  private static void close(FailingCall call, Child child, Client client) {
    checkSucceeded(call.onceWithAnyError(child, DeviceCall.CLOSE, client::close));
    check(child.pinnedPages() == 0, "Pages are still pinned after close");
    new Client(child.rig()).close();
  }

  private static void checkSucceeded(Optional<ErrnoException> error) {
    error.ifPresent(
        e -> {
          throw e;
        });
  }
}
