/* For the programs of PreloadTest. Numbers and offsets are those of datafiles/abi.tsv. */
#pragma once

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, READ_WRITE = PROT_READ | PROT_WRITE };
enum {
    INIT,
    MR_REG,
    MR_FREE,
    RMR_IMPORT = 4,
    UUID_IMPORT = 6,
    RQALLOC = 10,
    FEATURE = 13,
    MR_REG_EXT
};
enum { GET_REMOTE = 4, REMOTE = 0xc, INDIVIDUAL = 0x80, REQ_CPU = 1 << 27 };

#define HEADER(opcode) (1 | (opcode) << 8)
#define REQUEST(opcode, bytes, ...) request(bytes, (uint64_t[16]){HEADER(opcode), __VA_ARGS__})

static int device;
static uint64_t response[16], uuid[2];

/* Returns as a system call does, and leaves the response's body in `response`. */
static inline int request(ssize_t bytes, const uint64_t *words)
{
    if (write(device, words, bytes) != bytes || read(device, response, sizeof(response)) < 0)
        err(1, "request %#lx", words[0]);
    errno = -(int)(response[0] >> 32);
    return errno ? -1 : 0;
}

static inline long must(long result)
{
    if (result == -1)
        err(1, "a step of the set-up failed");
    return result;
}

static inline void show(const char *what, long result)
{
    if (result < 0)
        printf("%s: %s\n", what, strerror(errno));
    else
        printf("%s: %ld\n", what, result);
}

static inline void open_device(void)
{
    device = must(open("/dev/zhpe", O_RDWR));
    must(REQUEST(INIT, 8, 0));
    memcpy(uuid, response + 6, sizeof(uuid));
}

static inline char *pages(int count, int flags)
{
    return (char *)must((long)mmap(NULL, count * PAGE, READ_WRITE, flags | MAP_ANONYMOUS, -1, 0));
}

static inline int export(const void *page)
{
    return REQUEST(MR_REG, 32, (uintptr_t)page, PAGE, REMOTE | INDIVIDUAL);
}

/* The driver allows a process one open, so each case has a process. Returns how it ended. */
static inline int in_child(void (*work)(void))
{
    pid_t child = must(fork());
    int status;

    if (!child) {
        alarm(60);
        work();
        exit(0);
    }
    must(waitpid(child, &status, 0));
    if (status)
        printf("a child ended with status %#x\n", status);
    return status;
}
