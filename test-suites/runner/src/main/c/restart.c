// Replaces the JVM with another program, for Restart.java. JNR-FFI would take longer to load than
// the restart saves, and would call execv from a Java thread.
#include <jni.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 2 };

static char **words;

static void replace(int signal)
{
    (void)signal;
    execv(words[0], words + 1);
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
    sleep(TIMEOUT_SECONDS);
    sigaction(SIGURG, &before, NULL);
}
