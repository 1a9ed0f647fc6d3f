/* Closes the device while another thread maps it, and prints whether it can be opened afterwards.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROUNDS = 50 };

static void *map_until_closed(void *device)
{
    /* No mapping has this offset. */
    while (mmap(NULL, 4096, PROT_READ, MAP_SHARED, *(int *)device, 1L << 40) == MAP_FAILED &&
           errno == EINVAL)
        ;
    return NULL;
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        int device = open("/dev/zhpe", O_RDWR);
        pthread_t mapper;

        if (device < 0 || pthread_create(&mapper, NULL, map_until_closed, &device)) {
            printf("round %d: %s\n", round, strerror(errno));
            return 0;
        }
        usleep(200 + 37 * round);
        close(device);
        pthread_join(mapper, NULL);
    }
    puts("opened every time");
    return 0;
}
