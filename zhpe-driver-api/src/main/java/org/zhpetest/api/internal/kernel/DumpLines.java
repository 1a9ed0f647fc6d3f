package org.zhpetest.api.internal.kernel;

import java.util.regex.Pattern;

/** The lines that stack dumps are made of, and those that mark their edges. */
enum DumpLines {
  /** Comes before a WARN or BUG, and before its message. */
  CUT_HERE("-+\\[ cut here \\]-+"),
  RULE("={20,}$"),
  END_TRACE("---\\[ end "),
  /** Names the task whose stack follows. */
  TASK("CPU: \\d+ (?:UID: \\d+ )?PID: |Pid: \\d+, comm"),
  TRACE("(?i)call trace:"),

  /** Comes before the header that it belongs to. */
  PREAMBLE(
      "={20,}$|kernel tried to execute NX|unable to execute userspace code|(?:dmar|DMAR): DRHD: "
          + "|\\{\\d+\\}\\[Hardware Error\\]: Hardware error from|page(?::| dumped because)"
          + "|(?:head|raw|flags|memcg|aops): ?\\S|anon flags: "),

  /** Begins a dump that is no fault, and must not be taken for the rest of an earlier one. */
  HARMLESS_DUMP(
      "zhpe: MR overlap|FAULT_INJECTION: |sysrq: |Linux version "
          + "|.{1,16}(?: invoked oom-killer|: page allocation failure|\\[\\d+\\]: segfault at)"),

  /** May follow the end of a trace: an oops repeats its registers, and a panic has last words. */
  AFTERMATH(
      "(?:R[A-Z\\d]{2}|[FCG]S|[CD]R\\d|PKRU):? |Code: |note: .* exited with|Fixing recursive fault"
          + "|Kernel Offset: |Rebooting in |Shutting down cpus|Disabling lock debugging"
          + "|---\\[ end "),

  /** Is surely part of a dump. Lines that are not listed count if one of these follows soon. */
  PART(
      "(?:R[A-Z\\d]{2}|[FCG]S|[CD]R\\d|PKRU|IP|ORIG_RAX):? |Code: |Stack:|(?i:call trace:)|\\?"
          + " \\S|.*\\w\\+0x\\p{XDigit}+/0x|</?(?:TASK|IRQ|NMI|EOI|#\\w\\w)>|\\[<[^>]+>\\]|CPU:"
          + " ?\\d|Pid: |Modules linked in|Hardware name: |Workqueue: |Tainted: |Not tainted|task[:"
          + " ]|#PF: |PGD |---\\[ end |-{20,}|note: .* exited with|Disabling (?:lock debugging|IRQ"
          + " #)|Kernel Offset: |Rebooting in |FIX \\S+:"
          + " |handlers:|>?\\p{XDigit}{16}\\b|\\^$|#\\d+: |(?:Read|Write) of size |KASAN: |The"
          + " buggy address|Memory state around|kfence-#|(?:INFO:"
          + " )?(?:Slab|Object|Redzone|Padding|Bytes b4)"
          + " |0x\\p{XDigit}+-0x|in_atomic\\(\\)|page(?::| dumped because)|(?:raw|flags|addr|file):"
          + " ?\\S|INFO: lockdep is turned off|(?:\\d+|no) locks? held by|\"echo 0 > |rcu:"
          + " \\s|\\d+-[.\\w!]{3,4}: |\\(t=\\d|\\(detected by|Showing (?:busy|all locks)|workqueue"
          + " \\S+: flags=|pwq \\d+: |pool \\d+: |in-flight: |pending: |(?:Sending NMI|NMI"
          + " backtrace)|irq event stamp|turning off the locking|hex dump|backtrace|comm \"|Future"
          + " hung task reports|at \\S+\\(\\S+\\)$");

  private final Pattern start;

  DumpLines(String start) {
    this.start = Pattern.compile(start);
  }

  boolean has(LogLine line) {
    return start.matcher(line.message().strip()).lookingAt();
  }
}
