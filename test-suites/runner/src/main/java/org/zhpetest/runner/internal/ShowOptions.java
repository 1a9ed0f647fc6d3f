package org.zhpetest.runner.internal;

import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.input.Choices;
import org.zhpetest.core.target.SimulatorProvider;
import org.zhpetest.runner.internal.options.OptionFlags;

/** The flag that has a daemon show what its nodes do. */
final class ShowOptions extends OptionFlags {
  private static final String REQUESTS = "requests";
  private static final String LOG = "log";

  private final Option<Set<String>> show =
      own.value(
              "show",
              "WHAT",
              "Prints on standard error each node's requests, decoded and with their answers, or"
                  + " its kernel's log: requests, log or requests,log.",
              ShowOptions::parse)
          .repeated(",")
          .orElse(Set.of());

  private static Set<String> parse(String flag, String text) {
    return Stream.of(text.split(",", -1))
        .map(word -> Choices.parse(flag, word.strip(), List.of(REQUESTS, LOG)))
        .collect(Collectors.toSet());
  }

  Set<String> chosen() {
    return get(show);
  }

  static void apply(Set<String> chosen, SimulatorProvider.Service daemon, PrintWriter err) {
    Consumer<String> lines = line -> err.println(Text.printable(line));
    if (chosen.contains(REQUESTS)) {
      daemon.showRequests(lines);
    }
    if (chosen.contains(LOG)) {
      daemon.showLog(lines);
    }
  }
}
