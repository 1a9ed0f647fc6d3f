package org.zhpetest.runner.internal.options;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.stream.Stream;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.Text;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.process.Spawning;

/** Turns whatever stopped a command into a message and an exit status. */
public final class Failures {
  /** A message may quote a line of any length. */
  private static final int LONGEST_MESSAGE = 8000;

  /** Causes can form a cycle. */
  private static final int MOST_CAUSES = 20;

  private Failures() {}

  public static int explain(Throwable failure, PrintWriter err) {
    sentence(failure)
        .ifPresentOrElse(
            sentence -> complain(sentence, err),
            () -> {
              err.println(
                  "zhpe-test: stopped by an error of its own, with no verdict on the driver:");
              StringWriter trace = new StringWriter();
              failure.printStackTrace(new PrintWriter(trace));
              err.print(Text.printable(trace.toString()));
            });
    return failure instanceof BadInputException ? ExitStatus.BAD_INPUT : ExitStatus.NO_VERDICT;
  }

  /** Empty for an error of this program's own, which a full disk or a lack of memory is not. */
  public static Optional<String> sentence(Throwable failure) {
    return Stream.iterate(failure, cause -> cause != null, Throwable::getCause)
        .limit(MOST_CAUSES)
        .flatMap(cause -> ownSentence(cause).stream())
        .findFirst();
  }

  private static Optional<String> ownSentence(Throwable cause) {
    String message = String.valueOf(cause.getMessage());
    if (cause instanceof BadInputException
        || cause instanceof NoTargetException
        || cause instanceof Spawning.Stuck
        || cause instanceof ErrnoException) {
      return Optional.of(message);
    } else if (cause instanceof UncheckedIOException lost) {
      // Without a message of its own, it has that of its cause.
      return message.equals(String.valueOf(lost.getCause()))
          ? Optional.empty()
          : Optional.of(message + " (" + lost.getCause() + ")");
    } else if (cause instanceof IOException) {
      return Optional.of("input or output failed (" + cause + ")");
    } else if (cause instanceof OutOfMemoryError) {
      return Optional.of(
          "ran out of memory ("
              + message
              + "); "
              + (message.contains("native thread")
                  ? "raise ulimit -u and ulimit -v"
                  : "give Java more, as with ZHPE_TEST_JAVA_OPTS=-Xmx2g"));
    }
    return Optional.empty();
  }

  public static void complain(String message, PrintWriter err) {
    err.println(
        "zhpe-test: "
            + Text.printable(
                message.length() > LONGEST_MESSAGE
                    ? message.substring(0, LONGEST_MESSAGE) + "..."
                    : message));
  }
}
