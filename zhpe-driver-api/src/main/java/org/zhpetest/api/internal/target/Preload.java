package org.zhpetest.api.internal.target;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/**
 * How a process is put under the simulator, and what it then finds beside the real driver's files.
 */
public final class Preload {
  public static final String LIBRARY = "libzhpepreload.so";

  /** In /sys/module/zhpe. */
  public static final String DESCRIPTION_FILE = "simulator/description";

  public static final String NODES_FILE = "simulator/nodes";
  public static final String FAM_FILE = "simulator/fam";

  /**
   * In /dev: the reader's open devices, mappings and pinned pages, and its node's free bytes, which
   * /proc cannot show.
   */
  public static final String USAGE_FILE = "zhpe_sim_usage";

  /** In /dev: what the node's driver has logged since the reader last looked. */
  public static final String LOG_FILE = "zhpe_sim_log";

  static final String NODE_VARIABLE = "ZHPE_SIM_NODE";

  private Preload() {}

  public static Path filesOf(Path socket) {
    return Path.of(socket + ".files");
  }

  public static Path moduleFolder(Path files, int node) {
    return files.resolve("node" + node);
  }

  /** The variables that put a process on a node, given those that it would otherwise have. */
  public static Map<String, String> environment(
      Path socket, Path files, int node, Map<String, String> inherited) {
    Path library = files.resolve(LIBRARY);
    // The loader passes over a library that it cannot load, which would leave the real device in
    // reach.
    if (!Files.isExecutable(library)) {
      throw new NoTargetException(
          library
              + " cannot be loaded from here; put the socket, or java.io.tmpdir, on a file system"
              + " without noexec");
    }
    if (library.toString().matches("(?s).*[\\s:$].*")) {
      throw new NoTargetException(
          "LD_PRELOAD cannot name "
              + library
              + "; put the socket, or java.io.tmpdir, at a path without spaces, colons or dollar"
              + " signs");
    }
    if (!Files.isDirectory(moduleFolder(files, node))) {
      throw new BadInputException(
          "the simulator at " + socket + " has no node " + node + "; nodes count from 0");
    }
    String others =
        Arrays.stream(inherited.getOrDefault("LD_PRELOAD", "").split("[ :]"))
            .filter(other -> !other.isEmpty() && !other.endsWith(LIBRARY))
            .map(other -> other + ":")
            .collect(joining());
    return Map.of(
        "LD_PRELOAD",
        others + library,
        "ZHPE_SIM_SOCKET",
        socket.toString(),
        "ZHPE_SIM_FILES",
        files.toString(),
        NODE_VARIABLE,
        Integer.toString(node));
  }
}
