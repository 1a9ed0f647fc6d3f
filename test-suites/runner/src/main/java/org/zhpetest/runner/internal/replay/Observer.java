package org.zhpetest.runner.internal.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.zhpetest.api.internal.Abi;
import org.zhpetest.api.internal.Struct;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Opcode;
import org.zhpetest.api.raw.Response;

/**
 * Turns the outcomes of one play into checks, leaving out what two plays could agree on by chance:
 * physical addresses, uninitialised fields and counts of earlier interrupts.
 */
final class Observer {
  private static final long PAGE_OFFSET = Memory.PAGE_BYTES - 1;
  private static final int ANCHORS_TRIED = 8;
  private static final Struct.Member FREED_IMPORT =
      Abi.of(Opcode.RMR_FREE).request().member("req_addr");

  /** The addresses in kept responses, as NAME.FIELD by NAME, oldest first. */
  private final Map<String, Anchor> anchors = new LinkedHashMap<>();

  private final List<Long> liveImports = new ArrayList<>();
  private final Set<Long> ringBaseRegisters = new HashSet<>();
  private final boolean distancesRepeat;
  private long triggeredPage = -1;

  private record Anchor(String term, long address) {}

  Observer(Shape shape) {
    // Both plays tend to get the same physical pages, but a later one need not.
    distancesRepeat = !shape.usesPhysicalAddresses();
  }

  Observation observe(Step step, Outcome outcome, Bindings bindings) {
    if (step.verb().hasResponse()) {
      step.name().ifPresent(anchors::remove);
    }
    if (outcome instanceof Outcome.Packet packet) {
      List<Pair> checks = new ArrayList<>();
      checks.add(new Pair("size", Integer.toString(packet.size())));
      if (packet.status() == 0) {
        checks.addAll(fieldChecks(step, packet, bindings));
      }
      return new Observation(ErrnoNames.status(packet.status()), checks);
    }
    if (step.verb() == Verb.OPEN && outcome.equals(Outcome.OK)) {
      liveImports.clear();
      ringBaseRegisters.clear();
    }
    if (!step.verb().hasAnswer()
        || (outcome instanceof Outcome.Loaded loaded && isIncidental(loaded))) {
      return Observation.NOTHING;
    }
    boolean pollOfNothing =
        step.verb() == Verb.POLL && outcome.equals(Outcome.Failure.of(Errno.EBADF));
    return Observation.of((pollOfNothing ? Outcome.NONE : outcome).toString());
  }

  private boolean isIncidental(Outcome.Loaded loaded) {
    return loaded.number() != 0
        && loaded.deviceOffset().stream()
            .anyMatch(at -> ringBaseRegisters.contains(at) || (at & ~PAGE_OFFSET) == triggeredPage);
  }

  private List<Pair> fieldChecks(Step step, Outcome.Packet packet, Bindings bindings) {
    Opcode asked = Opcode.byNumber((int) Abi.OPCODE.get(packet.request)).orElse(Opcode.NOP);
    if (asked == Opcode.RMR_FREE) {
      liveImports.remove(Long.valueOf(FREED_IMPORT.get(packet.request)));
    }
    // Decoded as another response, the fields would be pieces of addresses and UUIDs.
    Struct struct = packet.decodedAs.response();
    if (!struct.equals(Abi.of(asked).response()) || packet.size() < struct.size()) {
      return List.of();
    }
    List<Pair> checks = new ArrayList<>();
    struct
        .members()
        .forEach(
            (name, field) -> {
              if (field.isUuid()) {
                int gcid = field.getUuid(packet.bytes).gcid();
                checks.add(
                    new Pair(
                        Names.UUID_GCID, gcid == bindings.gcid ? Names.GCID : Value.format(gcid)));
              } else if (!name.startsWith("hdr.")) {
                checks.addAll(numberChecks(step, name, field.get(packet.bytes), bindings));
              }
            });
    remember(asked, packet, checks);
    return checks;
  }

  private void remember(Opcode asked, Outcome.Packet packet, List<Pair> checks) {
    ToLongFunction<String> field =
        name -> packet.decodedAs.response().member(name).get(packet.bytes);
    switch (asked) {
      case INIT -> triggeredPage = field.applyAsLong("global_shared_offset");
      case XQALLOC -> {
        ringBaseRegisters.add(field.applyAsLong("info.qcm.off"));
        ringBaseRegisters.add(field.applyAsLong("info.qcm.off") + Long.BYTES);
      }
      case RQALLOC, RQALLOC_SPECIFIC -> ringBaseRegisters.add(field.applyAsLong("info.qcm.off"));
      case RMR_IMPORT -> {
        // 12797ec leaves pg_ps uninitialised when it is asked for an import that it already has.
        if (liveImports.contains(field.applyAsLong("req_addr"))) {
          checks.removeIf(check -> check.key().equals("pg_ps"));
        }
        liveImports.add(field.applyAsLong("req_addr"));
      }
      default -> {}
    }
  }

  private List<Pair> numberChecks(Step step, String field, long value, Bindings bindings) {
    boolean translated = field.equals("rsp_zaddr") || field.equals("req_addr");
    if (value == Response.NO_ADDRESS || !(translated || field.equals("physaddr"))) {
      boolean decimal = !field.matches("magic|.*off|.*offset") && value >= 0;
      return List.of(new Pair(field, decimal ? Long.toString(value) : Value.format(value)));
    }
    List<Pair> checks = new ArrayList<>();
    checks.add(new Pair(field + "&0xfff", String.format("%#x", value & PAGE_OFFSET)));
    if (translated && distancesRepeat) {
      distances(value, bindings).forEach(distance -> checks.add(new Pair(field, distance)));
      step.name().ifPresent(name -> anchors.put(name, new Anchor(name + "." + field, value)));
    }
    return checks;
  }

  /**
   * Ways to write an address from an earlier one, nearest first. A buffer's address may be added,
   * as a region inside a ZMMU_ONLY entry needs.
   */
  private List<String> distances(long address, Bindings bindings) {
    List<Anchor> bases = new ArrayList<>();
    for (Anchor anchor : latest(List.copyOf(anchors.values()))) {
      bases.add(anchor);
      for (String name : latest(List.copyOf(bindings.addresses.keySet()))) {
        bases.add(new Anchor(anchor.term + "+" + name, anchor.address + bindings.address(name)));
      }
    }
    return bases.stream()
        .sorted(Comparator.comparingDouble(base -> Math.abs((double) (address - base.address))))
        .map(base -> base.term + plus(address - base.address))
        .toList();
  }

  private static <T> List<T> latest(List<T> all) {
    return all.subList(Math.max(0, all.size() - ANCHORS_TRIED), all.size());
  }

  private static String plus(long distance) {
    if (distance == 0) {
      return "";
    }
    return distance < 0 ? String.format("+-%#x", -distance) : String.format("+%#x", distance);
  }
}
