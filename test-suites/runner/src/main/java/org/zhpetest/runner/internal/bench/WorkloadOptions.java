package org.zhpetest.runner.internal.bench;

import static org.zhpetest.bench.Workload.refuseIf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.bench.Workload;
import org.zhpetest.core.input.Choices;
import org.zhpetest.core.input.Numbers;
import picocli.CommandLine.Option;

/** The options that say what to measure. Those with a short name are ops.py's. */
final class WorkloadOptions {
  private static final List<String> DEFAULT_OPERATIONS =
      List.of("nop", "sync", "put_imm", "get_imm", "add", "enqa", "put", "get");
  private static final List<Long> DEFAULT_TRANSFERS =
      List.of(64L, 1L << 10, 16L << 10, 256L << 10, 1L << 20);
  private static final List<Long> DEFAULT_DEPTHS = List.of(1L, 64L);
  private static final int MAX_WORKLOADS = 10_000;
  private static final String TOO_MANY =
      "these options make more than " + MAX_WORKLOADS + " combinations";

  @Option(
      names = {"-o", "--op"},
      paramLabel = "OP",
      split = ",",
      description =
          "nop, sync, put, get, put_imm, get_imm, enqa, swap, add, and, or, xor, smin, smax, umin,"
              + " umax, cas, or all. Default: the first seven, and add.")
  private List<String> operations = new ArrayList<>();

  @Option(
      names = {"-l", "--len", "--size"},
      paramLabel = "BYTES",
      split = ",",
      description =
          "Sizes, cut to what the operation can carry. Here and in the next three, 64..1M is every"
              + " doubling. Default: 8, and five from 64 to 1M for put and get.")
  private List<String> lengths = new ArrayList<>();

  @Option(
      names = "--depth",
      paramLabel = "N",
      split = ",",
      description =
          "Commands outstanding in each queue. Default: 1,64; with -w or -x, a full ring.")
  private List<String> depths = new ArrayList<>();

  @Option(
      names = {"-q", "--queues"},
      paramLabel = "N",
      split = ",",
      description = "Command queues of each thread. Default: 1.")
  private List<String> queues = new ArrayList<>();

  @Option(
      names = "--threads",
      paramLabel = "N",
      split = ",",
      description = "Threads that submit. Default: 1.")
  private List<String> threads = new ArrayList<>();

  @Option(
      names = "--via",
      paramLabel = "ring|buffer",
      split = ",",
      description = "The command ring, or the 16 command buffers. Default: ring.")
  private List<String> paths = new ArrayList<>();

  @Option(
      names = {"-f", "--fence"},
      description = "Fence every command.")
  private boolean fence;

  @Option(
      names = {"-w", "--window"},
      paramLabel = "N",
      description =
          "Start commands only N at a time; 0 is the depth. Default: as soon as there is room.")
  private @Nullable String window;

  @Option(
      names = {"-x", "--xdmq_size", "--xdmq-size"},
      paramLabel = "N",
      description = "Entries of each ring, a power of two. Default: 1024, or what the depth needs.")
  private @Nullable String ringEntries;

  @Option(
      names = {"-s", "--slice"},
      paramLabel = "0-3",
      description = "The slice of the queues. Default: the driver's choice.")
  private @Nullable String slice;

  boolean areGiven() {
    return fence
        || Stream.of(window, ringEntries, slice).anyMatch(Objects::nonNull)
        || Stream.of(operations, lengths, depths, queues, threads, paths)
            .anyMatch(list -> !list.isEmpty());
  }

  /** Every combination, once. */
  List<Workload> workloads() {
    Set<Workload> all = new LinkedHashSet<>();
    for (Operation operation : operations()) {
      for (String path : paths.isEmpty() ? List.of(Workload.RING) : paths) {
        String via = Choices.parse("--via", path, List.of(Workload.RING, Workload.BUFFER));
        for (long threadCount : numbers("--threads", threads, Workload.MAX_QUEUES, List.of(1L))) {
          for (long queueCount : numbers("--queues", queues, Workload.MAX_QUEUES, List.of(1L))) {
            for (long depth : depths()) {
              for (long length : lengths(operation)) {
                all.add(
                    workload(
                        operation, length, (int) depth, (int) queueCount, (int) threadCount, via));
                refuseIf(all.size() > MAX_WORKLOADS, TOO_MANY);
              }
            }
          }
        }
      }
    }
    return List.copyOf(all);
  }

  private Workload workload(
      Operation operation, long length, int asked, int queueCount, int threadCount, String via) {
    int depth = via.equals(Workload.BUFFER) ? Math.min(asked, Hw.COMMAND_BUFFERS) : asked;
    int batch =
        window == null ? 0 : (int) Numbers.parse("--window", window, 0, Workload.MAX_RING_ENTRIES);
    return new Workload(
        Workload.nameOf(operation),
        Workload.fit(operation, length),
        depth,
        queueCount,
        threadCount,
        via,
        fence,
        window != null && batch == 0 ? depth : batch,
        ringEntries(depth),
        slice == null ? null : (int) Numbers.parse("--slice", slice, 0, Hw.SLICES - 1));
  }

  private int ringEntries(int depth) {
    return ringEntries == null
        ? Math.max(Workload.DEFAULT_RING_ENTRIES, 2 * Integer.highestOneBit(depth))
        : (int) Numbers.parse("--xdmq_size", ringEntries, 2, Workload.MAX_RING_ENTRIES);
  }

  private List<Operation> operations() {
    return (operations.isEmpty() ? DEFAULT_OPERATIONS : operations)
        .stream()
            .flatMap(
                name ->
                    Choices.is(name, "all")
                        ? Arrays.stream(Operation.values())
                        : Stream.of(Workload.operation(name)))
            .toList();
  }

  private List<Long> lengths(Operation operation) {
    boolean transfers = operation == Operation.PUT || operation == Operation.GET;
    return numbers(
        "--len",
        lengths,
        Workload.MAX_BYTES,
        transfers ? DEFAULT_TRANSFERS : List.of((long) Long.BYTES));
  }

  private List<Long> depths() {
    return numbers(
        "--depth",
        depths,
        Workload.MAX_RING_ENTRIES - 1,
        window == null && ringEntries == null ? DEFAULT_DEPTHS : List.of(ringEntries(1) - 1L));
  }

  /** Reads numbers, and ranges that double from one end up to the other. */
  private static List<Long> numbers(
      String option, List<String> texts, long most, List<Long> fallback) {
    List<Long> numbers = new ArrayList<>();
    for (String text : texts) {
      String[] ends = text.split("\\.\\.", 2);
      long first = Numbers.parse(option, ends[0], 1, most);
      long last = Numbers.parse(option, ends[ends.length - 1], first, most);
      for (long number = first; number < last; number *= 2) {
        numbers.add(number);
      }
      numbers.add(last);
    }
    return numbers.isEmpty() ? fallback : numbers;
  }
}
