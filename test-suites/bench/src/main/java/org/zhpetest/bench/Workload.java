package org.zhpetest.bench;

import static java.util.stream.Collectors.joining;
import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.Choices;

/**
 * One thing to measure.
 *
 * @param depth how many commands each queue may have outstanding
 * @param queues for each thread
 * @param via {@link #RC} on an adapter, which has 0 for {@code ringEntries}
 * @param window how many commands start together; 0 for as many as there is room for
 * @param slice null for wherever the driver puts the queues
 */
public record Workload(
    String op,
    long bytes,
    int depth,
    int queues,
    int threads,
    String via,
    boolean fence,
    int window,
    int ringEntries,
    @Nullable Integer slice)
    implements Serializable {
  public static final String RING = "ring";
  public static final String BUFFER = "buffer";
  public static final String RC = "rc";
  public static final int DEFAULT_RING_ENTRIES = 1024;
  public static final int MAX_RING_ENTRIES = 1 << 16;
  public static final int MAX_QUEUES = Hw.SLICES * Hw.QUEUES_PER_SLICE;
  public static final long MAX_BYTES = 2L << 30;

  /** Checks what a baseline file can bring in, too. */
  public Workload {
    long inRange = Math.max(1, Math.min(bytes, MAX_BYTES));
    long nearest =
        RC.equals(via) ? RcOperation.named(op).fit(inRange) : fit(operation(op), inRange);
    refuseIf(bytes != nearest, "%s cannot move %s bytes", op, bytes);
    if (RC.equals(via)) {
      refuseIf(ringEntries != 0 || slice != null, "an adapter has no rings or slices");
      refuseIf(depth < 1 || depth >= MAX_RING_ENTRIES, "a depth of %s fits no queue pair", depth);
    } else {
      checkRing(via, depth, ringEntries);
    }
    refuseIf(window < 0 || window > depth, "--window %s is more than the depth, %s", window, depth);
    refuseIf(
        queues < 1 || threads < 1 || (long) queues * threads > MAX_QUEUES,
        "%s threads with %s queues each do not fit the limit of %s queues"
            .formatted(threads, queues, MAX_QUEUES));
    refuseIf(slice != null && (slice < 0 || slice >= Hw.SLICES), "there is no slice " + slice);
  }

  private static void checkRing(String via, int depth, int ringEntries) {
    refuseIf(!List.of(RING, BUFFER).contains(via), "--via takes ring or buffer, not '%s'", via);
    refuseIf(
        Integer.bitCount(ringEntries) != 1 || ringEntries < 2 || ringEntries > MAX_RING_ENTRIES,
        "--xdmq_size must be a power of two from 2 to 65536, not " + ringEntries);
    refuseIf(
        depth < 1 || depth >= ringEntries || (via.equals(BUFFER) && depth > Hw.COMMAND_BUFFERS),
        "a depth of " + depth + " does not fit a " + via + " with --xdmq_size " + ringEntries);
  }

  /** Reads an operation's name, with or without ops.py's {@code atm_} before an atomic's. */
  public static Operation operation(String name) {
    for (Operation each : Operation.values()) {
      List<String> names = List.of(each.name(), (each.isAtomic() ? "ATM_" : "") + each.name());
      if (Choices.find(String.valueOf(name), names).isPresent()) {
        return each;
      }
    }
    String known = Arrays.stream(Operation.values()).map(Workload::nameOf).collect(joining(", "));
    throw new BadInputException("unknown operation '" + name + "'; there are " + known);
  }

  public static String nameOf(Operation operation) {
    return operation.name().toLowerCase(Locale.ROOT);
  }

  /** The size nearest to {@code bytes} that an operation can have. */
  public static long fit(Operation operation, long bytes) {
    return switch (operation) {
      case NOP, SYNC -> 0;
      case PUT, GET -> bytes;
      case PUT_IMM, GET_IMM -> Math.min(bytes, Command.MAX_IMMEDIATE_BYTES);
      case ENQA -> Math.min(bytes, Command.PAYLOAD_BYTES);
      default -> bytes <= Integer.BYTES ? Integer.BYTES : Long.BYTES;
    };
  }

  Operation operation() {
    return operation(op);
  }

  public boolean needsAdapter() {
    return via.equals(RC);
  }

  int allQueues() {
    return queues * threads;
  }

  /** What is not the default, but for the operation, its size and the depth. */
  List<String> particulars() {
    return Stream.of(
            queues == 1 ? "" : "queues=" + queues,
            threads == 1 ? "" : "threads=" + threads,
            via.equals(BUFFER) ? "via=" + via : "",
            fence ? "fence=true" : "",
            window == 0 ? "" : "window=" + window,
            ringEntries == DEFAULT_RING_ENTRIES || needsAdapter() ? "" : "ring=" + ringEntries,
            slice == null ? "" : "slice=" + slice)
        .filter(text -> !text.isEmpty())
        .toList();
  }

  String id() {
    return Stream.concat(Stream.of("bytes=" + bytes, "depth=" + depth), particulars().stream())
        .collect(joining(",", op + "[", "]"));
  }
}
