package org.zhpetest.runner.internal.replay;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a step must give. */
interface Answer {
  /** The answer as it was written. */
  String text();

  /** What the target gave instead, if it did not give this. */
  Optional<String> mismatch(Outcome actual, Bindings bindings);

  /** A word or an errno, which any of {@code accepted} satisfies. */
  record Plain(String text, Set<Outcome> accepted) implements Answer {
    @Override
    public Optional<String> mismatch(Outcome actual, Bindings bindings) {
      return accepted.contains(actual) ? Optional.empty() : Optional.of(actual.toString());
    }
  }

  /** The result of a load. */
  record Content(String text, Value value) implements Answer {
    @Override
    public Optional<String> mismatch(Outcome actual, Bindings bindings) {
      return actual instanceof Outcome.Loaded loaded && loaded.number() == value.in(bindings)
          ? Optional.empty()
          : Optional.of(actual.toString());
    }
  }

  /** A response's status, and the checks on the rest of it. */
  record Status(String text, int status, List<Check> checks) implements Answer {
    @Override
    public Optional<String> mismatch(Outcome actual, Bindings bindings) {
      if (!(actual instanceof Outcome.Packet packet) || packet.status() != status) {
        return Optional.of(actual.toString());
      }
      String wrong =
          checks.stream()
              .flatMap(check -> check.mismatch(packet, bindings).stream())
              .collect(joining(", "));
      return wrong.isEmpty()
          ? Optional.empty()
          : Optional.of(ErrnoNames.status(status) + " with " + wrong);
    }
  }

  /** One KEY=VALUE after a status. */
  interface Check {
    Optional<String> mismatch(Outcome.Packet actual, Bindings bindings);
  }
}
