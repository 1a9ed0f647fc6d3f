package org.zhpetest.runner.internal;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.zhpetest.api.os.LinuxHost;
import org.zhpetest.api.os.ModuleParameters;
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
    ProcessBuilder builder = new ProcessBuilder();
    builder.environment().putAll(environment(node));
    ToolProcess tool = new ToolProcess(folder, builder, arguments);
    clients.push(tool);
    return tool;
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
