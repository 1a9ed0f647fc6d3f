// Replaces the JVM with another program, for Restart.java. JNR-FFI would take longer to load than
// the restart saves, and would call execv from a Java thread.
#include <jni.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TIMEOUT_MILLIS = 2000 };

enum { ASKED, STARTED, FAILED };

static char **words;
static int state = ASKED;

static void replace(int signal)
{
    (void)signal;
    if (!__sync_bool_compare_and_swap(&state, ASKED, STARTED))
        return;
    execv(words[0], words + 1);
    __atomic_store_n(&state, FAILED, __ATOMIC_SEQ_CST);
}

// The command is a program and then its argv, each word ending with a zero. Returns only on
// failure.
JNIEXPORT void JNICALL Java_org_zhpetest_runner_internal_Restart_exec(JNIEnv *java, jclass owner,
                                                                      jbyteArray command)
{
    (void)owner;
    jsize length = (*java)->GetArrayLength(java, command);
    char *text = (char *)(*java)->GetByteArrayElements(java, command, NULL);
    words = calloc(length + 1, sizeof *words);
    if (!text || !words)
        return;
    for (char **word = words, *at = text; at < text + length; at += strlen(at) + 1)
        *word++ = at;

    // The first thread has to do it: it alone has the signal mask that the caller set, and the
    // request to be killed with its parent.
    struct sigaction action = {.sa_handler = replace, .sa_flags = SA_NODEFER}, before;
    sigaction(SIGURG, &action, &before);
    syscall(SYS_tgkill, getpid(), getpid(), SIGURG);
    // An exec that has started must be left to end this process, or the run would begin twice.
    for (int waited = 0; __atomic_load_n(&state, __ATOMIC_SEQ_CST) != FAILED; waited++) {
        if (waited >= TIMEOUT_MILLIS)
            __sync_bool_compare_and_swap(&state, ASKED, FAILED);
        usleep(1000);
    }
    sigaction(SIGURG, &before, NULL);
}
