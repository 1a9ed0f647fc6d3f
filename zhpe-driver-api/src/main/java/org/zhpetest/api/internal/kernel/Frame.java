package org.zhpetest.api.internal.kernel;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A function in a stack dump.
 *
 * @param function its name, without what the compiler adds
 * @param module the module that holds it; empty for the kernel itself
 */
record Frame(String function, String module) {
  /** After a question mark comes a stale address that the unwinder found on the stack. */
  private static final Pattern SYMBOL =
      Pattern.compile(
          "(?<![\\w.$]|\\? )([A-Za-z_]\\w*)[\\w.$]*\\+0x\\p{XDigit}+/0x\\p{XDigit}+"
              + "(?: \\[([\\w-]+)[ \\w]*\\])?");

  /** The kernel's functions that report a fault, or that only do what their caller asks. */
  private static final Pattern HELPER =
      Pattern.compile(
          "_*(?:"
              + String.join(
                  "|",
                  // Reporters, and the way from an exception to them.
                  "dump_\\w+|show_\\w+|print_\\w+|\\w*panic\\w*|warn\\w*|report_\\w+|die\\w*|oops_\\w+",
                  "(?:asm_)?exc_\\w+|handle_(?:bug|page_fault|invalid_op|overflow)|do_(?:error_)?trap",
                  "(?:do_|async_)?(?:page_fault|invalid_op|general_protection)\\w*|no_context",
                  "bad_area\\w*|do_user_addr_fault|error_entry|\\w*stack_trace\\w*|save_stack\\w*",
                  "(?:kasan|asan|kfence|kcsan|tsan|kmsan|msan|ubsan|kmemleak|fortify)_\\w+",
                  "check_\\w+|usercopy_\\w+|debug_\\w+|refcount_\\w+|kref_\\w+|create_object",
                  "instrument_\\w+|stack_chk_fail|poison_\\w+|preempt_\\w+|schedule_\\w+|might_\\w+|cant_\\w+",
                  "fixup_bug|sanitizer_cov_\\w+|x86_\\w+_thunk\\w*|this_cpu_preempt_check|unwind_\\w+",
                  "stack_depot_\\w+|arch_stack_walk|\\w+_is_static_object|hlock_class|(?:virt_to_phys|phys_addr)\\w*",
                  // Allocators.
                  "k[vmz]*(?:re|c)?alloc\\w*|kv?free\\w*|kmem\\w+|kstrn?dup\\w*|v?memdup\\w*",
                  "v[mz]alloc\\w*|vfree\\w*|vunmap|slab_\\w+|object_err|set_track\\w*|on_freelist",
                  "(?:alloc|free)_(?:debug_processing|consistency_checks|to_partial_list)",
                  "(?:alloc|free|get_free|get_zeroed)_(?:frozen_|unref_|large_)?(?:pages?|kmalloc)\\w*",
                  "get_partial\\w*|get_page_from_freelist|(?:put|get)_page|folio_\\w+|cache_from_obj",
                  "(?:\\w*iommu_)?dma_\\w+|add_dma_entry|(?:intel|amd_iommu)_alloc_coherent",
                  // Data structures, strings and device registers.
                  "list_\\w+|rb_\\w+|radix_tree_\\w+|xas?_\\w+|id[ar]_\\w+|bitmap_\\w+|find_\\w+_bit",
                  "mem(?:cpy|set|move|cmp|chr)\\w*|str(?:n?len|[nls]?cpy|n?cmp|n?cat|chr|n?str)",
                  "sg_(?:next|init|alloc|free|copy|miter)\\w*|(?:atomic|test_and)\\w+|read_word_at_a_time",
                  "kobject_(?:get|put)|copy_(?:to|from)_iter|hex_(?:string|dump\\w+)",
                  "copy_(?:to_|from_)?user\\w*|rep_(?:movs|stos)\\w*|(?:get|put)_user\\w*",
                  "io(?:read|write)\\d+\\w*|string\\w*|vs?c?n?printf|v?printk\\w*|delay_\\w+",
                  "(?:const_)?u?delay|read_tsc|ktime_get\\w*",
                  // Locks, waits and deferred work.
                  "(?:do_|rt_)?(?:raw_)?(?:spin|read|write)_(?:un|try)?lock\\w*|spin_(?:bug|dump)",
                  "\\w*queued_\\w+_slowpath|rwlock_bug|(?:rt_)?mutex_\\w+|osq_lock|rwsem_\\w+",
                  "(?:down|up)(?:_\\w+)?|call_rwsem_\\w+|lock_\\w+|lockdep_\\w+|mark_\\w*lock\\w*",
                  "register_lock_class|assign_lock_key|look_up_lock_class|validate_chain|valid_state",
                  "trace_hardirqs\\w+|local_bh_\\w+|(?:io_)?schedule|switch_to\\w*|context_switch",
                  "cond_resched\\w*|msleep\\w*|usleep_range\\w*|(?:do_)?wait_for_\\w+|wake_up\\w*",
                  "complete(?:_all)?|try_to_wake_up|(?:prepare_to|finish)_wait\\w*|\\w+_wait_queue",
                  "(?:flush|cancel|queue|drain|destroy)_(?:delayed_)?work\\w*|synchronize_\\w+",
                  "(?:del|mod|add)_timer\\w*|\\w*timer_sync|timer_\\w+|init_timer_key|try_to_grab_pending",
                  "bit_wait\\w*|\\w*wait_on_\\w+|wait_rcu_gp|kthread|ret_from_fork\\w*",
                  // The timer's interrupt and the NMI, from which a stall is seen.
                  "\\w*watchdog_\\w+|\\w*hrtimer_\\w+|tick_\\w+|update_process_times|s?rcu_\\w+",
                  "\\w*apic_timer_interrupt\\w*|\\w*nmi\\w*|\\w*trigger_\\w*backtrace|sched_show_task",
                  "\\w*perf_event_overflow|\\w+_pmu_handle_irq|handle_pmi_common")
              + ")");

  /**
   * The zhpe driver's allocator, and inline functions of the kernel's that a module has a copy of.
   */
  private static final Pattern HELPER_IN_A_MODULE =
      Pattern.compile(
          "_do_(?:kmalloc|kfree|_get_free_pages?|free_pages)|_*(?:list_(?:add|del|move)|kref_|refcount_)\\w*");

  /** The frames in these lines, in their order. */
  static List<Frame> in(List<String> messages) {
    return messages.stream().flatMap(message -> in(message).stream()).toList();
  }

  static Optional<Frame> in(String message) {
    Matcher found = SYMBOL.matcher(message);
    return message.contains("+0x") && found.find()
        ? Optional.of(new Frame(found.group(1), found.group(2) == null ? "" : found.group(2)))
        : Optional.empty();
  }

  boolean isHelper() {
    return (module.isEmpty() ? HELPER : HELPER_IN_A_MODULE).matcher(function).matches();
  }
}
