package org.zhpetest.suites.common;

import java.util.List;
import java.util.stream.LongStream;

/** The sizes and offsets that transfers are tried at, on every transport. */
public final class Sweeps {
  private static final long MIB = 1 << 20;

  /**
   * Each of these is the size of something: a word, an immediate, a line, a packet, a page, a huge
   * page.
   */
  public static final List<Long> SIZES =
      LongStream.of(2, 8, 32, 64, 128, 256, 1024, 4096, 8192, 65536, MIB, 2 * MIB)
          .flatMap(boundary -> LongStream.of(boundary - 1, boundary, boundary + 1))
          .boxed()
          .toList();

  public static final List<Long> LARGE_SIZES = List.of(3 * MIB + 17, 4 * MIB, 8 * MIB - 1);

  /** Places in a cache line. */
  public static final List<Long> OFFSETS = List.of(0L, 1L, 3L, 4L, 8L, 31L, 63L);

  /** The sizes that go with {@link #OFFSETS}. */
  public static final List<Long> SMALL_SIZES = List.of(1L, 7L, 64L, 321L);

  /** How many bytes are left before the end of a page. */
  public static final List<Long> ROOMS = List.of(1L, 33L, 64L);

  /** The sizes that go with {@link #ROOMS}. */
  public static final List<Long> CROSSING_SIZES = List.of(66L, 4096L, 8193L);

  private Sweeps() {}
}
