package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.plan.Selection;
import org.zhpetest.runner.internal.options.OptionFlags;
import picocli.CommandLine;

/** The help says what the commands do. */
class HelpTest {
  @Test
  void everyOptionOfARunIsInOneGroup() {
    String help = Tool.call("run", "--help").out();

    for (CommandLine.Model.OptionSpec option :
        new CommandLine(new Cli(new Properties()))
            .getSubcommands()
            .get("run")
            .getCommandSpec()
            .options()) {
      Pattern row = Pattern.compile("(?m)^ {2,6}(-\\S+, )*" + option.longestName() + "[=,\\s]");
      assertThat(row.matcher(help).results()).as(option.longestName()).hasSize(1);
    }
    assertThat(help.split("Other options:|Exit status:", -1)[1].strip().lines())
        .allMatch(line -> line.contains("--help") || line.contains("--version"));
  }

  @Test
  void theExamplesParseAndSelectTests() {
    List<String> examples =
        Tool.call("run", "--help")
            .out()
            .lines()
            .filter(line -> line.startsWith("  zhpe-test "))
            .toList();

    assertThat(examples).hasSizeGreaterThan(4);
    for (String example : examples) {
      String[] words = example.replace("'", "").strip().split(" ", -1);
      CommandLine cli = new CommandLine(new Cli(new Properties()));
      cli.parseArgs(Arrays.copyOfRange(words, 1, words.length));
      OptionFlags flags = (OptionFlags) cli.getSubcommands().get("run").getMixins().get("flags");

      assertThat(new Selection(flags.given()).from(Catalog.shipped())).as(example).isNotEmpty();
    }
  }

  @Test
  void onlyACommandThatJudgesSpeaksOfFailedTests() {
    assertThat(Tool.call("sim", "exec", "--help").out())
        .contains("[--] CMD [ARG...]", "the program's own")
        .doesNotContain("test failed");
    for (String command : new CommandLine(new Cli(new Properties())).getSubcommands().keySet()) {
      String help = Tool.call(command, "--help").out();

      assertThat(help).containsAnyOf("Exit status:", "Commands:");
      assertThat(help.contains("a test failed"))
          .as(command)
          .isEqualTo(Set.of("run", "report", "merge", "peer").contains(command));
    }
  }
}
