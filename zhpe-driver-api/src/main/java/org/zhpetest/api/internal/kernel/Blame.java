package org.zhpetest.api.internal.kernel;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a report names the guilty function. */
enum Blame {
  /** Nowhere: if there is a stack, it is that of whoever came upon the damage. */
  NO_ONE,
  /** In the first stack: its innermost function that is no {@linkplain Frame#isHelper helper}. */
  STACK,
  /**
   * In the first stack, which was taken at a chance point of a loop. Only its outer frames are the
   * same each time.
   */
  LOOP,
  /** In the list of an interrupt's handlers. */
  HANDLER,
  /** In SLUB's record of who freed the object. */
  FREER,
  /** The same; without that record, in the stack, which is freeing the object again. */
  FREER_OR_STACK,
  /** In SLUB's record of who allocated the object. */
  OWNER;

  private static final Pattern TRACE = Pattern.compile("(?i)\\s*call trace:");
  private static final Pattern AFTER_TRACE =
      Pattern.compile(
          "(?i)\\s*(?:</TASK>|call trace:|allocated by|freed by"
              + "|kfence-#|---\\[ end|showing |\\d+ locks? held|CPU: \\d)");
  private static final Pattern PLACE_OF_FAULT = Pattern.compile("\\s*(?:R?IP:|(?:WARNING|BUG): )");
  private static final Pattern END_OF_INTERRUPT = Pattern.compile("\\s*<(?:/IRQ|EOI)>");
  private static final Pattern STACK_LINE = Pattern.compile("\\s+\\S+\\+0x.*");
  private static final Pattern CACHE = Pattern.compile("\\s*BUG (\\S+) \\(");
  private static final Pattern HANDLER_LINE =
      Pattern.compile("\\[<[^>]+>\\] (\\w+)(?: \\[(\\w+)\\])?");

  /** The simulator has no stacks, and ends its lines with the function that HPE's would name. */
  private static final Pattern NAMED = Pattern.compile("(?: in|\\.c) (\\w+_\\w+)$");

  /** Every request of the zhpe driver passes through this function, so it tells none apart. */
  private static final String DISPATCHER = "zhpe_write";

  /** How the title of a report with these messages ends; empty if they name no one. */
  String ending(String header, List<String> messages) {
    List<Frame> suspects = suspects(messages);
    if (suspects.isEmpty()) {
      Matcher place = (this == FREER || this == OWNER ? CACHE : NAMED).matcher(header);
      return this != NO_ONE && place.find() ? " in " + Titles.steady(place.group(1)) : "";
    }
    Frame inner =
        suspects.stream().filter(frame -> !frame.isHelper()).findFirst().orElse(suspects.get(0));
    return switch (this) {
      case FREER -> ", freed in " + inner.function() + callerInModule(inner, suspects);
      case OWNER -> ", allocated in " + inner.function() + callerInModule(inner, suspects);
      case LOOP -> " in " + entryOfModule(suspects).orElse(inner).function();
      default -> " in " + inner.function() + callerInModule(inner, suspects);
    };
  }

  /**
   * A function of the kernel's has many callers, and the driver that misused it tells them apart.
   */
  private static String callerInModule(Frame inner, List<Frame> suspects) {
    return suspects.stream()
        .filter(frame -> inner.module().isEmpty() && !frame.module().isEmpty() && !frame.isHelper())
        .findFirst()
        .map(caller -> " from " + caller.function())
        .orElse("");
  }

  /** The frames among which the guilty one is, innermost first. */
  List<Frame> suspects(List<String> messages) {
    return switch (this) {
      case NO_ONE -> List.of();
      // What an interrupt happened to interrupt has no part in that interrupt's fault.
      case STACK -> firstStack(messages.subList(0, indexOf(END_OF_INTERRUPT, messages, 0)));
      case LOOP -> firstStack(messages);
      case HANDLER -> handlers(messages);
      case FREER -> track("Freed", messages);
      case OWNER -> track("Allocated", messages);
      case FREER_OR_STACK -> {
        List<Frame> freer = track("Freed", messages);
        yield freer.isEmpty() ? firstStack(messages) : freer;
      }
    };
  }

  private static List<Frame> firstStack(List<String> messages) {
    int trace = indexOf(TRACE, messages, 0);
    if (trace == messages.size()) {
      return Frame.in(messages);
    }
    List<String> lines = new ArrayList<>();
    messages.subList(0, trace).stream()
        .filter(message -> PLACE_OF_FAULT.matcher(message).lookingAt())
        .forEach(lines::add);
    lines.addAll(messages.subList(trace, indexOf(AFTER_TRACE, messages, trace + 1)));
    return Frame.in(lines);
  }

  /** SLUB keeps these records only if the kernel was booted with U among its slub_debug flags. */
  private static List<Frame> track(String event, List<String> messages) {
    int first = indexOf(Pattern.compile("\\s*(?:INFO: )?" + event + " in "), messages, 0);
    int end = Math.min(first + 1, messages.size());
    while (end < messages.size() && STACK_LINE.matcher(messages.get(end)).matches()) {
      end++;
    }
    return Frame.in(messages.subList(first, end));
  }

  private static List<Frame> handlers(List<String> messages) {
    return messages.stream()
        .dropWhile(message -> !message.strip().equals("handlers:"))
        .map(HANDLER_LINE::matcher)
        .filter(Matcher::find)
        .map(found -> new Frame(found.group(1), found.group(2) == null ? "" : found.group(2)))
        .toList();
  }

  /** The function by which the stack entered its innermost module. */
  private static Optional<Frame> entryOfModule(List<Frame> frames) {
    List<Frame> inModules = frames.stream().filter(frame -> !frame.module().isEmpty()).toList();
    return inModules.stream()
        .takeWhile(frame -> frame.module().equals(inModules.get(0).module()))
        .reduce((inner, outer) -> outer.function().equals(DISPATCHER) ? inner : outer);
  }

  /** The size of the list if no message from that index on begins so. */
  private static int indexOf(Pattern start, List<String> messages, int from) {
    int index = from;
    while (index < messages.size() && !start.matcher(messages.get(index)).lookingAt()) {
      index++;
    }
    return index;
  }
}
