/* Makes the less usual calls on the device, and prints what it saw. It runs in a scratch folder. */
#include "calls.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum { POLLER = 100 };

static const uint64_t feature[2] = {HEADER(FEATURE)};
static char **arguments;

static void vectors(void)
{
    uint64_t first[4] = {0}, second[4] = {0};
    struct iovec two[] = {{(void *)feature, 16}, {NULL, 0}, {(void *)feature, 16}};
    struct iovec halves[] = {{(void *)feature, 8}, {(void *)(feature + 1), 8}};
    struct iovec exact[] = {{first, 16}, {second, 16}}, roomy[] = {{first, 32}, {second, 32}};
    struct iovec *volatile nowhere = (void *)8;
    volatile int negative = -1;

    open_device();
    fcntl(device, F_SETFL, O_NONBLOCK);
    show("writev of two requests", writev(device, two, 3));
    show("readv of two responses", readv(device, exact, 2));
    printf("their headers: %lx %lx\n", first[0], second[0]);
    show("readv of none", readv(device, exact, 2));
    show("writev of a request in halves", writev(device, halves, 2));
    show("writev of a request and a half", writev(device, (struct iovec[]){two[0], halves[0]}, 2));
    show("readv into halves", readv(device, (struct iovec[]){{first, 8}, {second, 8}}, 2));
    show("pwrite", pwrite(device, feature, 16, 12345));
    show("readv with room to spare", readv(device, roomy, 2));
    show("pread", pread(device, first, 32, 999));
    show("pread at a negative offset", pread(device, first, 32, -1));
    show("pwritev", pwritev(device, two, 3, 7));
    show("preadv2 that must not wait", syscall(327, device, exact, 2L, -1L, 0L, 8L));
    show("preadv", preadv(device, exact, 2, 7));
    show("readv of no segments", readv(device, exact, 0));
    show("readv of a negative number", readv(device, exact, negative));
    show("readv with a bad vector", readv(device, nowhere, 1));
    show("syscall write", syscall(SYS_write, device, feature, 16L));
    show("splice", splice(device, NULL, STDOUT_FILENO, NULL, 16, 0));
    show("syscall readv", syscall(SYS_readv, device, roomy, 2L));
    show("lseek", lseek(device, 0, SEEK_SET));
    show("opened for both", (fcntl(device, F_GETFL) & O_ACCMODE) == O_RDWR);
    close(device);
    device = must(open("/dev/zhpe", O_RDONLY));
    show("writev to a read-only descriptor", writev(device, two, 0));
    show("mmap through it", (long)mmap(NULL, PAGE, PROT_READ, MAP_SHARED, device, 0));
}

static void try_open(const char *what, int fd)
{
    show(what, (device = fd) < 0 ? -1 : REQUEST(INIT, 8, 0));
    close(fd);
}

static void paths(void)
{
    FILE *stream = fopen("/dev/zhpe", "r+");
    struct stat status;

    show("fwrite", fwrite((uint64_t[]){HEADER(INIT)}, 1, 8, stream) + fflush(stream));
    show("fread", fread(response, 1, 96, stream));
    printf("magic: %x\n", (unsigned)response[1]);
    device = fileno(stream);
    show("its fileno", REQUEST(FEATURE, 16, 0));
    fclose(stream);
    try_open("a winding path", open("//dev/../dev/./zhpe", O_RDWR));
    try_open("openat", openat(open("/dev", O_RDONLY), "zhpe", O_RDWR));
    try_open("syscall open", syscall(SYS_open, "/dev/zhpe", O_RDWR));
    must(symlink("/dev/zhpe", "link"));
    try_open("a link", open("link", O_RDWR));
    show("lstat of it", lstat("link", &status) ?: S_ISLNK(status.st_mode));
    try_open("that name elsewhere", open("zhpe", O_RDWR));
}

static void closing(void)
{
    open_device();
    volatile int *handled = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, device, 0);

    for (int fd = device + 1; fd < 600; fd++)
        close(fd);
    syscall(436, device + 1, ~0U, 0);
    for (int fd = device + 1; fd < 600; fd++)
        dup2(STDIN_FILENO, fd);
    show("a request after closing and replacing all else", REQUEST(FEATURE, 16, 0));
    show("a load", *handled);
}

/* Imports an exported page through the loopback, and maps it. */
static char *window_on(const char *page, int access)
{
    must(export(page));
    must(REQUEST(RMR_IMPORT, 48, uuid[0], uuid[1], response[1], PAGE, access | REQ_CPU));
    return (char *)must((long)mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, device, response[2]));
}

static void windows(void)
{
    void *zhpeq = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
    int (*commit)(void *, void *, size_t, bool) = dlsym(zhpeq, "commit");
    void (**table)(void *, size_t, bool) = *(void **)dlsym(zhpeq, "zhpeu_init_time");
    char *far = pages(2, MAP_PRIVATE), *window, *read_only;

    open_device();
    must(REQUEST(UUID_IMPORT, 44, uuid[0], uuid[1]));
    window = window_on(far, REMOTE);
    read_only = window_on(far + PAGE, GET_REMOTE);
    window[0] = 1;
    commit(NULL, window, 1, false);
    show("store after zhpeq_mmap_commit", far[0]);
    far[64] = 2;
    commit(NULL, window + 64, 1, true);
    show("load after zhpeq_mmap_commit", window[64]);
    window[PAGE - 1] = 3;
    commit((void *[]){(uint64_t[]){0, 0, PAGE}, window}, NULL, 0, false);
    show("store after a commit of the whole window", far[PAGE - 1]);
    window[128] = 4;
    table[3](window + 128, 1, true);
    show("store after clwb_range", far[128]);
    far[192] = 5;
    table[2](window + 192, 1, true);
    show("load after clflush_range", window[192]);

    window = mremap(window, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, pages(1, MAP_PRIVATE));
    window[256] = 6;
    commit(NULL, window + 256, 1, false);
    show("store to a window that has moved", far[256]);
    show("mremap that grows it", (long)mremap(window, PAGE, 2 * PAGE, MREMAP_MAYMOVE));
    show("mprotect for execution", mprotect(window, PAGE, PROT_READ | PROT_EXEC));
    show("mprotect of a read-only import", mprotect(read_only, PAGE, READ_WRITE));
    show("MADV_REMOVE", madvise(window, PAGE, MADV_REMOVE));
}

static char *only_in_parent;

static void forked_copy(void)
{
    show("MR_REG of a forked copy's own page", export(pages(1, MAP_PRIVATE)));
    show("MR_REG of a page that only its parent has", export(only_in_parent));
}

static void fork_and_exec(void)
{
    char words[3][24];

    open_device();
    /* Far from where the copy's own page will be. */
    only_in_parent = mmap((void *)(1L << 40), PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    must(madvise(only_in_parent, PAGE, MADV_DONTFORK));
    in_child(forked_copy);
    must(REQUEST(RQALLOC, 16, 64));
    sprintf(words[0], "/dev/zhpe_poll_%d", (int)response[6]);
    must(dup2(must(open(words[0], O_RDONLY)), POLLER));
    must(export(only_in_parent));
    sprintf(words[0], "%d", device);
    sprintf(words[1], "%ld", (long)only_in_parent);
    sprintf(words[2], "%ld", response[1]);
    must(execl(arguments[0], arguments[0], words[0], words[1], words[2], NULL));
}

static void after_exec(void)
{
    device = atoi(arguments[1]);
    show("open after exec", open("/dev/zhpe", O_RDWR));
    show("MR_FREE of the old program's region",
         REQUEST(MR_FREE, 40, atol(arguments[2]), PAGE, REMOTE | INDIVIDUAL, atol(arguments[3])));
    show("MR_REG after exec", export(pages(1, MAP_PRIVATE)));
    /* The poll device is ready while its counter differs from that of the interrupts. */
    void *handled = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, device, 0);
    memset(handled, 0x55, PAGE);
    show("poll after exec", poll(&(struct pollfd){POLLER, POLLIN, 0}, 1, 0));
    munmap(handled, PAGE);
    close(device);
    try_open("open after close", open("/dev/zhpe", O_RDWR));
}

int main(int count, char **words)
{
    arguments = words;
    setbuf(stdout, NULL);
    if (count == 4)
        return after_exec(), 0;
    void (*groups[])(void) = {vectors, paths, closing, windows, fork_and_exec};
    for (size_t i = 0; i < sizeof(groups) / sizeof(*groups); i++) {
        printf("--\n");
        in_child(groups[i]);
    }
}
