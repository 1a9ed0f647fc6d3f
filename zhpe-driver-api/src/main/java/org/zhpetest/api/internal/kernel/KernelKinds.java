package org.zhpetest.api.internal.kernel;

import static org.zhpetest.api.internal.kernel.Kind.Shape.CARRIER;
import static org.zhpetest.api.internal.kernel.Kind.Shape.DUMP;
import static org.zhpetest.api.internal.kernel.Kind.Shape.MANY_DUMPS;
import static org.zhpetest.api.internal.kernel.Kind.Shape.MESSAGE;
import static org.zhpetest.api.internal.kernel.Kind.Shape.RULED;
import static org.zhpetest.api.internal.kernel.Kind.dump;
import static org.zhpetest.api.internal.kernel.Kind.line;

import java.util.List;

/** The faults that the kernel finds in itself, as Linux 3.10 to 6.12 word them on x86. */
final class KernelKinds {
  static final String LOST_LINES = "lines of the kernel's log were lost";

  static final Kind PANIC =
      dump("Kernel panic - not syncing: (.*?)(?: in: .*)?$", "panic: $1", DUMP);

  private static final String WATCHDOG = "(?:(?:NMI )?watchdog: )?(?:CPU\\d+: )?";
  private static final String SLUB = "BUG (\\S+) \\((?:Not tainted|Tainted:)[^)]*\\): ";

  /** Before Linux 4.11 lockdep put its headers in brackets, after INFO or BUG. */
  private static final String LOCKDEP = "(?:\\[ )?(?:WARNING|INFO|BUG): ";

  /** The first row that matches decides, so the general ones come last. */
  static final List<Kind> ALL =
      List.of(
          // The sanitizers.
          // Linux 6.3 put "slab-" before use-after-free, which would give one defect two titles.
          dump("BUG: KASAN: (?:slab-)?use[- ]after[- ]free", "KASAN: use-after-free", RULED),
          dump("BUG: (KASAN|KFENCE|KMSAN): (.+?)(?: in .*| on address .*)?$", "$1: $2", RULED),
          dump("BUG: KCSAN: (.+)", "KCSAN: $1", RULED, Blame.NO_ONE),
          dump("UBSAN: (.+?) in \\S+$", "UBSAN: $1", RULED),
          line("kmemleak: \\d+ new suspected memory leaks", "kmemleak: suspected memory leaks"),
          dump("(?:kmemleak: )?unreferenced object 0x", "kmemleak: memory leak", DUMP),
          dump(
              "kmemleak: (Cannot insert|Trying to color unknown object|Found object by alias"
                  + "|(?:Partially f|F)reeing unknown object)",
              "kmemleak: $1",
              DUMP),

          // The allocators.
          dump(SLUB + "(Poison overwritten|Freepointer corrupt)", "SLUB: $2", DUMP, Blame.FREER),
          dump(SLUB + "(Object already free)", "SLUB: $2", DUMP, Blame.FREER_OR_STACK),
          dump(SLUB + "([\\w ]+ overwritten|Objects remaining)", "SLUB: $2", DUMP, Blame.OWNER),
          dump(SLUB + "(Invalid object pointer|Attempt to free object)", "SLUB: $2", DUMP),
          dump(SLUB + "([^.]+)", "SLUB: $2", DUMP, Blame.OWNER),
          dump("[Ss]lab corruption", "slab corruption", DUMP, Blame.NO_ONE),
          dump(
              "pagealloc: (memory corruption|single bit error)",
              "pagealloc: $1",
              DUMP,
              Blame.NO_ONE),
          dump("BUG: Bad page (state|map|cache)", "BUG: Bad page $1", DUMP, Blame.NO_ONE),
          line("BUG: Bad rss-counter state", "BUG: Bad rss-counter state"),
          line("BUG: non-zero (\\w+) on freeing mm", "BUG: non-zero $1 on freeing mm"),
          dump("usercopy: [Kk]ernel memory (\\w+) attempt", "usercopy: $1 attempt", MESSAGE),
          dump(
              "(?:\\w+: )?detected (?:buffer overflow|field-spanning write)",
              "buffer overflow",
              MESSAGE),

          // The checks of data structures.
          dump("(list_(?:add|del) (?:corruption|double add))", "$1", MESSAGE),
          dump("refcount_t:? ([^;.]+?)(?:[;.]| at |$)", "refcount_t: $1", MESSAGE),
          dump(
              "ODEBUG: (\\w+ [a-z ]+) \\(active state \\d+\\).* object type: (\\w+)",
              "ODEBUG: $1 $2",
              MESSAGE),
          dump("ODEBUG: object .*is (on|NOT on) stack", "ODEBUG: object is $1 stack", MESSAGE),
          dump(
              "(?:\\S+ \\S+: )?DMA-API: (?:\\S+ \\S+: )?((?:device driver|cacheline tracking EEXIST"
                  + "|exceeded|mapping sg segment)[^\\[(,]*)",
              "DMA-API: $1",
              MESSAGE),
          dump("VFS: (Close: file count is \\w+|Busy inodes after unmount)", "VFS: $1", MESSAGE),

          // Locks and contexts.
          dump(
              LOCKDEP
                  + "(possible (?:circular locking dependency|recursive locking"
                  + "|irq lock inversion dependency)|inconsistent lock state"
                  + "|\\S+-safe -> \\S+-unsafe lock order|bad unlock balance|bad contention"
                  + "|held lock freed|lock held when returning to user space|suspicious RCU usage"
                  + "|Nested lock was not taken|Invalid wait context|chain_key collision"
                  + "|trying to register non-static key|looking up invalid subclass)",
              "lockdep: $1",
              DUMP),
          dump(LOCKDEP + ".* still has locks held", "lockdep: task still has locks held", DUMP),
          dump("BUG: key \\S+ (?:has not been|not in)", "lockdep: key not registered", MESSAGE),
          dump("BUG: (MAX_\\w+ too low)", "lockdep: $1", DUMP, Blame.NO_ONE),
          dump("BUG: ((?:spinlock|rwlock) .+?) on CPU", "BUG: $1", DUMP),
          dump(
              "BUG: (sleeping function called from invalid context|scheduling while"
                  + " atomic|scheduling in a non-blocking section|assuming (?:atomic|non"
                  + " migratable) context|using \\S+ in preemptible|workqueue leaked (?:lock or"
                  + " atomic|atomic, lock or RCU))",
              "BUG: $1",
              DUMP),
          dump(
              "bad: scheduling from the idle thread", "BUG: scheduling from the idle thread", DUMP),

          // Lack of progress.
          dump(WATCHDOG + "BUG: soft lockup", "soft lockup", MANY_DUMPS, Blame.LOOP),
          dump(WATCHDOG + "Watchdog detected hard LOCKUP", "hard lockup", MANY_DUMPS, Blame.LOOP),
          dump(
              "(?:rcu: )?INFO: rcu\\w* (?:self-)?detected (?:expedited )?stall",
              "RCU stall",
              MANY_DUMPS,
              Blame.LOOP),
          dump(
              "INFO: task .+ (?:blocked (?:in I/O wait )?|can't die )for more than",
              "hung task",
              MANY_DUMPS),
          dump("BUG: workqueue lockup", "workqueue lockup", MANY_DUMPS, Blame.NO_ONE),
          line("unregister_netdevice: waiting for", "a network device is never released"),
          dump("irq \\d+: nobody cared", "unhandled IRQ", DUMP, Blame.HANDLER),
          dump("irq event \\d+: bogus return", "bad IRQ return value", DUMP, Blame.HANDLER),
          dump(
              "(?:NETDEV WATCHDOG: \\S+ \\()?([\\w-]++)(?:\\): transmit| \\S+ \\S+: NETDEV"
                  + " WATCHDOG)",
              "$1: transmit queue timed out",
              MESSAGE,
              Blame.NO_ONE),

          // Oopses, warnings and panics.
          dump(
              "BUG: (?:unable to handle )?kernel NULL pointer dereference",
              "BUG: NULL pointer dereference",
              MESSAGE),
          dump(
              "BUG: unable to handle (?:page fault|kernel paging request)",
              "BUG: unable to handle page fault",
              MESSAGE),
          dump("BUG: (?:\\S+ )?stack guard page was hit", "BUG: stack overflow", MESSAGE),
          dump("(?:traps: )?PANIC: double fault", "double fault", MESSAGE),
          dump("[Kk]ernel BUG at ", "kernel BUG", CARRIER),
          dump(
              "(?:Oops: )?(?:segment-related )?general protection fault",
              "general protection fault",
              CARRIER),
          dump("(?:Oops: )?([A-Za-z][\\w #]{1,40}): \\p{XDigit}{4} \\[#\\d+\\]", "$1", CARRIER),
          dump("Oops(?::|$)", "Oops", CARRIER),
          dump("WARNING: (?:CPU: \\d+ PID: \\d+|at |\\S+:\\d+ at )", "WARNING", CARRIER),
          PANIC,

          // The reader of /dev/kmsg, the console and journald each say so in their way.
          line("\\(the kernel overwrote some lines before they were read\\)", LOST_LINES),
          line("\\*\\* \\d+ printk messages dropped \\*\\*", LOST_LINES),
          line(
              "(?:\\S+ )?systemd-journald?(?:\\[\\d+\\])?: "
                  + "(?:Missed \\d+ kernel messages|/dev/kmsg buffer overrun)",
              LOST_LINES),

          // A wording that no row knows must not pass for harmless.
          dump("(?:[\\w-]+: )?BUG: (.+)", "BUG: $1", MESSAGE),
          dump("(?:zhpe: )?WARNING: (.+)", "WARNING: $1", MESSAGE));

  private KernelKinds() {}
}
