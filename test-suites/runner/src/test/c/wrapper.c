/*
 * A library of a program's, like OpenBLAS or a sanitizer: it sets to work in its constructor, which
 * runs before the preload library's, and it wraps functions of the C library.
 */
#include "calls.h"

#include <pthread.h>
#include <sys/socket.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int unmaps, others;

int munmap(void *start, size_t length) { return unmaps++, NEXT(munmap)(start, length); }

int pthread_mutex_lock(pthread_mutex_t *lock) { return others++, NEXT(pthread_mutex_lock)(lock); }

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    return others++, NEXT(sendmsg)(fd, message, flags);
}

static uint64_t code_of_munmap(void)
{
    uint64_t code;

    memcpy(&code, NEXT(munmap), sizeof(code));
    return code;
}

static uint64_t code_in_thread;

static void *look_at_code(void *unused) { return code_in_thread = code_of_munmap(), unused; }

__attribute__((constructor)) static void start(int count __attribute__((unused)), char **words)
{
    pthread_t thread;

    if (!strcmp(words[1], "thread")) {
        pthread_create(&thread, NULL, look_at_code, NULL);
        pthread_join(thread, NULL);
    } else if (!strcmp(words[1], "device")) {
        show("open in a constructor", close(open("/dev/zhpe", O_RDWR)));
    } else {
        show("access in a constructor", access("/sys/module/zhpe/parameters/platform", R_OK));
    }
}

int main(void)
{
    if (code_in_thread)
        show("patched under a thread", code_in_thread != code_of_munmap());
    open_device();
    others = 0;
    munmap(pages(1, MAP_PRIVATE), PAGE);
    printf("wrapped: %d munmap, %d other\n", unmaps, others);
    return 0;
}
