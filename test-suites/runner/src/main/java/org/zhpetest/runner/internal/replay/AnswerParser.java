package org.zhpetest.runner.internal.replay;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.Abi;
import org.zhpetest.api.internal.Struct;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Uuid;

/** Reads what follows {@code =>}. */
final class AnswerParser {
  private final Names names;

  AnswerParser(Names names) {
    this.names = names;
  }

  /** {@code decodedAs} is given for a step that reads a response. */
  Answer parse(Verb verb, @Nullable Abi decodedAs, List<String> words) {
    if (words.isEmpty()) {
      throw new BadInputException("no answer follows =>");
    }
    String text = String.join(" ", words);
    if (words.get(0).equals("errno")) {
      if (words.size() != 2) {
        throw new BadInputException("errno takes one name, as in: errno EINVAL");
      }
      return new Answer.Plain(text, Set.of(new Outcome.Failure(ErrnoNames.parse(words.get(1)))));
    }
    Outcome.Word word = new Outcome.Word(text);
    if (verb.words().contains(word)) {
      // poll(2) passes over a closed descriptor, so there "none" and EBADF say the same.
      return new Answer.Plain(
          text,
          word.equals(Outcome.NONE) ? Set.of(word, Outcome.Failure.of(Errno.EBADF)) : Set.of(word));
    }
    if (decodedAs != null) {
      return new Answer.Status(
          text,
          status(words.get(0)),
          words.stream().skip(1).map(each -> check(decodedAs, Pair.parse(each))).toList());
    }
    if (verb == Verb.LOAD && words.size() == 1) {
      return new Answer.Content(text, names.value(text));
    }
    throw new BadInputException("'" + text + "' is not an answer to " + verb.spelling());
  }

  private static int status(String word) {
    if (!word.matches("-\\w+|[0-9]+")) {
      throw new BadInputException("a response's status is 0 or -ENAME, not '" + word + "'");
    }
    return word.startsWith("-") ? -ErrnoNames.parse(word.substring(1)) : ErrnoNames.parse(word);
  }

  private Answer.Check check(Abi abi, Pair pair) {
    if (pair.key().equals("size")) {
      Value size = names.value(pair.value());
      return (actual, bindings) -> compare(pair, actual.size(), size.in(bindings));
    }
    String[] parts = pair.key().split("&", 2);
    boolean gcidOnly = parts[0].equals(Names.UUID_GCID);
    Struct.Member field = Names.responseField(abi, gcidOnly ? "uuid" : parts[0]);
    Answer.Check check =
        field.isUuid() && !gcidOnly
            ? uuidCheck(pair, field)
            : numberCheck(pair, field, names.value(parts.length == 2 ? parts[1] : "-1"));
    return (actual, bindings) ->
        actual.reaches(field)
            ? check.mismatch(actual, bindings)
            : Optional.of("no " + parts[0] + " in its " + actual.size() + " bytes");
  }

  private Answer.Check uuidCheck(Pair pair, Struct.Member field) {
    if (pair.key().contains("&")) {
      throw new BadInputException("a UUID cannot be masked; check uuid.gcid");
    }
    Function<Bindings, Uuid> expected = names.uuid(pair.value());
    return (actual, bindings) -> {
      Uuid found = field.getUuid(actual.bytes);
      Uuid wanted = expected.apply(bindings);
      return found.equals(wanted)
          ? Optional.empty()
          : Optional.of(pair.key() + "=" + found + " (not " + wanted + ")");
    };
  }

  private Answer.Check numberCheck(Pair pair, Struct.Member field, Value mask) {
    Value expected = names.value(pair.value());
    int unusedBits = field.isUuid() ? 0 : Long.SIZE - field.size() * Byte.SIZE;
    return (actual, bindings) -> {
      long whole = field.isUuid() ? field.getUuid(actual.bytes).gcid() : field.get(actual.bytes);
      long found = whole & mask.in(bindings);
      long wanted = expected.in(bindings);
      // A narrow field may be given as a negative number, as hdr.status is.
      boolean equalAsSigned = (found << unusedBits) >> unusedBits == wanted;
      return equalAsSigned ? Optional.empty() : compare(pair, found, wanted);
    };
  }

  private static Optional<String> compare(Pair pair, long found, long wanted) {
    if (found == wanted) {
      return Optional.empty();
    }
    Function<Long, String> format =
        pair.value().matches("[0-9]+") ? Long::toUnsignedString : n -> "0x" + Long.toHexString(n);
    return Optional.of(
        pair.key() + "=" + format.apply(found) + " (not " + format.apply(wanted) + ")");
  }
}
