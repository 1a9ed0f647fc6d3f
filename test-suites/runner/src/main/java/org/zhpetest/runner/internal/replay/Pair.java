package org.zhpetest.runner.internal.replay;

import org.zhpetest.api.internal.target.BadInputException;

/** A word of the form KEY=VALUE. */
record Pair(String key, String value) {
  static Pair parse(String word) {
    int equals = word.indexOf('=');
    if (equals < 1) {
      throw new BadInputException("expected KEY=VALUE with no spaces, not '" + word + "'");
    }
    return new Pair(word.substring(0, equals), word.substring(equals + 1));
  }
}
