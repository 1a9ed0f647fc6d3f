package org.zhpetest.runner.internal;

import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.zhpetest.core.input.Numbers;
import org.zhpetest.core.input.Switches;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Lets every switch of every command have a value, after an equals sign or as the next word. */
final class SwitchFlags {
  private SwitchFlags() {}

  static void addTo(CommandLine cli) {
    CommandSpec command = cli.getCommandSpec();
    // An option cannot be changed. All of them are put back, so that the help keeps their order.
    for (OptionSpec option : List.copyOf(command.options())) {
      if (!option.usageHelp() && !option.versionHelp()) {
        command.remove(option);
        boolean isSwitch = option.type() == boolean.class || option.type() == Boolean.class;
        command.addOption(
            isSwitch ? option.toBuilder().preprocessor(SwitchFlags::takeValue).build() : option);
      }
    }
    cli.getSubcommands().values().forEach(SwitchFlags::addTo);
  }

  @SuppressWarnings("JdkObsolete")
  private static boolean takeValue(
      Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
    Object separator = info.get("separator");
    boolean follows =
        " ".equals(separator)
            && !words.isEmpty()
            && Switches.find(words.peek()).isPresent()
            // In "ib addr -l 1", the number is a LID.
            && (command.positionalParameters().isEmpty() || !Numbers.isNumber(words.peek()));
    if (!follows && !"=".equals(separator)) {
      return false;
    }
    try {
      option.setValue(Switches.parse(((OptionSpec) option).longestName(), words.pop()));
      return true;
    } catch (IllegalArgumentException e) {
      throw new CommandLine.ParameterException(command.commandLine(), e.getMessage());
    }
  }
}
