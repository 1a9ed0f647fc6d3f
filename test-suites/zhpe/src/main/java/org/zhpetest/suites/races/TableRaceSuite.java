package org.zhpetest.suites.races;

import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.suites.races.Act.CLOSE;
import static org.zhpetest.suites.races.Act.FREE_FAM;
import static org.zhpetest.suites.races.Act.FREE_IMPORT;
import static org.zhpetest.suites.races.Act.FREE_OWN_UUID;
import static org.zhpetest.suites.races.Act.FREE_REGION;
import static org.zhpetest.suites.races.Act.FREE_UUID;
import static org.zhpetest.suites.races.Act.FREE_WINDOW;
import static org.zhpetest.suites.races.Act.IMPORT;
import static org.zhpetest.suites.races.Act.IMPORT_FAM;
import static org.zhpetest.suites.races.Act.IMPORT_UNKNOWN;
import static org.zhpetest.suites.races.Act.IMPORT_UUID;
import static org.zhpetest.suites.races.Act.IMPORT_WINDOW;
import static org.zhpetest.suites.races.Act.INIT;
import static org.zhpetest.suites.races.Act.KILL;
import static org.zhpetest.suites.races.Act.MMAP;
import static org.zhpetest.suites.races.Act.OPEN;
import static org.zhpetest.suites.races.Act.OPEN_POLL;
import static org.zhpetest.suites.races.Act.REGISTER;
import static org.zhpetest.suites.races.Act.RQALLOC;
import static org.zhpetest.suites.races.Act.RQFREE;
import static org.zhpetest.suites.races.Act.XQALLOC;
import static org.zhpetest.suites.races.Act.XQFREE;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.FarNode;
import org.zhpetest.suites.races.Contest.By;

/**
 * Calls on different objects, which meet in the driver's tables. In each pair the call that frees
 * comes first, so that its object is older, and lies on the path of the other's searches.
 */
@Tag("races")
@ZhpeSuite("races")
final class TableRaceSuite {
  static final List<ActPair> OF_THREADS =
      List.of(
          new ActPair(REGISTER, REGISTER),
          new ActPair(FREE_REGION, REGISTER),
          new ActPair(IMPORT, IMPORT),
          new ActPair(FREE_IMPORT, IMPORT),
          new ActPair(IMPORT_FAM, IMPORT_FAM),
          new ActPair(FREE_FAM, IMPORT_FAM),
          new ActPair(FREE_FAM, IMPORT_UNKNOWN),
          new ActPair(XQALLOC, RQALLOC),
          new ActPair(XQFREE, XQALLOC),
          new ActPair(RQFREE, RQALLOC),
          new ActPair(XQFREE, MMAP));

  static final List<ActPair> WITH_WINDOWS =
      List.of(new ActPair(XQFREE, IMPORT_WINDOW), new ActPair(FREE_WINDOW, XQALLOC));

  static final List<ActPair> OF_PROCESSES =
      List.of(
          new ActPair(OPEN, OPEN),
          new ActPair(INIT, INIT),
          new ActPair(FREE_OWN_UUID, INIT),
          new ActPair(REGISTER, REGISTER),
          new ActPair(FREE_REGION, REGISTER),
          new ActPair(IMPORT, IMPORT),
          new ActPair(FREE_IMPORT, IMPORT),
          new ActPair(IMPORT_FAM, IMPORT_FAM),
          new ActPair(FREE_FAM, IMPORT_FAM),
          new ActPair(IMPORT_UUID, IMPORT_UUID),
          new ActPair(FREE_UUID, IMPORT_UUID),
          new ActPair(XQALLOC, XQALLOC),
          new ActPair(XQFREE, XQALLOC),
          new ActPair(RQALLOC, RQALLOC),
          new ActPair(RQFREE, RQALLOC));

  static final List<Act> AGAINST_CLOSE =
      List.of(OPEN, OPEN_POLL, INIT, REGISTER, IMPORT, IMPORT_FAM, XQALLOC, RQALLOC, CLOSE, KILL);

  /** Each of these races takes a new process, and most of their points are also a close's. */
  private static final int POINTS_AGAINST_KILL = 5;

  /** A driver remembers each node, and other tests need those before these. */
  private static final int USED_GCIDS = 250;

  record ActPair(Act one, Act other) {
    @Override
    public String toString() {
      return (one + "+" + other).toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  @ZhpeTest(
      id = "threads",
      rule = "Two threads' calls on different objects of one file leave each other alone.",
      sourced = "zhpe_driver.h struct file_data",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void threads(@Sweep(from = "OF_THREADS") ActPair pair, Rig rig) {
    race(pair, By.THREAD, rig);
  }

  @ZhpeTest(
      id = "windows",
      rule = "A CPU-visible import and a queue get and give back their offsets at once.",
      sourced = "zhpe_core.c _zmap_alloc",
      needs = {Need.CPU_VISIBLE_IMPORTS, EXPENDABLE_KERNEL})
  void windows(@Sweep(from = "WITH_WINDOWS") ActPair pair, Rig rig) {
    race(pair, By.THREAD, rig);
  }

  @ZhpeTest(
      id = "processes",
      rule =
          "Two processes that take or give back PASIDs, rkeys, UUIDs, entries or queues at once"
              + " each have their own.",
      sourced = "zhpe_driver.h struct bridge",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void processes(@Sweep(from = "OF_PROCESSES") ActPair pair, Rig rig) {
    race(pair, By.PROCESS, rig);
  }

  @ZhpeTest(
      id = "close",
      rule = "A process's close leaves another's call alone.",
      sourced = "zhpe_core.c zhpe_release",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void close(@Sweep(from = "AGAINST_CLOSE") Act against, Rig rig) {
    race(new ActPair(CLOSE, against), By.PROCESS, rig);
  }

  @ZhpeTest(
      id = "first-contact",
      rule = "Two processes can each import from a node that the driver has not met, at once.",
      sourced = "zhpe_msg.c msg_rspctxid_insert",
      needs = EXPENDABLE_KERNEL)
  void firstContact(Rig rig) {
    IntStream.range(0, USED_GCIDS).forEach(i -> rig.scriptedNode(payload -> "a message"));
    Contest contest = new Contest(rig);
    Racer rival = contest.rival(By.PROCESS);
    contest.run(() -> new Race(greets(rig, rival), greets(rig, contest.own)));
  }

  private static RacingCall greets(Rig rig, Racer racer) {
    FarNode node = FarNode.of(rig);
    return racer
        .sends("UUID_IMPORT", new Request.UuidImport(node.newUuid(), 0))
        .tidy("close", racer::startAfresh);
  }

  private static void race(ActPair pair, By by, Rig rig) {
    Contest contest = new Contest(rig);
    Racer rival = contest.rival(by);
    int place = by == By.THREAD ? 1 : 0;
    contest.run(
        pair.other == KILL ? POINTS_AGAINST_KILL : Contest.MOST_INTERLEAVINGS,
        () -> new Race(pair.one.by(rival, place, contest), pair.other.by(contest.own, 0, contest)));
  }
}
