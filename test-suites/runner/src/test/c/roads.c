/*
 * Changes registered memory in every way, and prints what overlap checking made of each: of a
 * region that is idle, and of one that is in use.
 */
#include "calls.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/shm.h>

enum { LARGE = 1 << 20, SMALL = 100000 };

static volatile int64_t own_counter, *counter = &own_counter;
static volatile sig_atomic_t signals;
static int uses;
static const char *library;

static void on_signal(int signal __attribute__((unused))) { signals++; }

static char *watched(char *address)
{
    *counter = 2 * uses;
    must(REQUEST(MR_REG_EXT, 40, (uintptr_t)address, 8, REMOTE | INDIVIDUAL, (uintptr_t)counter));
    return address;
}

static char *page(void) { return watched(pages(1, MAP_PRIVATE)); }

static char *segment(void)
{
    int id = must(shmget(IPC_PRIVATE, 3 * PAGE, 0600));
    char *start = shmat(id, NULL, 0);

    shmctl(id, IPC_RMID, NULL);
    return start;
}

static char *allocated(size_t size, size_t offset)
{
    return watched((char *)malloc(size) + offset) - offset;
}

/* A mapping of two pages, of which one is registered, before a free page or a taken one. */
static char *growable(int registered, bool room)
{
    char *start = pages(3, MAP_PRIVATE);

    must(room ? munmap(start + 2 * PAGE, PAGE) : mprotect(start + 2 * PAGE, PAGE, PROT_NONE));
    watched(start + registered * PAGE);
    return start;
}

static void own_instruction(char *address)
{
    long result;

    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(SYS_munmap), "D"(address), "S"(PAGE)
                     : "rcx", "r11", "memory");
}

static void fork_and_wait(void)
{
    if (!must(fork()))
        _exit(0);
    wait(NULL);
}

static void by_free(void) { free(allocated(LARGE, 0)); }

static void by_free_at_the_top(void)
{
    mallopt(M_MMAP_THRESHOLD, 2 * LARGE);
    free(allocated(LARGE, LARGE / 2));
}

static void *free_in_own_arena(void *unused)
{
    by_free_at_the_top();
    return unused;
}

static void by_free_in_a_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, free_in_own_arena, NULL);
    pthread_join(thread, NULL);
}

static void by_malloc_trim(void)
{
    char *block = allocated(SMALL, SMALL / 2);
    void *volatile after __attribute__((unused)) = malloc(SMALL);

    free(block);
    if (*counter & 1)
        errx(1, "marked before the trim");
    malloc_trim(0);
}

static void by_realloc(void)
{
    void *volatile shorter __attribute__((unused)) =
        realloc(allocated(LARGE, LARGE - 8), LARGE / 2);
}

static void by_sbrk(void)
{
    watched((char *)sbrk(3 * PAGE) + 2 * PAGE);
    sbrk(-3 * PAGE);
}

static void by_syscall_brk(void)
{
    long before = syscall(SYS_brk, 0L);

    watched((char *)syscall(SYS_brk, before + 3 * PAGE) - 8);
    syscall(SYS_brk, before);
}

static void by_shmdt(void)
{
    char *start = segment();

    mprotect(start + PAGE, PAGE, PROT_READ);
    watched(start + 2 * PAGE);
    must(shmdt(start));
}

static void by_dlclose(void)
{
    void *handle = dlopen(library, RTLD_NOW);

    watched(dlsym(handle, "buffer"));
    dlclose(handle);
}

static void by_own_instruction(void)
{
    char *address = page();

    own_instruction(address);
    must((long)mmap(address, PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static void by_fork_without(void)
{
    must(madvise(page(), PAGE, MADV_DONTFORK));
    fork_and_wait();
}

/* The driver has pinned the counter's page, so the program's mapping of it does not matter. */
static void by_free_with_counter(void)
{
    char *block = malloc(LARGE);

    counter = (int64_t *)block;
    free(watched(block));
    counter = &own_counter;
}

#define ROAD(name, ...)                                                                            \
    static void name(void) { __VA_ARGS__; }

/* clang-format off */
ROAD(by_munmap, munmap(page(), PAGE))
ROAD(by_syscall_munmap, syscall(SYS_munmap, page(), (long)PAGE))
ROAD(by_map_fixed, mmap(page(), PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0))
ROAD(by_mremap_shorter, must((long)mremap(growable(1, true), 2 * PAGE, PAGE, 0)))
ROAD(by_mremap_moving, must((long)mremap(growable(0, false), 2 * PAGE, 3 * PAGE, MREMAP_MAYMOVE)))
ROAD(by_mremap_over, must((long)mremap(pages(1, MAP_PRIVATE), PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, page())))
ROAD(by_dontneed, must(madvise(page(), PAGE, MADV_DONTNEED)))
static char *locked(char *start) { must(mlock(start, PAGE)); return start; }
ROAD(by_dontneed_locked, madvise(locked(page()), PAGE, MADV_DONTNEED))
ROAD(by_dontneed_before_locked, madvise(locked(watched(pages(2, MAP_PRIVATE)) + PAGE) - PAGE, 2 * PAGE, MADV_DONTNEED))
ROAD(by_madv_free, madvise(page(), PAGE, 8))
ROAD(by_remove, must(madvise(watched(pages(1, MAP_SHARED)), PAGE, MADV_REMOVE)))
ROAD(by_mprotect, must(mprotect(page(), PAGE, PROT_READ)))
ROAD(by_fork, page(), fork_and_wait())
ROAD(by_small_free, free(allocated(100, 0)))
ROAD(by_mremap_in_place, must((long)mremap(growable(0, true), 2 * PAGE, 3 * PAGE, MREMAP_MAYMOVE)))
ROAD(by_mremap_of_the_rest, must((long)mremap(growable(0, true), 2 * PAGE, PAGE, 0)))
ROAD(by_mremap_refused, mremap(growable(0, false), 2 * PAGE, 3 * PAGE, 0))
ROAD(by_brk_refused, watched((char *)&uses), syscall(SYS_brk, (long)PAGE))
ROAD(by_remove_refused, madvise(page(), PAGE, MADV_REMOVE))
ROAD(by_willneed, must(madvise(page(), PAGE, MADV_WILLNEED)))
ROAD(by_same_mprotect, must(mprotect(page(), PAGE, READ_WRITE)))
ROAD(by_shared_fork, watched(pages(1, MAP_SHARED)), fork_and_wait())

static const struct road {
    const char *name;
    void (*take)(void);
} roads[] = {
    {"munmap", by_munmap},
    {"free of a mapped block", by_free},
    {"free at the heap's top", by_free_at_the_top},
    {"free in a thread's arena", by_free_in_a_thread},
    {"realloc", by_realloc},
    {"malloc_trim", by_malloc_trim},
    {"sbrk", by_sbrk},
    {"mremap that shortens", by_mremap_shorter},
    {"mremap that moves", by_mremap_moving},
    {"mremap over it", by_mremap_over},
    {"MAP_FIXED", by_map_fixed},
    {"MADV_DONTNEED", by_dontneed},
    {"MADV_DONTNEED up to a locked page", by_dontneed_before_locked},
    {"MADV_DONTNEED of a locked page", by_dontneed_locked},
    {"MADV_FREE", by_madv_free},
    {"MADV_REMOVE", by_remove},
    {"shmdt", by_shmdt},
    {"dlclose", by_dlclose},
    {"syscall munmap", by_syscall_munmap},
    {"syscall brk", by_syscall_brk},
    {"own instruction, then mmap", by_own_instruction},
    {"mprotect", by_mprotect},
    {"fork", by_fork},
    {"free with the counter", by_free_with_counter},
    {"free that keeps the pages", by_small_free},
    {"mremap that grows in place", by_mremap_in_place},
    {"mremap that cuts other pages", by_mremap_of_the_rest},
    {"mremap that fails", by_mremap_refused},
    {"brk that fails", by_brk_refused},
    {"MADV_REMOVE that fails", by_remove_refused},
    {"MADV_WILLNEED", by_willneed},
    {"mprotect that changes nothing", by_same_mprotect},
    {"fork with shared memory", by_shared_fork},
    {"fork after MADV_DONTFORK", by_fork_without},
}, *road;
/* clang-format on */

static void try_road(void)
{
    signal(SIGBUS, on_signal);
    open_device();
    must(REQUEST(FEATURE, 16, 1));
    road->take();
    int seen = signals, count = *counter;
    printf("%s %d%s%s", uses ? ", in use" : " idle", count, seen ? " SIGBUS" : "",
           REQUEST(FEATURE, 16, 0) < 0 ? " locked" : "");
}

static void register_what_has_changed(void)
{
    char *start = pages(4, MAP_PRIVATE);

    open_device();
    must(export(start));
    own_instruction(start + PAGE);
    show("MR_REG after an unseen munmap", export(start + PAGE));
    must(mprotect(start + 2 * PAGE, PAGE, PROT_READ));
    show("MR_REG after mprotect", export(start + 2 * PAGE));
    must(mprotect(start + 2 * PAGE, PAGE, READ_WRITE));
    show("MR_REG after its undoing", export(start + 2 * PAGE));
    mmap(start + 3 * PAGE, PAGE, PROT_READ, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    show("MR_REG of a read-only mapping in its place", export(start + 3 * PAGE));
}

int main(int count __attribute__((unused)), char **words)
{
    library = words[1];
    setbuf(stdout, NULL);
    for (road = roads; road < roads + sizeof(roads) / sizeof(*roads); road++) {
        printf("%s:", road->name);
        for (uses = 0; uses < 2; uses++)
            in_child(try_road);
        printf("\n");
    }
    return in_child(register_what_has_changed);
}
