package org.zhpetest.api.internal.kernel;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A kind of fault: one row of the tables that {@link Kinds} joins.
 *
 * @param header matches the start of the message that announces it
 * @param title how its title begins, with {@code $1} for the header's first group
 * @param shape which lines belong to it
 * @param blame where its text names the guilty function
 * @param details finds the further lines of a fault that has no stack dump
 */
record Kind(Pattern header, String title, Shape shape, Blame blame, Pattern details) {
  /** A PCI function's address, with or without its domain. */
  static final String PCI_ADDRESS = "(?:\\p{XDigit}{4,8}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]";

  /** How {@code dev_err} begins a line about a PCI function. */
  static final String DEVICE = "[\\w-]++ " + PCI_ADDRESS + ": ";

  private static final Pattern NOTHING = Pattern.compile("(?!)");

  /** How a report is laid out. */
  enum Shape {
    /** A line, and perhaps some lines of details. */
    LINES,
    /** A header and one stack dump. */
    DUMP,
    /** A message that says what is wrong, and leaves the dump to a {@link #CARRIER}. */
    MESSAGE,
    /** The header of a WARN, BUG or oops, which a {@link #MESSAGE} beside it may explain. */
    CARRIER,
    /** A dump between two rules of equals signs. */
    RULED,
    /** A header and the stacks of any number of CPUs and tasks. */
    MANY_DUMPS
  }

  static Kind dump(String header, String title, Shape shape, Blame blame) {
    return new Kind(Pattern.compile(header), title, shape, blame, NOTHING);
  }

  static Kind dump(String header, String title, Shape shape) {
    return dump(header, title, shape, Blame.STACK);
  }

  static Kind line(String header, String title) {
    return new Kind(Pattern.compile(header), title, Shape.LINES, Blame.NO_ONE, NOTHING);
  }

  static Kind lines(String header, String title, String details) {
    return new Kind(
        Pattern.compile(header), title, Shape.LINES, Blame.NO_ONE, Pattern.compile(details));
  }

  /** The title's start for a message that this kind's header matches. */
  String titleOf(String message) {
    Matcher found = header.matcher(message.strip());
    if (!found.lookingAt()) {
      throw new IllegalArgumentException(message + " is no header of " + title);
    }
    StringBuilder filled = new StringBuilder();
    found.appendReplacement(filled, title);
    return Titles.steady(filled.toString());
  }
}
