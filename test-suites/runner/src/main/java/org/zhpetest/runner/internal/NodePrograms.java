package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.Text;
import org.zhpetest.core.process.Threads;
import org.zhpetest.harness.report.Failures;

/** The programs of {@code sim exec --node all}: one on each node, which fail together. */
final class NodePrograms implements AutoCloseable {
  /** As from timeout(1). */
  static final int TIMED_OUT = 124;

  /** After a failure, how long the others have to end by themselves and give their own side. */
  private static final Duration BEFORE_TERM = Duration.ofSeconds(2);

  private static final Duration BEFORE_KILL = Duration.ofSeconds(5);

  /** Only a process that has left its session keeps an output open after the program's end. */
  private static final Duration LAST_OUTPUT = Duration.ofSeconds(5);

  private static final int LONGEST_LINE = 1 << 16;

  private final PrintWriter out;
  private final PrintWriter err;
  private final List<ProcessSession> sessions = new CopyOnWriteArrayList<>();
  private final List<Copier> copiers = new CopyOnWriteArrayList<>();
  private final Set<Integer> running = new ConcurrentSkipListSet<>();
  private final BlockingQueue<Integer> ended = new LinkedBlockingQueue<>();
  private volatile boolean closing;
  private CompletableFuture<Void> said = CompletableFuture.completedFuture(null);

  NodePrograms(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  /** Starts the next node's program, unless a signal is ending them all. */
  synchronized void start(ProcessBuilder builder) {
    if (closing) {
      return;
    }
    int node = sessions.size();
    ProcessSession session = new ProcessSession(builder.redirectInput(new File("/dev/null")));
    sessions.add(session);
    running.add(node);
    String label = "[node " + node + "] ";
    copiers.add(new Copier(label, session.program.getInputStream(), out));
    copiers.add(new Copier(label, session.program.getErrorStream(), err));
    Future<?> unused = session.program.onExit().thenRun(() -> ended.add(node));
  }

  /** Returns 0 if all end with 0, or else the status of the first that does not. */
  int await(Duration timeout) throws InterruptedException {
    Deadline deadline = Deadline.after(timeout);
    int first = 0;
    while (!running.isEmpty()) {
      Integer node = ended.poll(deadline.remainingNanos(), TimeUnit.NANOSECONDS);
      if (node == null) {
        String why = first == 0 ? "after " + Text.seconds(timeout) : "after that";
        say("ending what still runs " + why + ", on " + runningNodes(), List.of());
        return first == 0 ? TIMED_OUT : first;
      }
      running.remove(node);
      ProcessSession session = sessions.get(node);
      // At once, since the session's id is free for another when its last member has gone.
      session.kill();
      int status = session.program.exitValue();
      if (status != 0) {
        List<Copier> itsOutput = List.of(copiers.get(2 * node), copiers.get(2 * node + 1));
        say("the program on node " + node + " ended with status " + status, itsOutput);
        if (first == 0) {
          first = status;
          deadline = Deadline.after(BEFORE_TERM);
        }
      }
    }
    // A signal may have kept programs from starting, or have had them end with 0.
    return first == 0 && closing ? ExitStatus.NO_VERDICT : first;
  }

  private String runningNodes() {
    return (running.size() == 1 ? "node " : "nodes ")
        + running.stream().map(String::valueOf).collect(joining(", "));
  }

  /** In order, and on another thread, so that a stuck reader keeps no program alive. */
  private void say(String line, List<Copier> after) {
    if (!closing) {
      Runnable print =
          () -> {
            after.forEach(copier -> copier.join(BEFORE_TERM));
            Failures.print(line, err);
          };
      said = said.thenRunAsync(print, work -> Threads.start("message", work));
    }
  }

  /** Ends whatever still runs. It waits only briefly for the output, whose reader may be stuck. */
  synchronized void end() {
    if (closing) {
      return;
    }
    closing = true;
    sessions.forEach(ProcessSession::askToEnd);
    Deadline deadline = Deadline.after(BEFORE_KILL);
    for (ProcessSession session : sessions) {
      Threads.ended(session.program, Duration.ofNanos(deadline.remainingNanos()));
    }
    sessions.forEach(ProcessSession::kill);
    Deadline lastLine = Deadline.after(LAST_OUTPUT);
    copiers.forEach(copier -> copier.join(Duration.ofNanos(lastLine.remainingNanos())));
  }

  /** Also waits for a slow reader of the output, such as a pager, as any program would. */
  @Override
  public void close() {
    end();
    copiers.forEach(Copier::finish);
    said.join();
  }

  /** Copies a stream in whole lines, each after a label. */
  private static final class Copier {
    private final String label;
    private final PrintWriter to;
    private final Thread thread;
    private volatile boolean waitsForInput;

    Copier(String label, InputStream from, PrintWriter to) {
      this.label = label;
      this.to = to;
      thread = Threads.daemon("output", () -> copy(from));
      thread.start();
    }

    /** It stops reading when its own reader has gone, so that the program gets SIGPIPE. */
    private void copy(InputStream from) {
      StringBuilder line = new StringBuilder();
      try (Reader text = new BufferedReader(new InputStreamReader(from, UTF_8))) {
        for (int next = read(text); next >= 0; next = read(text)) {
          if ((next == '\n' || line.length() == LONGEST_LINE) && !print(line)) {
            return;
          }
          if (next != '\n') {
            line.append((char) next);
          }
        }
      } catch (IOException e) {
        line.append("(the rest is lost: ").append(e.getMessage()).append(')');
      }
      if (!line.isEmpty()) {
        print(line);
      }
    }

    private int read(Reader text) throws IOException {
      if (!text.ready()) {
        waitsForInput = true;
      }
      int next = text.read();
      waitsForInput = false;
      return next;
    }

    private boolean print(StringBuilder line) {
      int end = line.length();
      boolean crlf = end > 0 && line.charAt(end - 1) == '\r';
      to.println(label + Text.printable(line.substring(0, crlf ? end - 1 : end)));
      line.setLength(0);
      return !to.checkError();
    }

    void join(Duration limit) {
      // A limit of 0 would be none.
      Threads.join(thread, limit.plusMillis(1));
    }

    void finish() {
      while (!waitsForInput && thread.isAlive() && !Thread.currentThread().isInterrupted()) {
        join(LAST_OUTPUT);
      }
    }
  }
}
