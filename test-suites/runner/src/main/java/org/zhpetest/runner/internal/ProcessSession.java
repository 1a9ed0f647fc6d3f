package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.zhpetest.api.os.Libc;
import org.zhpetest.core.process.Spawning;
import org.zhpetest.core.process.Threads;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** A program in a session of its own, which ends with the program and with this JVM. */
final class ProcessSession {
  private static final int SIGTERM = 15;
  private static final Duration KILL_TIMEOUT = Duration.ofSeconds(30);

  /**
   * Reads the session's id, and at the end of its input kills the members until none runs. A tether
   * reaches only the program itself, and a JVM that is killed can end nothing.
   */
  private static final String KILLER =
      """
      read -r session || exit
      read -r _
      rounds=0 found=1
      while [ -n "$found" ] && [ $((rounds += 1)) -le 1000 ]; do
        found=
        for stat in /proc/[0-9]*/stat; do
          read -r line <"$stat" || continue
          set -- ${line##*) }
          [ "$4" = "$session" ] && kill -KILL "${line%% *}" && [ "$1" != Z ] && found=1
        done
      done
      """;

  final Process program;
  private final Process killer;

  /** Those that have left the session can be found only while their parents live. */
  private final List<ProcessHandle> descendants = new CopyOnWriteArrayList<>();

  ProcessSession(ProcessBuilder builder) {
    String setsid = Programs.find("setsid", "util-linux").toString();
    try {
      killer =
          Spawning.start(
              new ProcessBuilder(setsid, "/bin/sh", "-c", KILLER)
                  .redirectOutput(Redirect.DISCARD)
                  .redirectError(Redirect.DISCARD));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      program = Tether.start(builder);
    } catch (RuntimeException e) {
      killer.destroyForcibly();
      throw e;
    }
    try {
      OutputStream toKiller = killer.getOutputStream();
      toKiller.write((program.pid() + "\n").getBytes(US_ASCII));
      toKiller.flush();
    } catch (IOException e) {
      program.destroyForcibly();
      throw new UncheckedIOException("/bin/sh has ended at once", e);
    }
  }

  /** Sends SIGTERM to the program's process group. */
  void askToEnd() {
    if (program.isAlive()) {
      descendants.addAll(program.descendants().toList());
      // A program that has only just started has no group yet.
      if (Libc.C.kill((int) -program.pid(), SIGTERM) != 0) {
        program.toHandle().destroy();
      }
    }
  }

  /** Returns once nothing runs in the session. What the program has written can still be read. */
  void kill() {
    if (program.isAlive()) {
      descendants.addAll(program.descendants().toList());
    }
    // Process.destroyForcibly would also close the output.
    program.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    try {
      killer.getOutputStream().close();
    } catch (IOException ended) {
      // It has done its work for an earlier call.
    }
    Threads.ended(killer, KILL_TIMEOUT);
    Threads.ended(program, KILL_TIMEOUT);
  }
}
