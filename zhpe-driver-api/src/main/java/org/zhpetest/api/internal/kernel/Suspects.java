package org.zhpetest.api.internal.kernel;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Whom a report plainly names as the cause.
 *
 * @param drivers modules in the guilty stack, and drivers that the header names or has the path of
 * @param devices the PCI addresses in the header
 */
record Suspects(Set<String> drivers, Set<String> devices) {
  static final Pattern ADDRESS = Pattern.compile("\\b" + Kind.PCI_ADDRESS + "\\b");

  /** These drivers serve any device, so their names say nothing about which. */
  private static final String SHARED = "(?!(?:pci|pcieport|dpc|iommu|base|char|dma-buf|acpi)\\b)";

  private static final List<Pattern> DRIVER =
      Stream.of(
              "(?:^|: )" + SHARED + "([\\w-]+) " + Kind.PCI_ADDRESS + "[: ]",
              "NETDEV WATCHDOG: \\S+ \\(([\\w-]+)\\)",
              "[ /](?:drivers|fs|sound)/" + SHARED + "([\\w-]+)/")
          .map(Pattern::compile)
          .toList();

  /** Those that one header of the report with these messages names. */
  static Suspects of(Kind kind, String header, List<String> messages) {
    Stream<String> inStack = kind.blame().suspects(messages).stream().map(Frame::module);
    Stream<String> inHeader =
        DRIVER.stream().flatMap(name -> name.matcher(header).results()).map(at -> at.group(1));
    return new Suspects(
        Stream.concat(inStack, inHeader).filter(name -> !name.isEmpty()).collect(toSet()),
        ADDRESS.matcher(header).results().map(MatchResult::group).collect(toSet()));
  }
}
