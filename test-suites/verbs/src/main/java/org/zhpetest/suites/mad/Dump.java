package org.zhpetest.suites.mad;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.zhpetest.rdma.address.Unsigned;

/** Reads what smpquery and saquery print back into numbers. */
final class Dump {
  private static final Pattern FIELD = Pattern.compile("\\s*([\\w /]+):?\\.+(.*)");
  private static final List<String> WIDTHS = List.of("1X", "4X", "8X", "12X", "2X");
  private static final List<String> SPEEDS = List.of("2.5 Gbps", "5.0 Gbps", "10.0 Gbps");
  private static final List<String> EXTENDED_SPEEDS =
      List.of("14.0625 Gbps", "25.78125 Gbps", "53.125 Gbps", "106.25 Gbps");
  private static final String PHYSICAL_STATES =
      "NoChange Sleep Polling Disabled PortConfigurationTraining LinkUp LinkErrorRecovery PhyTest";

  private Dump() {}

  /** Each line of the form {@code name....value}. */
  static Map<String, String> fields(String text) {
    Map<String, String> fields = new LinkedHashMap<>();
    text.lines()
        .map(FIELD::matcher)
        .filter(Matcher::matches)
        .forEach(line -> fields.put(line.group(1), line.group(2).strip()));
    return fields;
  }

  /** The number behind a value, which for some fields is printed as words. */
  static long number(String field, String value) {
    return switch (field) {
      case "NodeType", "node_type" -> code(value, "-", "Channel Adapter", "Switch", "Router");
      case "LinkState" -> code(value, "NoChange", "Down", "Initialize", "Armed", "Active");
      case "PhysLinkState", "LinkDownDefState" -> code(value, PHYSICAL_STATES.split(" "));
      case "NeighborMTU", "MtuCap" -> code(value, "-", "256", "512", "1024", "2048", "4096");
      case "VLCap", "OperVLs" ->
          code(value, "No change", "VL0", "VL0-1", "VL0-3", "VL0-7", "VL0-14");
      case "LinkWidthEnabled", "LinkWidthSupported", "LinkWidthActive" -> bits(value, WIDTHS);
      case "LinkSpeedEnabled", "LinkSpeedSupported", "LinkSpeedActive" -> bits(value, SPEEDS);
      case "LinkSpeedExtEnabled", "LinkSpeedExtSupported", "LinkSpeedExtActive" ->
          bits(value, EXTENDED_SPEEDS);
      default -> plain(value);
    };
  }

  private static long code(String value, String... words) {
    int code = List.of(words).indexOf(value);
    return code >= 0 ? code : plain(value);
  }

  private static long bits(String value, List<String> words) {
    if (value.equals("No Extended Speed") || value.equals("Extended speed")) {
      return 0;
    }
    if (value.equals("Extended link speeds disabled")) {
      return 30;
    }
    return Stream.of(value.replace("(IBA extension)", "").split(" or "))
        .map(String::strip)
        .mapToLong(word -> words.contains(word) ? 1L << words.indexOf(word) : plain(word))
        .reduce(0, (a, b) -> a | b);
  }

  /** A value without a name is printed as {@code undefined (9)} or {@code ?(9)}. */
  private static long plain(String value) {
    String number = value.replaceFirst("^(?:undefined |\\?)\\(?(\\d+)[)?]$", "$1");
    return Unsigned.parse("a printed value", number, Long.SIZE);
  }
}
