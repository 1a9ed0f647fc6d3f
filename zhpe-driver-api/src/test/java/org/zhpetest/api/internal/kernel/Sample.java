package org.zhpetest.api.internal.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Some lines of a log. In the files, each sample begins with an at sign and its title, and words in
 * braces stand for what changes from run to run.
 */
record Sample(String title, String template) {
  private static final Pattern VALUE = Pattern.compile("\\{(addr|off|n|pci)\\}");
  private static final String TASK = "CPU: {n} PID: {n} Comm: java Tainted: G  OE  6.1.0 #1";

  /** Each is exactly one report. */
  static List<Sample> faults() {
    return Stream.of("memory.txt", "crashes-and-locks.txt", "devices.txt")
        .flatMap(file -> in(file).stream())
        .toList();
  }

  static List<Sample> harmless() {
    return in("harmless.txt");
  }

  static Sample titled(String title) {
    return Stream.concat(faults().stream(), harmless().stream())
        .filter(sample -> sample.title.equals(title))
        .findFirst()
        .orElseThrow();
  }

  private static List<Sample> in(String file) {
    try (InputStream stream = requireNonNull(Sample.class.getResourceAsStream(file))) {
      return Arrays.stream(new String(stream.readAllBytes(), UTF_8).split("\n@ ", -1))
          .skip(1)
          .map(block -> block.stripTrailing().split("\n", 2))
          .map(parts -> new Sample(parts[0], parts[1]))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String text() {
    return text(new Random(1));
  }

  String text(Random random) {
    return VALUE
        .matcher(template.replace("{task}", TASK))
        .replaceAll(
            found ->
                switch (found.group(1)) {
                  case "addr" -> "%016x".formatted(random.nextLong());
                  case "off" -> "+0x%x/0x%x".formatted(random.nextInt(999), random.nextInt(999));
                  case "pci" -> "0000:%02x:00.%d".formatted(random.nextInt(256), random.nextInt(8));
                  default -> String.valueOf(random.nextInt(100_000));
                });
  }

  @Override
  public String toString() {
    return title;
  }
}
