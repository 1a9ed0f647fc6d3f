package org.zhpetest.suites.model;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.zhpetest.harness.Experiments;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;

/** Sequences that nobody thought of, and the replay of one that failed. */
@Tag("model")
@ZhpeSuite("model")
final class ModelSuite {

  private static final String QUESTION =
      "Do fences, windows, full rings and interrupts work as the other inferred tests assume?";
  private static final String EXAMPLE =
      """
      format 1
      # A process writes to another's memory and tells it so. Then the other is killed.
      register id=1 client=b offset=64 length=1000 access=0x8f
      new-inbox id=2 client=b entries=64 slices=0x0 context=0
      import-uuid client=a of=b
      import-region id=3 client=a region=1 access=0xc
      register id=4 client=a offset=0 length=4096 access=0x3
      new-queue id=5 client=a entries=64 completions=64 slices=0x0
      put queue=5 via=batch fence=false times=1 remote=3 at=3 length=900 region=4 offset=17
      atomic queue=5 via=batch fence=true times=70 remote=3 at=8 length=8 op=add operand=0x1 miss=0x0 fetch=true
      send queue=5 via=ring fence=true times=1 inbox=2 data=0x1
      receive inbox=2 count=1
      free-uuid client=a of=b # EBUSY: its memory is still imported
      end client=b by=kill busy=0
      get-immediate queue=5 via=buffer fence=false times=1 remote=3 at=0 length=8 # must fail
      free-import client=a remote=3 flaw=none # ENOENT: the teardown took it
      """;
  private static final int SEQUENCES = 8;
  private static final int STEPS = 250;

  @ZhpeTest(
      id = "random",
      rule =
          "Any sequence of requests and commands, by several processes, does what the reference"
              + " model does.",
      inferred = QUESTION,
      needs = Need.LOOPBACK)
  void random(@Sweep Mix mix, Rig rig, Experiments experiments) {
    Search search = new Search(experiments, rig.timeout());
    for (int i = 0; i < SEQUENCES; i++) {
      search.explore(mix, rig.random().nextLong(), STEPS);
    }
  }

  @ZhpeTest(
      id = "replay",
      rule = "The sequence of --sequence, or else an example, does what the reference model does.",
      inferred = QUESTION,
      needs = Need.LOOPBACK)
  void replay(Rig rig, Experiments experiments) {
    Optional<List<String>> saved = experiments.saved();
    Sequence sequence = Sequence.parse(saved.orElse(EXAMPLE.lines().toList()));
    new Search(experiments, rig.timeout()).replay(sequence, saved.isPresent() ? Search.PLAYS : 1);
  }
}
