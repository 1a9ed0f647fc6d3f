package org.zhpetest.runner.internal.options;

import static java.util.Objects.requireNonNull;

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

/** A command or mixin with a flag for each declared option. Values stay text, as in properties. */
@CommandLine.Command
public class OptionFlags {
  /** The options that have flags. A subclass adds those that are neither properties nor keys. */
  protected OptionGroup own;

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  /** The top command. */
  public interface Root {
    Properties properties();
  }

  public OptionFlags(OptionGroup... declared) {
    own = OptionGroup.of(declared);
  }

  @Spec
  void declareIn(CommandSpec self) {
    // For a mixin, picocli then puts the command that has it in its place.
    command = self;
    addFlags(self);
  }

  /** Takes more options, which were not known when the command was made. */
  public void add(OptionGroup more) {
    own = OptionGroup.of(own, more);
    addFlags(requireNonNull(command));
  }

  private void addFlags(CommandSpec to) {
    for (Option<?> option : own.list()) {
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
    for (Option<?> option : own.list()) {
      OptionSpec flag =
          option.is(Trait.NO_FLAG) ? null : requireNonNull(command).findOption(option.flag());
      Object value = flag == null ? null : flag.getValue();
      if (!(value instanceof List<?> values)) {
        given = given.with(option, value);
      } else if (!values.isEmpty()) {
        List<String> texts = values.stream().map(String::valueOf).toList();
        Optional<String> joined = option.separator().map(between -> String.join(between, texts));
        given = given.with(option, joined.orElse(texts.get(texts.size() - 1)));
      }
    }
    return given;
  }

  protected <T> T get(Option<T> option) {
    return given().get(option);
  }

  protected <T> Optional<T> find(Option<T> option) {
    return given().find(option);
  }

  /** These flags, over the {@code zhpe.*} properties. */
  public Options overProperties(Options flags) {
    Properties properties = ((Root) requireNonNull(command).root().userObject()).properties();
    Options lower =
        Options.ofProperties(
            properties.stringPropertyNames(),
            name -> Optional.ofNullable(properties.getProperty(name)));
    return Subjects.options(List.of()).over(lower, flags);
  }
}
