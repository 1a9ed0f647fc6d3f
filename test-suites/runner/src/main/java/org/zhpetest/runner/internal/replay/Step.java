package org.zhpetest.runner.internal.replay;

import java.util.List;
import java.util.Optional;

/**
 * One line of a case.
 *
 * @param place FILE:LINE
 * @param text the line without its {@code repeat} and its answer
 * @param name under which the response or mapping is kept
 */
record Step(
    String place,
    List<String> comments,
    int repeat,
    String text,
    Optional<String> name,
    Verb verb,
    Action action,
    Optional<Answer> answer) {

  /** What a step does, once. */
  interface Action {
    Outcome play(Player player);
  }

  /** The line as it would be written to run {@code times} times. */
  String text(int times) {
    return times == 1 ? text : "repeat " + times + " " + text;
  }
}
