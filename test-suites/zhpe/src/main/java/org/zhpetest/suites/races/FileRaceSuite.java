package org.zhpetest.suites.races;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.QueueKind;

/** Two threads' calls on the open file itself: its state, its responses and its end. */
@Tag("races")
@ZhpeSuite("races")
final class FileRaceSuite {
  private static final Request.Feature NOTHING = new Request.Feature(0);

  /** The kernel keeps a file open until its calls have returned, so all points come to the same. */
  private static final int POINTS_AGAINST_CLOSE = 2;

  /** The calls that a thread may be in when another closes the descriptor. */
  enum Busy {
    WRITE,
    MMAP
  }

  @ZhpeTest(
      id = "open-twice",
      rule = "Of two threads that open the device at once, one gets EBUSY.",
      sourced = "zhpe_core.c zhpe_open",
      needs = EXPENDABLE_KERNEL)
  void openTwice(Rig rig) {
    Contest contest = new Contest(rig);
    contest.run(() -> new Race(Act.opensAgain(contest.own), Act.opensAgain(contest.own)));
  }

  @ZhpeTest(
      id = "open-during-close",
      rule = "An open during the process's close gets EBUSY or a file of its own.",
      sourced = "zhpe_core.c zhpe_release",
      needs = EXPENDABLE_KERNEL)
  void openDuringClose(Rig rig) {
    Contest contest = new Contest(rig);
    contest.run(() -> new Race(contest.own.closes(), Act.opensAgain(contest.own)));
  }

  @ZhpeTest(
      id = "close-own",
      rule = "A close during another thread's call releases all that the call gets.",
      sourced = "zhpe_core.c zhpe_release",
      needs = EXPENDABLE_KERNEL)
  void closeOwn(@Sweep Busy during, Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        POINTS_AGAINST_CLOSE,
        () -> {
          DeviceFile file = racer.client().file();
          QueueKind.Area ring = Act.queue(racer, QueueKind.XDM, contest).rings().get(0);
          byte[] request = RawDriver.encode(new Request.RqAlloc(2, 0), racer.nextIndex());
          RacingCall call =
              during == Busy.MMAP
                  ? Act.maps(racer, ring)
                  : RacingCall.of("write", () -> file.write(request));
          return new Race(
              call, racer.closes().tidy("the next FEATURE", () -> racer.status(NOTHING)));
        });
  }

  @ZhpeTest(
      id = "init-twice",
      rule = "Of two INITs at once, one gets EBADRQC, and the other's UUID is the file's.",
      sourced = "zhpe_core.c zhpe_user_req_INIT",
      needs = EXPENDABLE_KERNEL)
  void initTwice(Rig rig) {
    Contest contest = new Contest(rig);
    contest.run(
        () -> new Race(Act.INIT.by(contest.own, 0, contest), Act.INIT.by(contest.own, 1, contest)));
  }

  @ZhpeTest(
      id = "init-import",
      rule = "A UUID_IMPORT during INIT gets EBADRQC or succeeds.",
      sourced = "zhpe_core.c zhpe_user_req_INIT",
      needs = EXPENDABLE_KERNEL)
  void importDuringInit(Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    contest.run(
        () -> {
          racer.dropUuid();
          return new Race(
              racer.sends("UUID_IMPORT", contest.fam(racer, 0)),
              racer.sends("INIT", new Request.Init()).tidy("close", racer::startAfresh));
        });
  }

  @ZhpeTest(
      id = "feature-free-own",
      rule = "A FEATURE during the free of the file's own UUID does not bring INIT back.",
      sourced = "zhpe_core.c zhpe_user_req_FEATURE",
      needs = EXPENDABLE_KERNEL)
  void featureDuringFreeOfOwnUuid(Rig rig) {
    Contest contest = new Contest(rig);
    Request.Feature feature = new Request.Feature(Request.Feature.MR_OVERLAP_CHECKING);
    contest.run(
        () ->
            new Race(
                Act.FREE_OWN_UUID.by(contest.own, 0, contest),
                contest.own.sends("FEATURE", feature)));
  }

  @ZhpeTest(
      id = "register-free-own",
      rule = "Of an MR_REG and the free of the file's own UUID at once, only one succeeds.",
      sourced = "zhpe_uuid.c zhpe_free_local_uuid",
      needs = EXPENDABLE_KERNEL)
  void registerDuringFreeOfOwnUuid(Rig rig) {
    Contest contest = new Contest(rig);
    Racer racer = contest.own;
    Request.MrReg register = new Request.MrReg(racer.page(0).address(), PAGE_BYTES, Access.LOCAL);
    contest.run(
        () ->
            new Race(
                racer.sends("MR_REG", register),
                racer.sends("UUID_FREE", racer.freeingUuid()).tidy("close", racer::startAfresh)));
  }

  @ZhpeTest(
      id = "read-twice",
      rule = "Two reads at once take one response each.",
      sourced = "zhpe_core.c zhpe_read",
      needs = EXPENDABLE_KERNEL)
  void readTwice(Rig rig) {
    Contest contest = new Contest(rig);
    contest.run(
        () -> {
          DeviceFile file = contest.own.client().file();
          IntStream.range(0, 3).forEach(index -> file.write(RawDriver.encode(NOTHING, index)));
          return new Race(reads(file), reads(file).tidy("responses left", () -> Racer.drain(file)));
        });
  }

  @ZhpeTest(
      id = "write-read",
      rule = "A response that is queued while another is read is not lost.",
      sourced = "zhpe_core.c queue_io_entry",
      needs = EXPENDABLE_KERNEL)
  void writeDuringRead(Rig rig) {
    Contest contest = new Contest(rig);
    contest.run(
        () -> {
          DeviceFile file = contest.own.client().file();
          file.write(RawDriver.encode(NOTHING, 0));
          return new Race(
              RacingCall.of("write", () -> file.write(RawDriver.encode(NOTHING, 1))),
              reads(file).tidy("responses left", () -> Racer.drain(file)));
        });
  }

  private static RacingCall reads(DeviceFile file) {
    return new RacingCall("read", () -> "of response " + Racer.indexOf(Racer.readResponse(file)));
  }
}
