package org.zhpetest.runner.internal.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.kernel.Transcript;
import org.zhpetest.core.process.Threads;
import org.zhpetest.core.target.Target;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** Starts runs: in this JVM, or in new ones. */
final class Launcher implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(5);
  private static final int LINES_SHOWN = 30;

  private final Target target;
  private final boolean inThisJvm;
  private @Nullable Process process;

  Launcher(Target target, boolean inThisJvm) {
    this.target = target;
    this.inThisJvm = inThisJvm;
  }

  /** Returns at once. The last event is always {@link Event.Ended} or {@link Event.Refused}. */
  void start(Plan plan, Consumer<Event> listener) {
    endProcess();
    if (inThisJvm) {
      Threads.start("bench run", () -> Session.run(plan, listener));
    } else {
      follow(
          Tether.start(new ProcessBuilder(Programs.java(ownJvmOptions(), SessionMain.class))),
          plan,
          listener);
    }
  }

  /** All but agents, which may hold a port. */
  private static List<String> ownJvmOptions() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.matches("(?s)-(D|X(?!run)).*"))
        .toList();
  }

  private void follow(Process started, Plan plan, Consumer<Event> listener) {
    process = started;
    Transcript output = new Transcript();
    Thread errors = output.follow("bench stderr", started.getErrorStream());
    Threads.start(
        "bench stdout",
        () -> {
          if (relay(started, plan, listener, output)) {
            return;
          }
          boolean ended = Threads.ended(started, GRACE);
          Threads.join(errors, GRACE);
          listener.accept(
              new Event.Refused(
                  false,
                  target.whyGone().map(why -> why + "; ").orElse("")
                      + "the JVM of a run "
                      + (ended ? "ended with status " + started.exitValue() : "fell silent")
                      + "\n"
                      + Transcript.lastLines(output.toString(), LINES_SHOWN)));
        });
  }

  /** Whether the run came to its last event. */
  private static boolean relay(
      Process started, Plan plan, Consumer<Event> listener, Transcript output) {
    try (BufferedReader lines = started.inputReader(UTF_8)) {
      started.getOutputStream().write((Json.line(plan) + "\n").getBytes(UTF_8));
      started.getOutputStream().flush();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        int mark = line.indexOf(SessionMain.MARK);
        if (mark < 0) {
          output.append(line + "\n");
          continue;
        }
        Event event =
            Json.MAPPER.readValue(line.substring(mark + SessionMain.MARK.length()), Event.class);
        listener.accept(event);
        if (event instanceof Event.Ended || event instanceof Event.Refused) {
          return true;
        }
      }
    } catch (IOException e) {
      output.append("(its output broke off: " + e.getMessage() + ")\n");
    }
    return false;
  }

  private void endProcess() {
    if (process != null && !Threads.ended(process, GRACE)) {
      Threads.ended(process.destroyForcibly(), GRACE);
    }
  }

  @Override
  public void close() {
    endProcess();
  }
}
