package org.zhpetest.suites.memory;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.harness.Rig;

/** The page grids that one kind of entry is taken from, smallest page first. */
record Grids(List<Grid> bySize) {
  /** Addresses that the CPU does not see, and all responder addresses, start here. */
  static final long LOWEST_HIDDEN_ADDRESS = 256L << 40;

  private static final Pattern GRID = Pattern.compile("(\\w+)([:*])(\\w+)");

  /** {@code entries} pages of {@code pageBytes}. */
  record Grid(long pageBytes, long entries) {

    long bytes() {
      return pageBytes * entries;
    }
  }

  /** An address and a length, with the grid that they belong in. */
  record Span(long address, long length, Grid grid) {
    /** Checks the page size that the driver chose, and the offset in its page. */
    void assertPlacedAt(long translated, int pageShift) {
      int shift = Long.numberOfTrailingZeros(grid.pageBytes);
      assertThat(pageShift).as("pg_ps for %#x bytes at %#x", length, address).isEqualTo(shift);
      assertThatAddress("offset in the ZMMU's page", translated & (grid.pageBytes - 1))
          .isEqualTo(address & (grid.pageBytes - 1));
    }
  }

  /** Regions on either side of each step of the choice, measured by the smallest page. */
  enum Shape {
    BYTE,
    STRADDLING,
    HALF_PAGE_UNALIGNED,
    OVER_HALF_PAGE_UNALIGNED,
    PAGE,
    OVER_PAGE,
    OVER_LARGEST_PAGE;

    Span in(Grids grids) {
      Grid small = grids.smallest();
      Grid next = grids.bySize.get(Math.min(1, grids.bySize.size() - 1));
      long page = small.pageBytes;
      return switch (this) {
        case BYTE -> new Span(page + 0x1243, 1, small);
        case STRADDLING -> new Span(page - 1, 2, small);
        case HALF_PAGE_UNALIGNED -> new Span(64, page / 2, small);
        case OVER_HALF_PAGE_UNALIGNED -> new Span(64, page / 2 + 1, next);
        case PAGE -> new Span(3 * page, page, small);
        case OVER_PAGE -> new Span(0, page + 1, next);
        case OVER_LARGEST_PAGE -> new Span(0, grids.largest().pageBytes + 1, grids.largest());
      };
    }
  }

  static Grids responder(Rig rig) {
    return parse(rig, "rsp_page_grid", ":");
  }

  static Grids requester(Rig rig, boolean cpuVisible) {
    return parse(rig, "req_page_grid", cpuVisible ? "*" : ":");
  }

  Grid smallest() {
    return bySize.get(0);
  }

  Grid largest() {
    return bySize.get(bySize.size() - 1);
  }

  static List<Grid> asNamed(Rig rig, String parameter, String separator) {
    List<Grid> grids = new ArrayList<>();
    String platform = rig.parameters().text("platform");
    // The numbers of entries and the window's bounds are from zhpe_driver.h.
    long usualEntries = parameter.equals("req_page_grid") ? 128 << 10 : 64 << 10;
    long entriesLeft = platform.equals("pfslice") ? 1024 : usualEntries;
    long windowLeft = (13312L - (platform.equals("carbon") ? 1028 : 0)) << 30;
    for (MatchResult named : GRID.matcher(rig.parameters().text(parameter)).results().toList()) {
      Grid grid = new Grid(number(named.group(1)), number(named.group(3)));
      long inWindow = named.group(2).equals("*") ? grid.entries : 0;
      // The driver loads without a grid that it has no entries or CPU-visible addresses left for.
      if (grid.entries <= entriesLeft && inWindow <= windowLeft / grid.pageBytes) {
        entriesLeft -= grid.entries;
        windowLeft -= inWindow * grid.pageBytes;
        if (named.group(2).equals(separator)) {
          grids.add(grid);
        }
      }
    }
    rig.require(!grids.isEmpty(), "a SIZE" + separator + "COUNT grid in " + parameter);
    return grids;
  }

  private static Grids parse(Rig rig, String parameter, String separator) {
    List<Grid> grids = asNamed(rig, parameter, separator);
    grids.sort(Comparator.comparingLong(Grid::pageBytes));
    return new Grids(grids);
  }

  private static long number(String text) {
    return Numbers.parse("a page grid's number", text, 0, Long.MAX_VALUE);
  }
}
