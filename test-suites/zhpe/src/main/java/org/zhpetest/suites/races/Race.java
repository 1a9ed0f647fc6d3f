package org.zhpetest.suites.races;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Two calls for which everything has been set up. It can be run once. */
record Race(RacingCall one, RacingCall other) {
  /** Whether the calls are alike, so that it is enough to hold one of them. */
  boolean isSymmetric() {
    return one.name.equals(other.name);
  }

  Race swappedIf(boolean swapped) {
    return swapped ? new Race(other, one) : this;
  }

  /** Both answers. */
  List<String> answers() {
    return List.of(one.name + " " + one.judgedAnswer(), other.name + " " + other.judgedAnswer());
  }

  /** The state afterwards, as further calls show it. */
  List<String> aftermath() {
    List<String> seen = new ArrayList<>();
    boolean apart = Collections.disjoint(one.resources(), other.resources());
    seen.add(apart ? "" : "both got the same");
    Stream.of(one.checks, other.checks, one.tidying, other.tidying, one.lastLooks, other.lastLooks)
        .flatMap(List::stream)
        .forEach(look -> seen.add(look.what() + " " + look.call().get()));
    return seen;
  }
}
