package org.zhpetest.suites.injection;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The steps of a call that one case fails. A crash ends its case, and so does any other failure. So
 * where HPE's driver has a defect, each of the first steps has a case of its own.
 *
 * @param first counted from 1 among the call's allocations of objects, or among the driver's sites
 * @param pages whether it also fails the call's allocations of pages
 */
record Steps(String name, int first, int last, boolean pages) {
  /** No call has so many, so a sweep that gets here would never end. */
  static final int ENDLESS = 1000;

  static final Steps ALL = new Steps("all", 1, ENDLESS, true);

  /** Each of the first sites, and the rest. */
  static List<Steps> sites(int singles) {
    return Stream.concat(
            IntStream.rangeClosed(1, singles).mapToObj(n -> new Steps("" + n, n, n, false)),
            Stream.of(new Steps("rest", singles + 1, ENDLESS, false)))
        .toList();
  }

  /** Each of the first objects, the rest, and the pages. */
  static List<Steps> apart(int singles) {
    return Stream.concat(sites(singles).stream(), Stream.of(new Steps("pages", 1, 0, true)))
        .toList();
  }

  @Override
  public String toString() {
    return name;
  }
}
