package org.zhpetest.api.internal.kernel;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What is under test, as the kernel's log would name it. */
public final class Subject {
  public static final Subject EVERYTHING = new Subject(Pattern.compile(""), Set.of());

  /** These lines name every module, the running program or the machine, whoever is at fault. */
  private static final Pattern BYSTANDERS =
      Pattern.compile(
          "\\s*(?:Modules linked in|CPU: \\d|Hardware name:|task:)"
              // A long list of modules goes on in further lines.
              + "|(?: [\\w-]+(?:\\([A-Z+-]+\\))?){2,}+(?: \\[last unloaded.*)?$");

  private final Pattern names;
  private final Set<String> devices;

  /**
   * @param names finds its modules, functions and source files in a line
   * @param devices the PCI addresses of its functions, and of the ports and IOMMUs that they use
   */
  public Subject(Pattern names, Set<String> devices) {
    this.names = names;
    this.devices = Set.copyOf(devices);
  }

  /**
   * Whether the report plainly names another driver or device, and nothing in it points here. Lost
   * lines are no evidence against the subject either.
   */
  public boolean isClearOf(KernelReport report) {
    if (report.isLostLines()) {
      return true;
    }
    List<String> messages = report.text().lines().map(line -> LogLine.of(line).message()).toList();
    if (messages.stream().anyMatch(this::pointsHere)) {
      return false;
    }
    // The stack of a panic is that of the fault before it, whose own kind knows if it counts.
    return messages.stream()
        .flatMap(
            message ->
                Kinds.of(message)
                    .filter(kind -> !kind.equals(KernelKinds.PANIC))
                    .map(kind -> Suspects.of(kind, message, messages))
                    .stream())
        .anyMatch(this::areOthers);
  }

  /** An address is another's only if the subject's own are known. */
  private boolean areOthers(Suspects suspects) {
    return !suspects.drivers().isEmpty() || (!suspects.devices().isEmpty() && !devices.isEmpty());
  }

  private boolean pointsHere(String message) {
    return !BYSTANDERS.matcher(message).lookingAt()
        && (names.matcher(message).find()
            || Suspects.ADDRESS
                .matcher(message)
                .results()
                .anyMatch(found -> devices.stream().anyMatch(own -> own.endsWith(found.group()))));
  }
}
