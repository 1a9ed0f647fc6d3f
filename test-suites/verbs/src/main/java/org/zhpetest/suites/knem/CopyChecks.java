package org.zhpetest.suites.knem;

import static org.zhpetest.api.os.Protection.READ_ONLY;
import static org.zhpetest.api.os.Protection.READ_WRITE;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.rdma.knem.Copier;
import org.zhpetest.rdma.knem.Copier.Window;
import org.zhpetest.rdma.knem.Direction;
import org.zhpetest.rdma.knem.Pages;
import org.zhpetest.rdma.knem.Span;

/** What KNEM and cross-memory attach are both held to. */
final class CopyChecks {
  static final List<Long> SIZES = List.of(1L, 4095L, 4096L, 4097L, 65_537L, (1L << 20) + 3);
  static final long PAGE = Memory.PAGE_BYTES;

  static final String SIZE = "A copy moves every byte between two processes, and no other.";
  static final String OFFSET = "A copy starts at its offset within the far range.";
  static final String VECTORS =
      "Each side's ranges count as one run of bytes, in the order given, empty ones too.";
  static final String LONGER = "A local buffer that is longer than the far range is cut to it.";
  static final String PAST_THE_END =
      "A copy that starts at or past the end of the far range copies nothing, and succeeds.";
  static final String LOCAL_UNMAPPED =
      "A copy with an unmapped local buffer does not succeed, and changes nothing.";

  private CopyChecks() {}

  /** The two sides are misaligned differently. */
  static void size(Rig rig, Copier copier, Direction direction, long bytes) {
    Sides sides = Sides.of(rig, copier, direction, bytes + 256);
    Window window = copier.expose(List.of(sides.far().span(131, bytes)), READ_WRITE);
    window.copy(direction, List.of(sides.local().span(65, bytes)), 0);
    sides.assertCopied(65, 131, bytes);
  }

  static void offset(Rig rig, Copier copier, Direction direction, long offset) {
    Sides sides = Sides.of(rig, copier, direction, 4 * PAGE);
    Window window = copier.expose(spans(sides.far(), 7, PAGE, 2 * PAGE, 2 * PAGE), READ_WRITE);
    window.copy(direction, List.of(sides.local().span(64, 100)), offset);
    sides.assertCopied(64, offset < PAGE ? 7 + offset : PAGE + offset, 100);
  }

  static void vectors(Rig rig, Copier copier, Direction direction) {
    Sides sides = Sides.of(rig, copier, direction, 5 * PAGE);
    List<Span> local = spans(sides.local(), 9000, 5000, 50, 0, 3, 1, 100, 4999);
    List<Span> far = spans(sides.far(), 4095, 2, 15_000, 4097, 8000, 0, 6000, 5901);

    copier.expose(far, READ_WRITE).copy(direction, local, 0);

    boolean put = direction == Direction.PUT;
    Pages source = put ? sides.local() : sides.far();
    Pages target = put ? sides.far() : sides.local();
    byte[] sent = source.initial().toArray();
    ByteBuffer run = ByteBuffer.allocate(10_000);
    for (Span span : put ? local : far) {
      run.put(sent, (int) (span.address() - source.address()), (int) span.length());
    }
    byte[] expected = target.initial().toArray();
    run.flip();
    for (Span span : put ? far : local) {
      run.get(expected, (int) (span.address() - target.address()), (int) span.length());
    }
    assertThat(target).hasSameBytesAs(Bytes.of(expected));
    assertThat(source).isUnchanged();
  }

  private static List<Span> spans(Pages pages, long... offsetsAndLengths) {
    return IntStream.range(0, offsetsAndLengths.length / 2)
        .mapToObj(i -> pages.span(offsetsAndLengths[2 * i], offsetsAndLengths[2 * i + 1]))
        .toList();
  }

  static void longer(Rig rig, Copier copier, Direction direction) {
    Sides sides = Sides.of(rig, copier, direction, 2 * PAGE);
    sides.copyAll(copier.expose(List.of(sides.far().span(100, 1000)), READ_WRITE));
    sides.assertCopied(0, 100, 1000);
  }

  static void pastTheEnd(Rig rig, Copier copier, Direction direction) {
    Sides sides = Sides.of(rig, copier, direction, 2 * PAGE);
    Window window = copier.expose(List.of(sides.far().span(100, 1000)), READ_WRITE);
    for (long offset : new long[] {1000, 1001, 1L << 32, Long.MAX_VALUE}) {
      window.copy(direction, List.of(sides.local().whole()), offset);
    }
    sides.assertUntouched();
  }

  /** The owner's pages may be read, and the window allows no more. */
  static void readOnly(Rig rig, Copier copier, Errno refusal) {
    Sides put = Sides.of(rig, copier, Direction.PUT, PAGE);
    copier.owner().makeReadOnly(put.far());
    Window window = copier.expose(List.of(put.far().whole()), READ_ONLY);

    assertFailsWith(refusal, () -> put.copyAll(window));
    put.assertUntouched();

    Sides get = new Sides(Direction.GET, put.local(), put.far());
    get.copyAll(window);
    get.assertCopied(0, 0, PAGE);
  }

  static void ownerKilled(Rig rig, Copier copier, Errno refusal) {
    Sides sides = Sides.of(rig, copier, Direction.GET, PAGE);
    Window window = copier.expose(List.of(sides.far().whole()), READ_WRITE);
    copier.owner().kill();

    assertFailsWith(refusal, () -> sides.copyAll(window));
    assertThat(sides.local()).isUnchanged();
  }
}
