package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Tag;
import org.zhpetest.core.process.Cache;

/** Whatever is selected and whatever goes wrong, a run has one verdict, and it is the right one. */
@Tag("nightly")
class OneStoryTest {
  /** Small tests, and what bears on each by its rule and its needs. */
  enum Sample {
    SYNC("queues/sync[via=ring]", null, Set.of()),
    PUT(
        "transfer/size[op=put,bytes=4097,via=ring]",
        Lack.LOOPBACK,
        Set.of(Fault.FLIPPED_BIT, Fault.NO_MEMORY)),
    FAM(
        "fam/atomic[op=add,bits=64,fetch=true]",
        Lack.FAM,
        Set.of(Fault.FLIPPED_BIT, Fault.NO_MEMORY)),
    KNOWN_FAILURE("memory/import-longer", null, Set.of(Fault.NO_MEMORY));

    final String id;
    final Lack stoppedBy;

    @SuppressWarnings("ImmutableEnumChecker")
    final Set<Fault> redUnder;

    Sample(String id, Lack stoppedBy, Set<Fault> redUnder) {
      this.id = id;
      this.stoppedBy = stoppedBy;
      this.redUnder = redUnder;
    }
  }

  enum Naming {
    WILDCARD,
    TEST,
    SUITE,
    GROUP
  }

  enum Fault {
    NONE("nodes=1"),
    FLIPPED_BIT("defect=flipped-bit"),
    NO_MEMORY("fault=no-memory:rmr_import@1..");

    final String setting;

    Fault(String setting) {
      this.setting = setting;
    }
  }

  enum Lack {
    NOTHING("nodes=1"),
    LOOPBACK("genz_loopback=0"),
    FAM("fam=none");

    final String setting;

    Lack(String setting) {
      this.setting = setting;
    }
  }

  enum Ending {
    ORDERLY,
    INTERRUPTED,
    KILLED
  }

  @Provide
  Arbitrary<Set<Sample>> selections() {
    return Arbitraries.of(Sample.class).set().ofMinSize(1).ofMaxSize(3);
  }

  @Provide
  Arbitrary<Fault> faults() {
    return Arbitraries.of(Fault.NONE, Fault.NONE, Fault.FLIPPED_BIT, Fault.NO_MEMORY);
  }

  // jqwik does not see the tag of the class.
  @net.jqwik.api.Tag("nightly")
  @Property(seed = "14", tries = 40, edgeCases = EdgeCasesMode.NONE, shrinking = ShrinkingMode.OFF)
  void everyOutputTellsTheSameStory(
      @ForAll("selections") Set<Sample> samples,
      @ForAll Naming naming,
      @ForAll("faults") Fault fault,
      @ForAll Lack lack,
      @ForAll Ending ending,
      @ForAll @IntRange(max = 99) int percentDone)
      throws Exception {
    int expected = expected(samples, naming, fault, lack);
    Statistics.collect(expected);
    Statistics.coverage(
        of -> Stream.of(0, 1, 125).forEach(status -> of.check(status).count(n -> n >= 3)));
    Path out = Files.createTempDirectory("one-story");
    try {
      Tool run = Tool.run(out, arguments(samples, naming, fault, lack));
      assertThat(run.status()).as(run.out() + run.err()).isEqualTo(expected);
      Story.assertAgreed(run.status(), run.out(), out);

      if (ending != Ending.ORDERLY) {
        cutShort(out.resolve("journal.jsonl"), ending, percentDone);
        Tool report = Tool.call("report", out);
        assertThat(report.status())
            .as(report.out() + report.err())
            .isIn(125, expected == 1 ? 1 : 125);
        Story.assertAgreed(report.status(), report.out(), out);

        Tool resumed = Tool.call("run", "--resume", "--out", out);
        // The test that a run was killed in stays broken.
        assertThat(resumed.status())
            .as(resumed.out() + resumed.err())
            .isIn(expected, ending == Ending.KILLED ? 125 : expected);
        Story.assertAgreed(resumed.status(), resumed.out(), out);
      }
    } finally {
      Cache.delete(out);
    }
  }

  private static int expected(Set<Sample> samples, Naming naming, Fault fault, Lack lack) {
    List<Sample> ran = samples.stream().filter(sample -> sample.stoppedBy != lack).toList();
    if (ran.stream().anyMatch(sample -> sample.redUnder.contains(fault))) {
      return 1;
    }
    boolean required = naming == Naming.TEST || naming == Naming.SUITE;
    return ran.isEmpty() || (required && ran.size() < samples.size()) ? 125 : 0;
  }

  private static Object[] arguments(Set<Sample> samples, Naming naming, Fault fault, Lack lack) {
    List<String> words = new ArrayList<>(List.of("--sim", fault.setting, "--sim", lack.setting));
    for (Sample sample : samples) {
      words.addAll(List.of("--test", sample.id + (naming == Naming.TEST ? "" : "*")));
      if (naming == Naming.SUITE || naming == Naming.GROUP) {
        words.addAll(
            List.of("--suite", naming == Naming.GROUP ? "zhpe" : sample.id.split("/", 2)[0]));
      }
    }
    return words.toArray();
  }

  /** Leaves the journal as Ctrl-C does after some line, or as SIGKILL does after some byte. */
  private static void cutShort(Path journal, Ending ending, int percent) throws IOException {
    String whole = Files.readString(journal);
    int header = whole.indexOf('\n') + 1;
    int end = header + (whole.length() - header) * percent / 100;
    Files.writeString(
        journal,
        ending == Ending.KILLED
            ? whole.substring(0, end)
            : whole.substring(0, whole.lastIndexOf('\n', end - 1) + 1)
                + "{\"ended\":\"the run was interrupted\"}\n");
  }
}
