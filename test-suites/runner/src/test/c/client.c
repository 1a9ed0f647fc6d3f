/*
 * Makes the calls of a C or Python client that a puppet does not, and prints what it saw.
 * Arguments: the INIT request and an RQALLOC_SPECIFIC request in hex, and that queue's vector.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

static void show(const char *what, long result)
{
    if (result < 0)
        printf("%s: %s\n", what, strerrorname_np(errno));
    else
        printf("%s: %ld\n", what, result);
}

static void request(int device, const char *hex)
{
    unsigned char bytes[256];
    size_t count = 0;

    while (sscanf(hex + 2 * count, "%2hhx", &bytes[count]) == 1)
        count++;
    if (write(device, bytes, count) < 0 || read(device, bytes, sizeof(bytes)) < 0)
        exit(1);
}

static void show_readiness(int events, int poller)
{
    struct epoll_event event;
    struct timeval now = {0};
    fd_set set;

    show("epoll", epoll_wait(events, &event, 1, 0));
    FD_ZERO(&set);
    FD_SET(poller, &set);
    show("select", select(poller + 1, &set, NULL, NULL, &now));
}

int main(int count __attribute__((unused)), char **words)
{
    int first = open("/dev/zhpe", O_RDWR), device = dup(first), events = epoll_create1(0);
    int vector = atoi(words[3]), poller;
    struct epoll_event wanted = {.events = EPOLLIN};
    FILE *platform = fopen("/sys/module/zhpe/parameters/platform", "r");
    void *cache = dlopen("./libmcommit.so", RTLD_NOW);
    char text[64] = "";
    struct stat status;
    uint32_t *handled;

    printf("platform: %s", fgets(text, sizeof(text), platform));
    show("parameters can be listed", opendir("/sys/module/zhpe/parameters/") != NULL);
    show("cache functions",
         !!dlsym(cache, "flush") + !!dlsym(cache, "commit") + !!dlsym(cache, "invalidate"));
    fstat(device, &status);
    show("character device", S_ISCHR(status.st_mode));
    close(first);
    show("open while a copy is open", open("/dev/zhpe", O_RDWR));
    show("write from nowhere", write(device, (void *)(uintptr_t)vector, 8));

    request(device, words[1]);
    request(device, words[2]);
    handled = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
    snprintf(text, sizeof(text), "/dev/zhpe_poll_%d", vector);
    poller = open(text, O_RDONLY);
    epoll_ctl(events, EPOLL_CTL_ADD, poller, &wanted);
    handled[vector]++;
    show_readiness(events, poller);
    handled[vector]--;
    show_readiness(events, poller);

    close(device);
    show("open while a mapping lives", open("/dev/zhpe", O_RDWR));
    munmap(handled, 4096);
    device = open("/dev/zhpe", O_RDONLY);
    show("write to a read-only descriptor", write(device, text, 8));
    return 0;
}
