package org.zhpetest.suites.races;

import static org.zhpetest.harness.Need.DRIVER_MESSAGES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;

import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;

/**
 * A process's close against the calls of one that imports from it, on its node or on another. Only
 * this node's processors are held, so each test puts here the side on which the two meet.
 */
@Tag("races")
@ZhpeSuite(value = "races", betweenNodes = true)
final class TeardownRaceSuite {
  /** Each of these races opens and closes the device, and sends several messages. */
  private static final int POINTS = 10;

  /** What an importer does while the owner closes. */
  enum Importer {
    IMPORT,
    FREE_IMPORT,
    CLOSE
  }

  @ZhpeTest(
      id = "teardown",
      rule = "An importer's call during the owner's teardown leaves it nothing of the owner's.",
      sourced = "zhpe_uuid.c zhpe_teardown_remote_uuid",
      needs = {LOOPBACK, DRIVER_MESSAGES, EXPENDABLE_KERNEL})
  void teardown(@Sweep Importer against, Rig rig, Child child) {
    Contest contest = new Contest(rig);
    Racer importer = contest.own;
    Racer owner = contest.racerIn(child.rig());
    contest.run(
        POINTS,
        () -> {
          Uuid uuid = owner.uuid();
          importer.ok(new Request.UuidImport(uuid, 0));
          long address = owner.exported(owner.page(0)).rspZaddr();
          RacingCall call =
              switch (against) {
                case IMPORT -> Act.imports(importer, Import.requestPage(uuid, address));
                case FREE_IMPORT ->
                    Act.frees(
                        importer,
                        "RMR_FREE",
                        Import.page(rig, importer.client(), uuid, address).free());
                case CLOSE -> {
                  Import.page(rig, importer.client(), uuid, address);
                  yield RacingCall.of("the importer's close", importer::close);
                }
              };
          return new Race(
              RacingCall.of("the owner's close", owner::close),
              call.tidy("a later RMR_IMPORT", () -> importer.status(Import.requestPage(uuid, 0))));
        });
  }

  @ZhpeTest(
      id = "importers",
      rule = "An owner keeps track of two importers of which one comes while the other goes.",
      sourced = "zhpe_msg.c msg_req_UUID_IMPORT",
      needs = {LOOPBACK, DRIVER_MESSAGES, EXPENDABLE_KERNEL})
  void importers(Rig rig, Child child) {
    rig.require(rig.parameters().isSet("genz_loopback"), "genz_loopback=1, for the near importer");
    Contest contest = new Contest(rig);
    Racer far = contest.racerIn(child.rig());
    contest.run(
        POINTS,
        () -> {
          Request.UuidImport owner = new Request.UuidImport(contest.bystander().uuid(), 0);
          contest.own.ok(owner);
          return new Race(
              far.sends("UUID_IMPORT", owner)
                  .tidy("the owner's close", contest.bystander()::startAfresh)
                  .tidy(
                      "a later RMR_IMPORT", () -> far.status(Import.requestPage(owner.uuid(), 0))),
              contest.own.sends("UUID_FREE", new Request.UuidFree(owner.uuid())));
        });
  }

  @ZhpeTest(
      id = "import-uuid-of-closing",
      rule = "Whoever imports a UUID while its owner closes is refused, or loses it again.",
      sourced = "zhpe_uuid.c zhpe_notify_remote_uuids",
      needs = {LOOPBACK, DRIVER_MESSAGES, EXPENDABLE_KERNEL})
  void importUuidOfClosingOwner(Rig rig, Child child) {
    Contest contest = new Contest(rig);
    Racer importer = contest.racerIn(child.rig());
    contest.run(
        POINTS,
        () -> {
          Uuid uuid = contest.own.uuid();
          return new Race(
              importer
                  .sends("UUID_IMPORT", new Request.UuidImport(uuid, 0))
                  .checkGranted(
                      "a later RMR_IMPORT", got -> importer.status(Import.requestPage(uuid, 0)))
                  .tidy("close", importer::startAfresh),
              contest.own.closes());
        });
  }
}
