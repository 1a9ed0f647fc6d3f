package org.zhpetest.suites.races;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;

import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Registration;

/** An munmap, under overlap checking, against the calls on what it unmaps and on what it stops. */
@Tag("races")
@ZhpeSuite("races")
final class UnmapRaceSuite {
  private static final Request.Feature CHECKING =
      new Request.Feature(Request.Feature.MR_OVERLAP_CHECKING);

  /** Bit 0 of a counter is the driver's mark. */
  private static final long IN_USE = 2;

  /** A lock-down logs a stack trace, and the process has to open the device again. */
  private static final int POINTS_AGAINST_A_QUEUE = 6;

  /** The region's page, which each race maps again, and its use counter. */
  private record Scene(Contest contest, Racer racer, long address, long access, Memory counter) {
    static Scene in(Rig rig, long access) {
      Contest contest = new Contest(rig);
      return new Scene(contest, contest.own, Addresses.vacant(rig), access, contest.own.page(0));
    }

    RacingCall munmap(long uses) {
      racer.ok(CHECKING);
      counter.putLong(0, uses);
      return RacingCall.of("munmap", Addresses.pageAt(racer.rig, address)::close)
          .check("marked", () -> (counter.getLongVolatile(0) & 1) != 0);
    }

    Request.MrRegExt register() {
      return new Request.MrRegExt(address, PAGE_BYTES, access, counter.address());
    }

    Request.MrFree free(long rspZaddr) {
      return new Request.MrFree(address, PAGE_BYTES, access, rspZaddr);
    }

    /** On the test's own thread, to which the driver then sends its signal. */
    Request.MrFree registered() {
      return free(racer.ok(register()).rspZaddr());
    }

    RacingCall lockDown(BooleanSupplier signalled) {
      return munmap(IN_USE)
          .check("signalled", signalled::getAsBoolean)
          .check("FEATURE", () -> racer.status(CHECKING))
          .tidy("close", racer::startAfresh);
    }
  }

  @ZhpeTest(
      id = "munmap-register",
      rule = "A region that is unmapped while it is registered is refused, or its counter marked.",
      sourced = "zhpe_memreg.c umem_range_search_and_unmap",
      needs = EXPENDABLE_KERNEL)
  void againstRegister(Rig rig) {
    Scene scene = Scene.in(rig, Registration.EXPORTED);
    scene.contest.run(
        () ->
            new Race(
                scene.munmap(0),
                scene
                    .racer
                    .sends("MR_REG_EXT", scene.register())
                    .tidyGranted(
                        "MR_FREE", got -> scene.racer.status(scene.free(got.rspZaddr())))));
  }

  @ZhpeTest(
      id = "munmap-free",
      rule = "An idle region can be freed while it is unmapped.",
      sourced = "zhpe_memreg.c umem_range_search_and_unmap",
      needs = EXPENDABLE_KERNEL)
  void againstFree(Rig rig) {
    Scene scene = Scene.in(rig, Registration.EXPORTED);
    scene.contest.run(
        () -> new Race(scene.munmap(0), Act.frees(scene.racer, "MR_FREE", scene.registered())));
  }

  @ZhpeTest(
      id = "lock-down-free-region",
      rule = "A region in use that is unmapped while it is freed locks the process down, or not.",
      sourced = "zhpe_memreg.c zhpe_mmun_invalidate_range_start",
      needs = EXPENDABLE_KERNEL)
  void lockDownAgainstFree(Rig rig) {
    BooleanSupplier signalled = rig.trapOverlapSignal();
    // An exported region loses its entry in a lock-down, after which no MR_FREE finds it.
    Scene scene = Scene.in(rig, Access.LOCAL);
    // A request that has begun before the lock-down may still succeed.
    scene.contest.run(
        () ->
            new Race(
                scene.lockDown(signalled),
                scene.racer.sends("MR_FREE", scene.registered()).allowing(Errno.EBADRQC)));
  }

  @ZhpeTest(
      id = "lock-down-free-queue",
      rule = "A queue can be freed, or gets EBADRQC, while a lock-down stops it.",
      sourced = "zhpe_queue.c zhpe_stop_owned_xdm_queues",
      needs = EXPENDABLE_KERNEL)
  void lockDownAgainstFreeOfQueue(Rig rig) {
    BooleanSupplier signalled = rig.trapOverlapSignal();
    Scene scene = Scene.in(rig, Registration.EXPORTED);
    scene.contest.run(
        POINTS_AGAINST_A_QUEUE,
        () -> {
          RacingCall munmap = scene.lockDown(signalled);
          scene.registered();
          Request<?> free = Act.queue(scene.racer, QueueKind.XDM, scene.contest).free();
          return new Race(munmap, scene.racer.sends("XQFREE", free));
        });
  }
}
