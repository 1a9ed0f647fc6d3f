package org.zhpetest.runner.internal.bench;

import static org.zhpetest.bench.Workload.BUFFER;
import static org.zhpetest.bench.Workload.RING;
import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.bench.RcOperation;
import org.zhpetest.bench.Workload;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.OptionGroup;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.input.Choices;
import org.zhpetest.core.input.Numbers;

/** The options that say what to measure. Those with a short name are ops.py's. */
record WorkloadOptions(Options given, boolean forAdapter) {
  private static final int MAX_WORKLOADS = 10_000;
  private static final String TOO_MANY = "these options make more than %s combinations";
  private static final int MAX_RING = Workload.MAX_RING_ENTRIES;

  static final OptionGroup ALL = new OptionGroup();
  private static final Option<List<String>> OPERATIONS =
      list(
              ALL,
              "op",
              "OP",
              "nop, sync, put, get, put_imm, get_imm, enqa, swap, add, and, or, xor, smin, smax,"
                  + " umin, umax, cas, or all. Default: the first seven, and add. An adapter has"
                  + " write, read, send, add and cas, and by default all.",
              (flag, name) -> List.of(name))
          .alias("-o");
  private static final Option<List<Long>> LENGTHS =
      doublings(
              "len",
              "BYTES",
              Workload.MAX_BYTES,
              "Sizes, cut to what the operation can carry. Here and in the next three, 64..1M is"
                  + " every doubling. Default: 8, five from 64 to 1M for put and get, and 64,4K,64K"
                  + " for write, read and send.")
          .alias("-l", "--size");
  private static final Option<List<Long>> DEPTHS =
      doublings(
          "depth",
          "N",
          MAX_RING - 1,
          "Commands outstanding in each queue. Default: 1,64; with -w or -x, a full ring.");
  private static final Option<List<Long>> QUEUES =
      doublings("queues", "N", Workload.MAX_QUEUES, "Command queues of each thread.")
          .alias("-q")
          .byDefault("1");
  private static final Option<List<Long>> THREADS =
      doublings("threads", "N", Workload.MAX_QUEUES, "Threads that submit.").byDefault("1");
  private static final Option<List<String>> VIA =
      list(
              ALL,
              "via",
              "ring|buffer",
              "The command ring, or the 16 command buffers.",
              (flag, name) -> List.of(Choices.parse(flag, name, List.of(RING, BUFFER))))
          .byDefault(RING);
  private static final Option<Boolean> FENCE =
      ALL.toggle("fence", "Fence every command.").alias("-f");
  private static final Option<Integer> WINDOW =
      ALL.number(
              "window",
              0,
              MAX_RING,
              "Start commands only N at a time; 0 is the depth. Default: as soon as there is room.")
          .alias("-w");
  private static final Option<Integer> RING_ENTRIES =
      ALL.number(
              "xdmq_size",
              2,
              MAX_RING,
              "Entries of each ring, a power of two. Default: 1024, or what the depth needs.")
          .alias("-x", "--xdmq-size");
  private static final Option<Integer> SLICE =
      ALL.number(
              "slice", 0, Hw.SLICES - 1, "The queues' slice, 0 to 3. Default: the driver's choice.")
          .alias("-s");

  boolean areGiven() {
    return given.get(FENCE) || !given.without(FENCE).texts().isEmpty();
  }

  /** The names of those that were given, but which only the zhpe driver has. */
  Stream<String> ofDriver() {
    return given.only(List.of(VIA, RING_ENTRIES, SLICE)).texts().keySet().stream();
  }

  /** Every combination, once. */
  List<Workload> workloads() {
    Set<Workload> all = new LinkedHashSet<>();
    for (String operation : operations()) {
      for (String via : forAdapter ? List.of(Workload.RC) : given.get(VIA)) {
        for (long threads : given.get(THREADS)) {
          for (long queues : given.get(QUEUES)) {
            for (long depth : depths()) {
              for (long length : lengths(operation)) {
                all.add(workload(operation, length, (int) depth, (int) queues, (int) threads, via));
                refuseIf(all.size() > MAX_WORKLOADS, TOO_MANY, MAX_WORKLOADS);
              }
            }
          }
        }
      }
    }
    return List.copyOf(all);
  }

  /** By the names that results give them. */
  private List<String> operations() {
    String usual = forAdapter ? "all" : "nop,sync,put_imm,get_imm,add,enqa,put,get";
    return given.find(OPERATIONS).orElseGet(() -> OPERATIONS.parse(usual)).stream()
        .flatMap(this::operationsNamed)
        .toList();
  }

  private Stream<String> operationsNamed(String name) {
    boolean all = Choices.is(name, "all");
    if (forAdapter) {
      return (all ? Stream.of(RcOperation.values()) : Stream.of(RcOperation.named(name)))
          .map(RcOperation::toString);
    }
    return (all ? Stream.of(Operation.values()) : Stream.of(Workload.operation(name)))
        .map(Workload::nameOf);
  }

  private Workload workload(
      String operation, long length, int asked, int queues, int threads, String via) {
    int depth = via.equals(BUFFER) ? Math.min(asked, Hw.COMMAND_BUFFERS) : asked;
    return new Workload(
        operation,
        forAdapter
            ? RcOperation.named(operation).fit(length)
            : Workload.fit(Workload.operation(operation), length),
        depth,
        queues,
        threads,
        via,
        given.get(FENCE),
        given.find(WINDOW).map(window -> window == 0 ? depth : window).orElse(0),
        forAdapter ? 0 : ringEntries(depth),
        given.find(SLICE).orElse(null));
  }

  private int ringEntries(int depth) {
    int needed = Math.max(Workload.DEFAULT_RING_ENTRIES, 2 * Integer.highestOneBit(depth));
    return given.find(RING_ENTRIES).orElse(needed);
  }

  private List<Long> lengths(String operation) {
    String usual =
        switch (operation) {
          case "put", "get" -> "64,1K,16K,256K,1M";
          case "write", "read", "send" -> "64,4K,64K";
          default -> "8";
        };
    return given.find(LENGTHS).orElseGet(() -> LENGTHS.parse(usual));
  }

  private List<Long> depths() {
    boolean fullRing = given.has(WINDOW) || given.has(RING_ENTRIES);
    return given.find(DEPTHS).orElse(fullRing ? List.of(ringEntries(1) - 1L) : List.of(1L, 64L));
  }

  /** Declares a list of numbers, and of ranges that double from one end up to the other. */
  private static Option<List<Long>> doublings(String name, String label, long most, String help) {
    Option.Parser<List<Long>> range =
        (flag, text) -> {
          String[] ends = text.split("\\.\\.", 2);
          long first = Numbers.parse(flag, ends[0], 1, most);
          long last = Numbers.parse(flag, ends[ends.length - 1], first, most);
          Stream<Long> below = Stream.iterate(first, number -> number < last, number -> 2 * number);
          return Stream.concat(below, Stream.of(last)).toList();
        };
    return list(ALL, name, label, help, range);
  }

  /** Declares a list with commas, in which each item may stand for several values. */
  static <T> Option<List<T>> list(
      OptionGroup group, String name, String label, String help, Option.Parser<List<T>> items) {
    Option.Parser<List<T>> all =
        (flag, text) ->
            Stream.of(text.replaceFirst(",+$", "").split(",", -1))
                .flatMap(item -> items.parse(flag, item).stream())
                .toList();
    return group.value(name, label + "[,...]", help, all).repeated(",");
  }
}
