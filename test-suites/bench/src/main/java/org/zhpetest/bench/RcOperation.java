package org.zhpetest.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.Choices;

/** What a workload of an adapter repeats, on an RC queue pair. */
public enum RcOperation {
  WRITE,
  READ,
  SEND,
  ADD,
  CAS;

  public static RcOperation named(String name) {
    List<String> names = Stream.of(values()).map(RcOperation::toString).toList();
    String unknown = "an adapter has no operation '" + name + "'; there are ";
    return Choices.find(String.valueOf(name), names)
        .map(found -> values()[names.indexOf(found)])
        .orElseThrow(() -> new BadInputException(unknown + String.join(", ", names)));
  }

  public boolean isAtomic() {
    return this == ADD || this == CAS;
  }

  /** The size nearest to {@code bytes} that it can have. */
  public long fit(long bytes) {
    return isAtomic() ? Long.BYTES : bytes;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
