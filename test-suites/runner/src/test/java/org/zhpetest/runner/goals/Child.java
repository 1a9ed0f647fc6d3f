package org.zhpetest.runner.goals;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/** A process that stays warm between repetitions, and answers lines with lines. */
final class Child implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final String name;
  private final Process process;
  private final BufferedReader answers;
  private final PrintWriter questions;

  Child(String name, ProcessBuilder builder) {
    this.name = name;
    process = Tether.start(builder.redirectError(ProcessBuilder.Redirect.INHERIT));
    answers = process.inputReader(UTF_8);
    questions = new PrintWriter(process.outputWriter(UTF_8), true);
  }

  /** Runs a program that must succeed, and returns what it printed. */
  static String run(ProcessBuilder builder) {
    return run(builder, TIMEOUT);
  }

  static String run(ProcessBuilder builder, Duration timeout) {
    Output output =
        Programs.finish(Tether.start(builder), timeout)
            .orElseThrow(() -> new IllegalStateException(builder.command() + " did not end"));
    if (output.status() != 0) {
      throw new IllegalStateException(builder.command() + " failed:\n" + output.text());
    }
    return output.stdout();
  }

  long pid() {
    return process.pid();
  }

  Method.Trial trial(String what) {
    return length -> ask(what, length.toMillis());
  }

  double ask(String what, long number) {
    questions.println(what + " " + number);
    return Double.parseDouble(nextLine());
  }

  String nextLine() {
    CompletableFuture<Boolean> answered =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    CompletableFuture<Void> unused = answered.thenAccept(this::killUnless);
    try {
      String line = answers.readLine();
      if (line == null) {
        throw new IllegalStateException(name + " gave no answer");
      }
      return line;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      answered.complete(true);
    }
  }

  private void killUnless(boolean answered) {
    if (!answered) {
      process.destroyForcibly();
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
  }
}
