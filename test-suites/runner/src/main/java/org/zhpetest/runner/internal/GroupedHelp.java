package org.zhpetest.runner.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Lists the options of a run under headings, the most used first. */
final class GroupedHelp {
  /** For those of a user's own subject, and the help's. */
  private static final String OTHERS = "Other options";

  private record Group(String heading, String names) {}

  private static final List<Group> GROUPS =
      List.of(
          new Group(
              "Which tests",
              "suite test test-list failed-in exclude shard require tests huge no-load-store"
                  + " sequence"),
          new Group(
              "Where they run",
              "target lab devfile wait fam peer peer-key peer-launcher bringup loopback"),
          new Group(
              "Your own module in a guest (--target vm)",
              "kernel module headers param guest-cpus coverage"),
          new Group("The simulator, and the bridge of a guest", "sim defect"),
          new Group(
              "The InfiniBand suites",
              "adapter adapter-address peer-adapter ib-port topology knem knem-module guest-kernel"
                  + " kvm"),
          new Group(
              "Rounds, data and deadlines",
              "seed repeat until-failure duration datafile sha256sums timeout watchdog"),
          new Group("Results", "out keep-journals resume known-failures verbosity keyboard"),
          new Group(
              "As in HPE's driver.py",
              "f fam_gcid net port post_mortem requester responder overlap queue_test"));

  private GroupedHelp() {}

  static void addTo(CommandLine command) {
    command.getCommandSpec().usageMessage().abbreviateSynopsis(true);
    command.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, GroupedHelp::render);
  }

  private static String render(CommandLine.Help help) {
    Map<String, OptionSpec> left = new LinkedHashMap<>();
    for (OptionSpec option : help.commandSpec().options()) {
      // The first name of a declared option is its own, and the others are aliases.
      String name =
          Stream.of(option.names())
              .filter(each -> each.startsWith("--"))
              .findFirst()
              .orElse(option.longestName());
      left.put(name.replaceFirst("^-+", ""), option);
    }
    StringBuilder text = new StringBuilder();
    for (Group group : GROUPS) {
      List<OptionSpec> options =
          Stream.of(group.names.split(" ", -1))
              .flatMap(name -> Stream.ofNullable(left.remove(name)))
              .toList();
      text.append(section(help, group.heading, options));
    }
    return text + section(help, OTHERS, List.copyOf(left.values()));
  }

  private static String section(CommandLine.Help help, String heading, List<OptionSpec> options) {
    return options.isEmpty()
        ? ""
        : help.createHeading("%n%s:%n", heading)
            + help.optionListExcludingGroups(
                options, help.createDefaultLayout(), null, help.parameterLabelRenderer());
  }
}
