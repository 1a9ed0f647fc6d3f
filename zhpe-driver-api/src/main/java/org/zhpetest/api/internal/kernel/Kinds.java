package org.zhpetest.api.internal.kernel;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells which kind of fault a message announces, if any. */
final class Kinds {
  private static final List<Kind> ALL =
      Stream.of(ZhpeKinds.ALL, HardwareKinds.ALL, KernelKinds.ALL).flatMap(List::stream).toList();

  /** Nearly all lines are harmless, and one match says so more quickly than one for each row. */
  private static final Pattern ANY =
      Pattern.compile(
          ALL.stream().map(kind -> "(?:" + kind.header().pattern() + ")").collect(joining("|")));

  /** Most lines of a dump are frames and registers, which need not be tried against every row. */
  private static final Pattern FRAME = Pattern.compile("\\? |[\\w.]++\\+0x|R[A-Z\\d]{2}: ");

  /** Lines that begin as a header does, and are none. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          String.join(
              "|",
              // A program's crash begins with the program's name, which may be anything.
              "^.{1,16}\\[\\d+\\]:? (?:segfault at|trap |general protection|bad frame|vsyscall)",
              "^.{1,16} invoked oom-killer|^.{1,16}: page allocation failure",
              "^.{1,16} \\(\\d+\\)(?:: drop_caches| used greatest stack depth|: /proc/)",
              // Notices about the processor, the firmware and the configuration.
              "^WARNING: (?!CPU: |at )(?:.*(?i:mitigation|spectre|retbleed|BIOS bug|deprecated|not"
                  + " undergone)|kernel not compiled with|CPU does not support|polling idle and"
                  + " HT|fbcon: |workqueue cpumask|Persistent clock|Unprivileged eBPF|the mand"
                  + " mount option|Flushing system-wide workqueues)",
              // The unwinder's doubts, which come in the midst of other dumps.
              "^WARNING: (?:WARNING: )?(?:kernel stack (?:regs|frame pointer)|stack recursion"
                  + "|stack going in the wrong|can't (?:dereference|access)|missing R\\w+ value"
                  + "|unrecognized kernel stack return)"));

  private Kinds() {}

  static Optional<Kind> of(String message) {
    String words = message.strip();
    if (FRAME.matcher(words).lookingAt()
        || !ANY.matcher(words).lookingAt()
        || HARMLESS.matcher(words).find()) {
      return Optional.empty();
    }
    return ALL.stream().filter(kind -> kind.header().matcher(words).lookingAt()).findFirst();
  }
}
