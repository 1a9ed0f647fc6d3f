package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.target.Target;
import org.zhpetest.sim.internal.attach.Settings;

/** A simulator's configuration file gives settings that every node can load, or is refused. */
public final class ConfigurationFuzzer {
  private static final Path FILE = Path.of("configuration");

  private ConfigurationFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    Files.write(FILE, input);
    Settings settings;
    try {
      settings = Settings.parse(FabricOptions.read(FILE, Map.of()));
    } catch (BadInputException refused) {
      assertThat(refused.getMessage()).isNotBlank();
      return;
    }
    settings.driverConfig(settings.nodes() - 1);
    assertThat(
            Stream.concat(
                settings.gcids().stream(), settings.famModules().stream().map(Target.Fam::gcid)))
        .doesNotHaveDuplicates();
  }
}
