package org.zhpetest.runner.internal;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.zhpetest.api.os.LinuxHost;
import org.zhpetest.api.os.ModuleParameters;
import org.zhpetest.core.Text;
import org.zhpetest.core.target.Preload;
import org.zhpetest.harness.puppet.PuppetHost;
import org.zhpetest.harness.puppet.PuppetProcess;

/** A daemon in a JVM of its own, and clients of it. */
final class ServedFabric implements AutoCloseable {
  private static final ModuleParameters PARAMETERS = new ModuleParameters(Map.of("no_iommu", "0"));

  final Path socket;
  final ToolProcess daemon;
  private final Path folder;
  private final Deque<AutoCloseable> clients = new ConcurrentLinkedDeque<>();

  ServedFabric(Path folder, Object... options) {
    this.folder = folder;
    socket = folder.resolve("fabric");
    daemon =
        new ToolProcess(
            folder,
            Stream.concat(Stream.of("sim", "serve", "--socket", socket), Arrays.stream(options))
                .toArray());
    daemon.awaitLine("Listening at");
  }

  PuppetHost client(int node) {
    PuppetProcess puppet =
        new PuppetProcess(
            "a client", LinuxHost.DEVICE, environment(node), () -> {}, ToolProcess.TIMEOUT);
    clients.push(puppet);
    return new PuppetHost(puppet, PARAMETERS);
  }

  ToolProcess tool(int node, Object... arguments) {
    return toolWith(Map.of(), node, arguments);
  }

  ToolProcess toolWith(Map<String, String> variables, int node, Object... arguments) {
    ProcessBuilder builder = new ProcessBuilder();
    builder.environment().putAll(variables);
    // The peers' key goes here, and a test's own ssh comes before the user's.
    builder.environment().put("XDG_CONFIG_HOME", folder.resolve("config").toString());
    builder.environment().put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
    builder.environment().putAll(environment(node));
    ToolProcess tool = new ToolProcess(folder, builder, arguments);
    clients.push(tool);
    return tool;
  }

  /** Writes a program that the tools find first on their PATH. */
  Path script(String name, String text) throws IOException {
    Path file = Files.createDirectories(folder.resolve("bin")).resolve(name);
    Files.writeString(file, "#!/bin/sh\n" + text + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  /** A shell command that starts the tool on a node, with the script's arguments. */
  String launch(int node) {
    Stream<String> variables =
        environment(node).entrySet().stream().map(each -> each.getKey() + "=" + each.getValue());
    return Stream.concat(variables, ToolProcess.command().stream())
        .map(Text::shellWord)
        .collect(joining(" ", "env ", " \"$@\""));
  }

  /** An ssh that runs its command on this machine. */
  void standInForSsh() throws IOException {
    script("ssh", "for last do :; done; exec sh -c \"$last\"");
  }

  @Override
  public void close() throws Exception {
    try (daemon) {
      for (AutoCloseable client : clients) {
        client.close();
      }
    }
  }

  Map<String, String> environment(int node) {
    return Preload.environment(socket, Preload.filesOf(socket), node, System.getenv());
  }
}
