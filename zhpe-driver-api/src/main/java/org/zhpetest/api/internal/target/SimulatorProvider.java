package org.zhpetest.api.internal.target;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The service through which the simulator is found, so that nothing has to import it. */
public interface SimulatorProvider {
  /**
   * A simulator of the given shape.
   *
   * @throws BadInputException if a setting is unknown or its value is wrong
   */
  Target create(Map<String, String> settings);

  /** Whether {@link #create} takes a setting of this name. */
  boolean knows(String setting);

  /**
   * Starts a daemon.
   *
   * @param socket where to listen; empty for a place of its own
   * @param complaints told of clients that it drops
   */
  Service serve(
      Map<String, String> settings, long seed, Optional<Path> socket, Consumer<String> complaints);

  boolean answersAt(Path socket);

  /** What the {@code defect} setting can name. */
  List<SeededDefect> defects();

  /** A running daemon. */
  interface Service extends AutoCloseable {
    Path socket();

    String description();

    @Override
    void close();
  }
}
