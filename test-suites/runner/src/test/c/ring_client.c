/*
 * The C side of ci/bench: the least that drives a queue of /dev/zhpe, or a bare ring between two
 * threads. Its arguments are the CPUs of those threads. It reads lines "MEASUREMENT MILLISECONDS",
 * and answers each with a number. Offsets are those of datafiles/abi.tsv.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { ENTRIES = 1024, BATCH = 256, MOST_SAMPLES = 1 << 20, PAGE = 4096 };
enum { INIT = 0, MR_REG = 1, RMR_IMPORT = 4, UUID_IMPORT = 6, XQALLOC = 8 };
enum { PUT_IMM = 4, REMOTE = 0xc, INDIVIDUAL = 0x80 };
enum { STOP = 0x40 / 8, TAIL = 0x80 / 8 };

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

struct entry {
    uint64_t word[8];
};

struct queue {
    uint64_t *registers;
    struct entry *commands, *completions;
    uint64_t posted, reaped;
};

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static int echo_cpu;

static void pin(int cpu)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof(set), &set))
        err(1, "CPU %d", cpu);
}

static inline void submit(struct queue *queue, struct entry command, int count)
{
    uint64_t posted = queue->posted;

    for (; count > 0; count--, posted++) {
        queue->commands[posted % ENTRIES] = command;
        queue->commands[posted % ENTRIES].word[0] = command.word[0] | (posted % ENTRIES) << 16;
    }
    queue->posted = posted;
    STORE(queue->registers[TAIL], posted % ENTRIES);
}

/* Returns the first word of the nth completion. An alarm ends the wait. */
static inline uint64_t await(const struct queue *queue, uint64_t nth)
{
    uint64_t word;

    while (((word = LOAD(queue->completions[nth % ENTRIES].word[0])) & 1) == nth / ENTRIES % 2)
        __builtin_ia32_pause();
    return word;
}

static inline void reap(struct queue *queue, int count)
{
    uint64_t reaped = queue->reaped;

    for (; count > 0; count--)
        if (await(queue, reaped++) & 0xff00)
            errx(1, "a command failed");
    queue->reaped = reaped;
}

/* Commands a second, with up to three batches outstanding. */
static double rate(struct queue *queue, struct entry command, uint64_t nanos)
{
    uint64_t start = now(), first = queue->posted;

    submit(queue, command, 2 * BATCH);
    do {
        submit(queue, command, BATCH);
        reap(queue, BATCH);
    } while (now() - start < nanos);
    reap(queue, 2 * BATCH);
    return (queue->posted - first) * 1e9 / (now() - start);
}

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static int samples[MOST_SAMPLES];

static double median(int count)
{
    qsort(samples, count, sizeof(*samples), ascending);
    return samples[count / 2];
}

/* Nanoseconds from a submission to its completion. */
static double latency(struct queue *queue, struct entry command, uint64_t nanos)
{
    uint64_t start = now(), before = start, after;
    int count = 0;

    do {
        submit(queue, command, 1);
        reap(queue, 1);
        after = now();
        samples[count++] = after - before;
        before = after;
    } while (after - start < nanos && count < MOST_SAMPLES);
    return median(count);
}

/* Nanoseconds a command to submit a batch and to reap it, without the wait between. */
static double alone(struct queue *queue, struct entry command, uint64_t nanos)
{
    uint64_t start = now(), before, spent;
    int count = 0;

    do {
        before = now();
        submit(queue, command, BATCH);
        spent = now() - before;
        await(queue, queue->posted - 1);
        before = now();
        reap(queue, BATCH);
        samples[count++] = spent + now() - before;
    } while (before - start < nanos && count < MOST_SAMPLES);
    return median(count) / BATCH;
}

/* The bare ring */

static void *echo(void *argument)
{
    const struct queue queue = *(struct queue *)argument;

    pin(echo_cpu);
    STORE(queue.registers[STOP], 0);
    for (uint64_t taken = 0; !LOAD(queue.registers[STOP]); __builtin_ia32_pause())
        for (uint64_t tail = LOAD(queue.registers[TAIL]); taken % ENTRIES != tail; taken++) {
            struct entry *from = &queue.commands[taken % ENTRIES];
            struct entry *to = &queue.completions[taken % ENTRIES];

            memcpy(&to->word[1], &from->word[1], sizeof(*to) - sizeof(to->word[0]));
            STORE(to->word[0], (from->word[0] & 0xffff0000) | (~(taken / ENTRIES) & 1));
        }
    return NULL;
}

static void *map(size_t bytes, int file, off_t offset)
{
    int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, file, offset);

    if (pages == MAP_FAILED)
        err(1, "mmap");
    return pages;
}

static double bare_rate(uint64_t nanos)
{
    size_t bytes = 2 * ENTRIES * sizeof(struct entry) + PAGE;
    struct entry *rings = map(bytes, -1, 0);
    struct queue queue = {rings[2 * ENTRIES].word, rings, rings + ENTRIES, 0, 0}, shared = queue;
    pthread_t thread;
    double result;

    queue.registers[STOP] = 1;
    if (pthread_create(&thread, NULL, echo, &shared))
        errx(1, "cannot start a thread");
    while (LOAD(queue.registers[STOP]))
        sched_yield();
    result = rate(&queue, (struct entry){0}, nanos);
    STORE(queue.registers[STOP], 1);
    pthread_join(thread, NULL);
    munmap(rings, bytes);
    return result;
}

/* The device */

/* Sends the first `bytes` of `words` under a header, and leaves the response in their place. */
static uint64_t *request(int device, int opcode, ssize_t bytes, uint64_t words[static 16])
{
    words[0] = 1 | opcode << 8;
    if (write(device, words, bytes) != bytes || read(device, words, 16 * sizeof(*words)) < 0)
        err(1, "request %d", opcode);
    if (words[0] >> 32)
        errx(1, "request %d: %s", opcode, strerror(-(int)(words[0] >> 32)));
    return words;
}

#define REQUEST(opcode, bytes, ...) request(device, opcode, bytes, (uint64_t[16]){0, __VA_ARGS__})

/* Starts a queue, and returns the remote address of `page`. */
static uint64_t set_up(struct queue *queue, void *page)
{
    int device = open("/dev/zhpe", O_RDWR);

    if (device < 0)
        err(1, "/dev/zhpe");
    uint64_t *uuid = REQUEST(INIT, 8, 0) + 6;
    uint64_t responder = REQUEST(MR_REG, 32, (uintptr_t)page, PAGE, REMOTE | INDIVIDUAL)[1];
    uint64_t *info = REQUEST(XQALLOC, 20, ENTRIES | (uint64_t)ENTRIES << 32);

    queue->registers = map(PAGE, device, info[2]);
    queue->commands = map(ENTRIES * sizeof(struct entry), device, info[4]);
    queue->completions = map(ENTRIES * sizeof(struct entry), device, info[6]);
    STORE(queue->registers[STOP], 0);
    REQUEST(UUID_IMPORT, 44, uuid[0], uuid[1]);
    return REQUEST(RMR_IMPORT, 48, uuid[0], uuid[1], responder, PAGE, REMOTE)[1];
}

static double measure(const char *what, uint64_t nanos)
{
    static struct queue queue;
    static struct entry nop, put = {{PUT_IMM | 8ULL << 32}};
    static uint64_t *page;
    double result;

    if (!strcmp(what, "bare"))
        return bare_rate(nanos);
    if (!page)
        put.word[1] = set_up(&queue, page = map(PAGE, -1, 0));
    if (!strcmp(what, "nop"))
        return rate(&queue, nop, nanos);
    if (!strcmp(what, "latency"))
        return latency(&queue, nop, nanos);
    if (!strcmp(what, "alone"))
        return alone(&queue, nop, nanos);
    if (strcmp(what, "put-imm"))
        errx(2, "unknown measurement %s", what);
    put.word[4] = now();
    result = rate(&queue, put, nanos);
    if (LOAD(*page) != put.word[4])
        errx(1, "the data did not arrive");
    return result;
}

int main(int count, char **arguments)
{
    char what[16];
    unsigned millis;

    if (count != 3)
        errx(2, "usage: ring_client CPU CPU");
    pin(atoi(arguments[1]));
    echo_cpu = atoi(arguments[2]);
    while (scanf("%15s %u", what, &millis) == 2) {
        alarm(millis / 1000 + 60);
        printf("%f\n", measure(what, millis * 1000000ULL));
        fflush(stdout);
        alarm(0);
    }
}
