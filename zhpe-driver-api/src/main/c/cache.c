/* Cache-line operations for the load/store window, which Java has no instructions for. */
#if !defined(__x86_64__) || !defined(__linux__)
#error "the zhpe driver, and so this library, needs x86-64 Linux"
#endif

#include <cpuid.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

/* The simulator's preload library has this, since it cannot see the instructions. */
extern void zhpe_sim_cache(const void *start, size_t length, bool evict) __attribute__((weak));

static uintptr_t line_bytes = 64;
static bool has_clflushopt;
static bool has_clwb;
static bool has_mcommit;

__attribute__((constructor)) static void detect_cpu(void)
{
    unsigned a, b, c, d;

    if (__get_cpuid(1, &a, &b, &c, &d) && (b & 0xff00))
        line_bytes = (b & 0xff00) >> 5;
    if (__get_cpuid_count(7, 0, &a, &b, &c, &d)) {
        has_clflushopt = b & (1u << 23);
        has_clwb = b & (1u << 24);
    }
    /* A CPU that advertises mcommit faults on it until the driver has switched it on. */
    if (__get_cpuid(0x80000008, &a, &b, &c, &d) && (b & (1u << 8)))
        has_mcommit = access("/sys/module/zhpe/initstate", F_OK) == 0;
}

static void write_back(const void *start, size_t length, bool fence, bool evict)
{
    uintptr_t end = (uintptr_t)start + length;

    if (fence)
        __asm__ volatile("sfence" ::: "memory");
    if (length == 0)
        return;
    if (zhpe_sim_cache)
        zhpe_sim_cache(start, length, evict);
    for (uintptr_t line = (uintptr_t)start & -line_bytes; line < end; line += line_bytes) {
        if (has_clwb && !evict)
            __asm__ volatile("clwb (%0)" : : "r"(line) : "memory");
        else if (has_clflushopt)
            __asm__ volatile("clflushopt (%0)" : : "r"(line) : "memory");
        else
            __asm__ volatile("clflush (%0)" : : "r"(line) : "memory");
    }
}

static void await_stores(void)
{
    /* mcommit, spelt as bytes for assemblers that predate it. */
    if (has_mcommit)
        __asm__ volatile(".byte 0xf3, 0x0f, 0x01, 0xfa" ::: "memory", "cc");
    __asm__ volatile("mfence" ::: "memory");
}

void flush(const void *start, size_t length, bool fence)
{
    write_back(start, length, fence, false);
}

void commit(const void *start, size_t length, bool fence)
{
    write_back(start, length, fence, false);
    await_stores();
}

void invalidate(const void *start, size_t length, bool fence)
{
    write_back(start, length, fence, true);
    await_stores();
}
