package org.zhpetest.api.internal.kernel;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of a log, in whichever form it was saved.
 *
 * @param text the line without colours and carriage returns
 * @param message what the kernel printed, with its indentation
 * @param caller the task or CPU that printed it, such as {@code T412}; empty if the log has none
 */
record LogLine(String text, String message, String caller) {
  /** The kernel's own records are no longer than this, and matching more would only cost time. */
  private static final int LONGEST_MESSAGE = 2048;

  /** Stands for the message of a line that a program sent to syslog, and matches nothing. */
  private static final String OF_A_PROGRAM = "(a program's line)";

  private static final Pattern DECORATION = Pattern.compile("\\e\\[[\\d;?]*[A-Za-z]|[\r\0\ufeff]");

  private static final String CLOCK = "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?";
  private static final String ISO_TIME =
      "\\d{4}-\\d\\d-\\d\\d[T ]" + CLOCK + "(?:Z|[+-]\\d\\d:?\\d\\d)?";

  /** The time, host and program with which syslog and journalctl begin a line. */
  private static final Pattern SYSLOG =
      Pattern.compile(
          "(?:<\\d+>)?(?:\\S+ +\\d+ %s|%s|\\S+ %s \\S+) (?:\\S+ )??(?:\\w+\\.\\w+ )?([^\\s:]+):(?: |$)"
              .formatted(CLOCK, ISO_TIME, ISO_TIME));

  /** Such a line of dmesg looks like syslog's, except that it never has a program's pid. */
  private static final Pattern ISO_DMESG = Pattern.compile(ISO_TIME + " (?!\\S+ \\S+\\[\\d+\\]: )");

  /** Each is taken off in turn if it is there. A group captures the caller. */
  private static final List<Pattern> PREFIXES =
      List.of(
          // A record of /dev/kmsg, or of netconsole.
          Pattern.compile("\\d+,\\d+,\\d+,[^;,]*(?:,caller=([TC]\\d+))?[^;]*;"),
          // The level, from dmesg -r or -x; or the field's name, from journalctl -o verbose.
          Pattern.compile(
              "<\\d+>|[a-z]+\\d? *:[a-z]+ *: (?=[\\[\\d])|kern *:[a-z]+ *: | *MESSAGE="),
          // The forms of journalctl that dmesg's could be taken for.
          Pattern.compile("(?:\\[[ \\d.<>]+\\]|\\d+\\.\\d+)? ?(?:\\S+ )?kernel:(?: |$)"),
          // The time, from the console or from dmesg with or without -T, -e, -d or --time-format.
          Pattern.compile(
              " *\\[(?: *\\+?\\d+\\.\\d+|[^\\[\\]]*\\d\\d:\\d\\d[^\\[\\]<]*)? *(?:< *[\\d.]+>)?\\]"
                  + " ?|"
                  + ISO_TIME
                  + " ?"),
          Pattern.compile("\\[ *([TC]\\d+)\\] ?"));

  /** On a console a line of the kernel's may follow a prompt, or a terminal server's own time. */
  private static final Pattern LATE_UPTIME =
      Pattern.compile("\\[ *\\d+\\.\\d{6}\\](?: ?\\[ *([TC]\\d+)\\])? ?");

  /** How /dev/kmsg and rsyslog write a tab and a newline. */
  private static final Pattern ESCAPED_SPACE = Pattern.compile("\\\\x0[9a]|#01[12]");

  static LogLine of(String line) {
    String text = isPlain(line) ? line : DECORATION.matcher(line).replaceAll("");
    String rest = text.substring(0, Math.min(text.length(), LONGEST_MESSAGE));
    int whole = rest.length();
    Matcher syslog = SYSLOG.matcher(rest);
    if (syslog.lookingAt()) {
      if (syslog.group(1).equals("kernel")) {
        rest = rest.substring(syslog.end());
      } else if (syslog.group(1).startsWith("systemd-journal")) {
        // Only journald knows that it has missed some of the kernel's lines.
        return new LogLine(text, rest.substring(syslog.start(1)), "");
      } else if (!ISO_DMESG.matcher(rest).lookingAt()) {
        return new LogLine(text, OF_A_PROGRAM, "");
      }
    }
    String caller = "";
    for (Pattern prefix : PREFIXES) {
      Matcher found = prefix.matcher(rest);
      if (found.lookingAt()) {
        caller = callerIn(found, caller);
        rest = rest.substring(found.end());
      }
    }
    Matcher late = LATE_UPTIME.matcher(rest);
    if (rest.indexOf('[') >= 0
        && late.find()
        && (rest.length() == whole || late.start() == 0 || isGluedHeader(rest, late))) {
      caller = callerIn(late, caller);
      rest = rest.substring(late.end());
    }
    if (rest.contains("\\x0") || rest.contains("#01")) {
      rest = ESCAPED_SPACE.matcher(rest).replaceAll("\t");
    }
    return new LogLine(text, rest.stripTrailing(), caller);
  }

  /** A search for the rare decoration would take much of the time that a long log takes. */
  private static boolean isPlain(String line) {
    return line.chars().allMatch(each -> each >= ' ' && each <= '~');
  }

  /** A message that lacks its newline is followed at once by the next, which may be a fault's. */
  private static boolean isGluedHeader(String rest, Matcher uptime) {
    return rest.charAt(uptime.start() - 1) != ' '
        && Kinds.of(rest.substring(uptime.end())).isPresent();
  }

  private static String callerIn(Matcher prefix, String otherwise) {
    return prefix.groupCount() > 0 && prefix.group(1) != null ? prefix.group(1) : otherwise;
  }
}
