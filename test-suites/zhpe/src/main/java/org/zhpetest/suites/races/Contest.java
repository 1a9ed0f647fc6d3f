package org.zhpetest.suites.races;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.RaceScheduler;
import org.zhpetest.harness.RaceScheduler.Durations;
import org.zhpetest.harness.RaceScheduler.Interleaving;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.MadeUp;

/**
 * Runs one race again and again: in both serial orders, and then overlapped in each way that the
 * scheduler plans. Each outcome must be that of a serial order.
 */
final class Contest {
  /** For each of the two calls. */
  static final int MOST_INTERLEAVINGS = 16;

  /** The test's own process. */
  final Racer own;

  /** The slice for whose queues the calls contend. */
  final int slice;

  private final Rig rig;
  private final RaceScheduler scheduler;
  private final List<Racer> racers = new ArrayList<>();
  private final long famIds;
  private @Nullable Racer bystander;

  /** By the order that gave them. */
  private final Map<String, List<String>> serial = new LinkedHashMap<>();

  /** Each with the first interleaving that gave it. */
  private final Map<List<String>, String> wrong = new LinkedHashMap<>();

  private String current = "";

  /** Whether the second call is made by a thread of the same process, or by another process. */
  enum By {
    THREAD,
    PROCESS
  }

  /** Ends a contest on a kernel that has reported a fault, for which its guard fails the test. */
  private static final class KernelFault extends RuntimeException {}

  Contest(Rig rig) {
    this.rig = rig;
    scheduler = new RaceScheduler(rig);
    slice = rig.slices().get(rig.random().nextInt(rig.slices().size()));
    famIds = rig.random().nextLong();
    own = racerIn(rig);
  }

  Racer racerIn(Rig process) {
    Racer racer = new Racer(process);
    racers.add(racer);
    return racer;
  }

  Racer rival(By by) {
    return by == By.THREAD ? own : racerIn(rig.child().rig());
  }

  /** A process that is in no race itself. */
  Racer bystander() {
    bystander = bystander == null ? rival(By.PROCESS) : bystander;
    return bystander;
  }

  /** The import of a FAM where nothing need be. All processes of the test know it by one UUID. */
  Request.UuidImport fam(Racer importer, int number) {
    Uuid uuid = Uuid.of(MadeUp.stranger(importer.client()).gcid(), famIds + number);
    return new Request.UuidImport(uuid, Request.UuidImport.IS_FAM);
  }

  /** The same, and safe to free: 12797ec uses freed memory if no other process has it imported. */
  Request.UuidImport keptFam(Racer importer, int number) {
    bystander().keep(fam(importer, number));
    return fam(importer, number);
  }

  void run(Supplier<Race> setUp) {
    run(MOST_INTERLEAVINGS, setUp);
  }

  /**
   * @param setUp brings the processes to the same state each time
   */
  void run(int most, Supplier<Race> setUp) {
    try {
      runAll(most, setUp);
    } catch (KernelFault fault) {
      // A known fault must not hide a wrong outcome before it.
      noteWhere("the kernel reported a fault");
    } catch (RuntimeException | AssertionError e) {
      if (!(e instanceof TestAbortedException)) {
        noteWhere("the test ended");
      }
      throw e;
    }
    if (!wrong.isEmpty()) {
      throw new AssertionError(describeWrongOutcomes());
    }
  }

  private void runAll(int most, Supplier<Race> setUp) {
    Race sample = setUp.get();
    List<Durations> alone = List.of(runInTurn(sample, false), runInTurn(setUp.get(), true));
    RaceScheduler.Effort effort =
        new RaceScheduler.Effort(most, Set.copyOf(serial.values()).size() > 1);
    int planned = 0;
    int overlapped = 0;
    for (int side = 0; side < (sample.isSymmetric() ? 1 : 2); side++) {
      Race surveyed = setUp.get();
      Race order = surveyed.swappedIf(side == 1);
      begin(nameOfOrder(order) + ", once more");
      List<Interleaving> plan = scheduler.plan(order.one(), order.other(), alone.get(side), effort);
      judge(surveyed);
      for (Interleaving interleaving : plan) {
        Race race = setUp.get();
        order = race.swappedIf(side == 1);
        begin(order.one().name + " " + interleaving + ", against " + order.other().name);
        overlapped += interleaving.run(order.one(), order.other()) ? 1 : 0;
        planned++;
        judge(race);
      }
    }
    rig.step("the calls overlapped in " + overlapped + " of " + planned + " races");
    rig.require(overlapped > 0 || !wrong.isEmpty(), "a call that can be held inside the driver");
  }

  private Durations runInTurn(Race race, boolean swapped) {
    Race order = race.swappedIf(swapped);
    begin(nameOfOrder(order) + (swapped && race.isSymmetric() ? ", swapped" : ""));
    Durations durations = scheduler.inTurn(order.one(), order.other());
    serial.put(current, outcomeOf(race));
    return durations;
  }

  private static String nameOfOrder(Race order) {
    return order.one().name + " comes before " + order.other().name;
  }

  private void begin(String run) {
    current = run;
    rig.step(run);
  }

  private List<String> outcomeOf(Race race) {
    stopAtKernelFault();
    List<String> outcome = new ArrayList<>(race.answers());
    outcome.addAll(race.aftermath());
    stopAtKernelFault();
    return outcome;
  }

  private void stopAtKernelFault() {
    if (scheduler.hasKernelFault()) {
      throw new KernelFault();
    }
  }

  /** A wrong outcome does not end the contest, so that a known one hides no other. */
  private void judge(Race race) {
    List<String> outcome = outcomeOf(race);
    if (!serial.containsValue(outcome)) {
      wrong.putIfAbsent(outcome, current);
      racers.forEach(Racer::close);
    }
  }

  /** As a note too, since a crash drops the test's own message. */
  private void noteWhere(String what) {
    if (!current.isEmpty()) {
      rig.step(what + " when " + current);
      rig.note(what + " when " + current);
    }
    wrong.forEach((outcome, run) -> rig.note("before that, when " + run + ": " + join(outcome)));
  }

  private String describeWrongOutcomes() {
    StringBuilder text = new StringBuilder("No serial order gives ");
    text.append(wrong.keySet().stream().map(this::gist).sorted().collect(joining("; nor ")));
    Stream.concat(
            wrong.entrySet().stream().map(each -> Map.entry(each.getValue(), each.getKey())),
            serial.entrySet().stream())
        .forEach(
            each -> text.append("\n  when " + each.getKey() + ":\n    " + join(each.getValue())));
    return text.toString();
  }

  /** Leaves out what it has in common with both serial orders. */
  private String gist(List<String> outcome) {
    return join(
        IntStream.range(0, outcome.size())
            .filter(i -> serial.values().stream().anyMatch(it -> !it.get(i).equals(outcome.get(i))))
            .mapToObj(outcome::get)
            .toList());
  }

  private static String join(List<String> parts) {
    return parts.stream().filter(part -> !part.isEmpty()).collect(joining(", "));
  }
}
