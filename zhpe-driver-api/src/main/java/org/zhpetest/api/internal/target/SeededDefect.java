package org.zhpetest.api.internal.target;

import java.util.List;
import java.util.Map;
import org.zhpetest.api.value.Choices;

/**
 * A way in which the simulator can be made to misbehave.
 *
 * @param fix the commit of HPE's driver that mended it, or nothing if it is not from that history
 * @param suite the suite whose subject it is, where a search for its catchers starts
 * @param settings those of the simulator without which it has no effect; they become the defaults
 */
public record SeededDefect(
    String name,
    Part part,
    String fix,
    String suite,
    String behaviour,
    Map<String, String> settings) {
  /** Where the fault lies. */
  public enum Part {
    DRIVER,
    BRIDGE
  }

  /** The one of {@code known} with that name, in any case. Any other name is bad input. */
  public static SeededDefect named(String given, List<SeededDefect> known) {
    List<String> names = known.stream().map(SeededDefect::name).toList();
    int index = Choices.find(given, names).map(names::indexOf).orElse(-1);
    if (index < 0) {
      throw new BadInputException(
          "unknown defect '"
              + given
              + "'"
              + Nearest.hint(given, names)
              + "; defects --list shows their names");
    }
    return known.get(index);
  }
}
