package org.zhpetest.bench;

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
public final class Launcher implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(5);
  private static final int LINES_SHOWN = 30;

  private final Target target;
  private final boolean inThisJvm;
  private @Nullable Process process;

  public Launcher(Target target, boolean inThisJvm) {
    this.target = target;
    this.inThisJvm = inThisJvm;
  }

  /**
   * Returns at once. The last event is always {@link RunEvent.Ended} or {@link RunEvent.Refused}.
   */
  void start(BenchPlan plan, Consumer<RunEvent> listener) {
    endProcess();
    if (inThisJvm) {
      Threads.start("bench run", () -> BenchRun.run(plan, listener));
    } else {
      follow(
          Tether.start(new ProcessBuilder(Programs.java(ownJvmOptions(), BenchRunMain.class))),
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

  private void follow(Process started, BenchPlan plan, Consumer<RunEvent> listener) {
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
              new RunEvent.Refused(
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
      Process started, BenchPlan plan, Consumer<RunEvent> listener, Transcript output) {
    try (BufferedReader lines = started.inputReader(UTF_8)) {
      started.getOutputStream().write((BenchJson.line(plan) + "\n").getBytes(UTF_8));
      started.getOutputStream().flush();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        int mark = line.indexOf(BenchRunMain.MARK);
        if (mark < 0) {
          output.append(line + "\n");
          continue;
        }
        RunEvent event =
            BenchJson.MAPPER.readValue(
                line.substring(mark + BenchRunMain.MARK.length()), RunEvent.class);
        listener.accept(event);
        if (event instanceof RunEvent.Ended || event instanceof RunEvent.Refused) {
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
