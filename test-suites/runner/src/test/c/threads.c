/* Threads start, map and end side by side, while one of them makes requests. */
#include "calls.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 20, LARGE = 1 << 20 };

static void *churn(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        char *page = pages(1, MAP_PRIVATE);

        *page = 1;
        must(munmap(page, PAGE));
        free(malloc(LARGE));
    }
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];

    open_device();
    must(REQUEST(FEATURE, 16, 1));
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int round = 0; round < ROUNDS; round++)
        must(export(pages(1, MAP_PRIVATE)));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    puts("done");
    return 0;
}
