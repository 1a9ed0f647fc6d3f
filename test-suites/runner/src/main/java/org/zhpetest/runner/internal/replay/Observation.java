package org.zhpetest.runner.internal.replay;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What could be written as a step's answer.
 *
 * @param result the word, errno, number or status; empty if the step is to have no answer
 * @param checks true of the response; of several with one key, the earlier is preferred
 */
record Observation(String result, List<Pair> checks) {
  static final Observation NOTHING = of("");

  static Observation of(String result) {
    return new Observation(result, List.of());
  }

  Observation commonWith(Observation other) {
    Set<Pair> others = new HashSet<>(other.checks);
    return new Observation(result, checks.stream().filter(others::contains).toList());
  }

  String answer() {
    Map<String, String> best = new LinkedHashMap<>();
    checks.forEach(check -> best.putIfAbsent(check.key(), check.value()));
    StringBuilder answer = new StringBuilder(result);
    best.forEach((key, value) -> answer.append(' ').append(key).append('=').append(value));
    return answer.toString();
  }
}
