package org.zhpetest.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.zhpetest.core.kernel.Transcript;
import org.zhpetest.core.process.OnSignal;
import org.zhpetest.core.process.Threads;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;
import org.zhpetest.harness.worker.ObjectLine;

/** A run in a JVM of its own, which reads its plan as one line and prints one for each event. */
final class ForkedRun implements AutoCloseable {
  /** Tells events from whatever else the JVM prints. */
  private static final String MARK = "zhpe-bench-event ";

  private static final String CLASSES = "org.zhpetest.**";
  private static final Duration GRACE = Duration.ofSeconds(5);
  private static final int LINES_SHOWN = 30;

  private final Process process;
  private final Transcript output = new Transcript();
  private final Thread errors;
  private final Optional<OnSignal> onSignal;
  private volatile boolean signalled;

  /**
   * Returns at once. The last event is {@link RunEvent.Ended} or {@link RunEvent.Aborted}.
   *
   * @param process a JVM that runs this class
   * @param sparesBursts whether a signal to this JVM must let that one's burst end
   * @param whyGone what else has ended, if that JVM does
   */
  ForkedRun(
      Process process,
      boolean sparesBursts,
      Supplier<Optional<String>> whyGone,
      BenchPlan plan,
      Consumer<RunEvent> listener) {
    this.process = process;
    errors = output.follow("bench stderr", process.getErrorStream());
    Threads.start("bench stdout", () -> relay(plan, whyGone, listener));
    onSignal = sparesBursts ? Optional.of(new OnSignal(this::endBetweenBursts)) : Optional.empty();
  }

  /** It gets {@code more}, and all of this JVM's options but agents, which may hold a port. */
  static Process jvmOnThisMachine(List<String> more) {
    Stream<String> inherited =
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .filter(option -> option.matches("(?s)-(D|X(?!run)).*"));
    List<String> options = Stream.concat(inherited, more.stream()).toList();
    return Tether.start(new ProcessBuilder(Programs.java(options, ForkedRun.class)));
  }

  /** This JVM's end would kill it, with its queues full. */
  private void endBetweenBursts() {
    signalled = true;
    process.toHandle().destroy();
    Threads.ended(process, BurstGate.LONGEST_WAIT.plus(GRACE));
  }

  public static void main(String[] arguments) throws IOException {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    Consumer<RunEvent> print = event -> out.println(MARK + ObjectLine.of(event));
    String plan = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    BenchRun.run(ObjectLine.read(plan, BenchPlan.class, CLASSES), print);
    System.exit(0);
  }

  private void relay(
      BenchPlan plan, Supplier<Optional<String>> whyGone, Consumer<RunEvent> listener) {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      process.outputWriter(UTF_8).append(ObjectLine.of(plan) + "\n").flush();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        String[] parts = line.split(MARK, 2);
        if (parts.length == 1) {
          output.append(line + "\n");
          continue;
        }
        RunEvent event = ObjectLine.read(parts[1], RunEvent.class, CLASSES);
        listener.accept(event);
        if (event instanceof RunEvent.Ended || event instanceof RunEvent.Aborted) {
          return;
        }
      }
    } catch (IOException e) {
      output.append("(its output broke off: " + e.getMessage() + ")\n");
    }
    if (signalled) {
      return;
    }
    String end =
        Threads.ended(process, GRACE) ? "ended with status " + process.exitValue() : "fell silent";
    Threads.join(errors, GRACE);
    String why = whyGone.get().map(gone -> gone + "; ").orElse("") + "the JVM of a run " + end;
    listener.accept(
        new RunEvent.Aborted(
            false, why + "\n" + Transcript.lastLines(output.toString(), LINES_SHOWN)));
  }

  @Override
  public void close() {
    if (!Threads.ended(process, GRACE)) {
      Threads.ended(process.destroyForcibly(), GRACE);
    }
    onSignal.ifPresent(OnSignal::close);
  }
}
