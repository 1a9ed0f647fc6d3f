package org.zhpetest.runner.internal.options;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.Option.Trait;
import org.zhpetest.core.config.OptionGroup;
import org.zhpetest.core.config.Options;
import org.zhpetest.harness.plan.Subjects;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** A picocli mixin with a flag for each declared option. Values stay text, as properties do. */
@CommandLine.Command
public class OptionFlags {
  private OptionGroup declared;

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  /** The top command. */
  public interface Root {
    Properties properties();
  }

  public OptionFlags(OptionGroup declared) {
    this.declared = declared;
  }

  @Spec
  void declareIn(CommandSpec mixin) {
    addFlags(mixin);
  }

  /** Takes more options, which were not known when the command was made. */
  public void add(OptionGroup more) {
    declared = OptionGroup.of(declared, more);
    addFlags(requireNonNull(command));
  }

  private void addFlags(CommandSpec to) {
    for (Option<?> option : declared.list()) {
      if (!option.is(Trait.NO_FLAG) && to.findOption(option.flag()) == null) {
        OptionSpec.Builder flag =
            OptionSpec.builder(option.flags().toArray(String[]::new))
                .description(option.help().replace("%", "%%").split("\n", -1));
        if (option.is(Trait.SWITCH)) {
          flag.type(Boolean.class);
        } else if (option.separator().isPresent() || option.is(Trait.LAST_COUNTS)) {
          flag.paramLabel(option.label()).type(List.class).auxiliaryTypes(String.class);
        } else {
          flag.paramLabel(option.label()).type(String.class);
        }
        to.addOption(flag.build());
      }
    }
  }

  /** The options that the flags give. */
  public Options given() {
    Options given = new Options(Map.of());
    for (Option<?> option : declared.list()) {
      Object value =
          option.is(Trait.NO_FLAG)
              ? null
              : requireNonNull(command).findOption(option.flag()).getValue();
      if (value instanceof List<?> values && !values.isEmpty()) {
        given =
            given.with(
                option,
                option
                    .separator()
                    .map(between -> values.stream().map(String::valueOf).collect(joining(between)))
                    .orElse(String.valueOf(values.get(values.size() - 1))));
      } else if (value != null && !(value instanceof List)) {
        given = given.with(option, value);
      }
    }
    return given;
  }

  /** These flags, over the {@code zhpe.*} properties. */
  public Options overProperties(Options flags) {
    Properties properties = ((Root) requireNonNull(command).root().userObject()).properties();
    return Subjects.options(List.of())
        .over(
            Options.ofProperties(
                properties.stringPropertyNames(),
                name -> Optional.ofNullable(properties.getProperty(name))),
            flags);
  }
}
