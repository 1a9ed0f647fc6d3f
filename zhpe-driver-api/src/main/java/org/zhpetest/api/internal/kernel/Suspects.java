package org.zhpetest.api.internal.kernel;

import java.util.HashSet;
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

  /** Those of the report that has these messages. */
  static Suspects of(List<String> messages) {
    Set<String> drivers = new HashSet<>();
    Set<String> devices = new HashSet<>();
    for (String message : messages) {
      Kinds.of(message)
          .filter(kind -> !kind.equals(KernelKinds.PANIC))
          .ifPresent(
              kind -> {
                kind.blame().suspects(messages).forEach(frame -> drivers.add(frame.module()));
                DRIVER.forEach(
                    name ->
                        name.matcher(message).results().forEach(at -> drivers.add(at.group(1))));
                ADDRESS.matcher(message).results().map(MatchResult::group).forEach(devices::add);
              });
    }
    drivers.remove("");
    return new Suspects(drivers, devices);
  }
}
