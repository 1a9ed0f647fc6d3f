package org.zhpetest.mutation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pitest.classpath.CodeSource;
import org.pitest.coverage.CoverageDatabase;
import org.pitest.coverage.TestInfo;
import org.pitest.mutationtest.build.DefaultTestPrioritiser;
import org.pitest.mutationtest.build.TestPrioritiser;
import org.pitest.mutationtest.build.TestPrioritiserFactory;

/**
 * Chooses among the cases that reach a mutant. Every case boots a simulator, so most mutants are
 * reached by thousands, and a survivor would have to run them all. Leaving some out can only lower
 * the score.
 */
public final class Priorities implements TestPrioritiserFactory {
  private static final int MOST_CASES = 700;
  private static final int MOST_SLOW_CASES = 4;

  private static final int TURNS_BEFORE_OTHER_SHAPES = 3;

  /** Its cases take seconds, and longer to shrink a failure. */
  private static final Pattern SLOW = Pattern.compile("(^|\\.)model/");

  /** Boot-time code is reached by every case, and these check it on shapes that others do not. */
  private static final Pattern EACH_SHAPE = Pattern.compile("(^|\\.)memory/grid-");

  @Override
  public String description() {
    return "One quick case of each test first";
  }

  @Override
  public TestPrioritiser makeTestPrioritiser(
      Properties properties, CodeSource code, CoverageDatabase coverage) {
    TestPrioritiser covering = new DefaultTestPrioritiser(coverage);
    return mutant -> {
      List<TestInfo> all = inTurns(covering.assignTests(mutant));
      return Stream.concat(
              all.stream().filter(each -> !isSlow(each.getName())).limit(MOST_CASES),
              all.stream().filter(each -> isSlow(each.getName())).limit(MOST_SLOW_CASES))
          .toList();
    };
  }

  static boolean isSlow(String name) {
    return SLOW.matcher(name).find();
  }

  /**
   * The quickest case of each test, then the next of each. A case that has had its turn on one
   * shape waits for the others.
   */
  private static List<TestInfo> inTurns(List<TestInfo> cases) {
    Map<String, Integer> taken = new HashMap<>();
    Set<String> seen = new HashSet<>();
    Map<Integer, List<TestInfo>> turns = new TreeMap<>();
    for (TestInfo each :
        cases.stream().sorted(Comparator.comparingInt(TestInfo::getTime)).toList()) {
      String name = each.getName();
      String test = name.replaceFirst("[\\[ ].*", "");
      int turn;
      if (EACH_SHAPE.matcher(name).find()) {
        turn = 1;
      } else if (seen.add(name.replaceFirst(" on .*", ""))) {
        turn = taken.merge(test, 1, Integer::sum);
      } else {
        turn = TURNS_BEFORE_OTHER_SHAPES + taken.merge(test + " again", 1, Integer::sum);
      }
      turns.computeIfAbsent(turn, unused -> new ArrayList<>()).add(each);
    }
    return turns.values().stream().flatMap(List::stream).toList();
  }
}
