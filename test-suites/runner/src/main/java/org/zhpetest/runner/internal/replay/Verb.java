package org.zhpetest.runner.internal.replay;

import java.util.List;
import java.util.Locale;

/** The kinds of step, and the one-word answers that each may have. */
enum Verb {
  OPEN(Outcome.OK),
  CLOSE,
  /** A write and a read, spelled as the request's name. */
  REQUEST(Outcome.EMPTY),
  WRITE(Outcome.OK),
  READ(Outcome.EMPTY),
  POLL(Outcome.IN, Outcome.NONE),
  BUFFER,
  UUID,
  MMAP(Outcome.OK),
  UNMAP,
  LOAD(Outcome.FAULT),
  STORE(Outcome.OK, Outcome.FAULT),
  MEMLOCK,
  IRQOPEN(Outcome.OK);

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Outcome.Word> words;

  Verb(Outcome.Word... words) {
    this.words = List.of(words);
  }

  /** A step that has no answer of its own may still be given {@code ok}. */
  List<Outcome.Word> words() {
    return hasAnswer() ? words : List.of(Outcome.OK);
  }

  boolean hasAnswer() {
    return !words.isEmpty();
  }

  boolean hasResponse() {
    return this == REQUEST || this == READ;
  }

  String spelling() {
    return name().toLowerCase(Locale.ROOT);
  }
}
