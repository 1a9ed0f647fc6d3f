/* What a program sees of the flushes of HPE's libzhpeq and libzhpeq_util. */
#include <emmintrin.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static void flush_lines(const void *start, size_t length, bool fence __attribute__((unused)))
{
    for (size_t at = 0; at < length; at += 64)
        _mm_clflush((const char *)start + at);
}

/* The clock and its rate, clflush_range, clwb_range, and the sizes of a page and a line. */
static void *table[] = {NULL, NULL, flush_lines, flush_lines, (void *)4096, (void *)64};
void **zhpeu_init_time = table;

/* Memory that dlclose takes away. */
char buffer[2 * 4096] = {1};

int zhpeq_mmap_commit(void *window __attribute__((unused)), const void *start, size_t length,
                      bool fence, bool evict __attribute__((unused)),
                      bool wait __attribute__((unused)))
{
    flush_lines(start, length, fence);
    return 0;
}

/* As libfabric's provider calls it. */
int commit(void *window, const void *start, size_t length, bool evict)
{
    return zhpeq_mmap_commit(window, start, length, true, evict, true);
}
