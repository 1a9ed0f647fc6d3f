package org.zhpetest.runner.goals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.zhpetest.core.process.Cache;
import org.zhpetest.core.target.Preload;
import org.zhpetest.guest.Programs;
import org.zhpetest.runner.Main;

/** The processes and builds that rows share. Each is made when first needed. */
final class Workshop implements AutoCloseable {
  private static final String C_SOURCE = "test-suites/runner/src/test/c/ring_client.c";

  private final Path folder = Files.createTempDirectory("zhpe-bench");
  private final Deque<Child> children = new ArrayDeque<>();
  private Daemon kindDaemon;
  private Child javaClient;
  private Child benchClient;
  private Child cClient;
  private Checkout current;
  private Checkout released;

  /** A {@code sim serve}. */
  record Daemon(Path socket, Child process) {
    ProcessBuilder client(List<String> command) {
      ProcessBuilder builder = new ProcessBuilder(command);
      builder
          .environment()
          .putAll(Preload.environment(socket, Preload.filesOf(socket), 0, System.getenv()));
      return builder;
    }
  }

  Workshop() throws IOException {}

  /** The one daemon on which the clients and ops.py run. */
  Daemon kindDaemon() {
    if (kindDaemon == null) {
      kindDaemon = newDaemon("unkind=0");
    }
    return kindDaemon;
  }

  Child javaClient() {
    if (javaClient == null) {
      javaClient = newJavaClient(kindDaemon());
    }
    return javaClient;
  }

  Child benchClient() {
    if (benchClient == null) {
      String results = folder.resolve("results").toString();
      List<String> command = Programs.java(List.of(), BenchClient.class, results);
      benchClient = start("the bench command", kindDaemon().client(command));
    }
    return benchClient;
  }

  Child cClient() {
    if (cClient == null) {
      String program = folder.resolve("ring_client").toString();
      Child.run(
          new ProcessBuilder(
              Programs.find("cc", "gcc").toString(),
              "-O3",
              "-march=native",
              "-Wall",
              "-Wextra",
              "-Werror",
              "-pthread",
              "-D_GNU_SOURCE",
              "-o",
              program,
              Path.of(System.getProperty("repository.root", "."), C_SOURCE).toString()));
      cClient =
          start(
              "the C client",
              kindDaemon().client(List.of(program, "" + Cpus.CLIENT, "" + Cpus.BRIDGE)));
    }
    return cClient;
  }

  Daemon newDaemon(String setting) {
    Path socket = folder.resolve("fabric" + children.size());
    List<String> command =
        Programs.java(
            List.of(), Main.class, "sim", "serve", "--socket", socket.toString(), "--sim", setting);
    Child daemon = start("the daemon", new ProcessBuilder(command));
    while (!daemon.nextLine().startsWith("Listening at")) {}
    Cpus.pinBridges(daemon.pid());
    return new Daemon(socket, daemon);
  }

  Child newJavaClient(Daemon daemon) {
    return start("the Java client", daemon.client(Programs.java(List.of(), JavaClient.class)));
  }

  Checkout current() {
    if (current == null) {
      current = Checkout.current(folder);
    }
    return current;
  }

  Checkout released() {
    if (released == null) {
      released = Checkout.released(folder);
    }
    return released;
  }

  TimedRun timed(ProcessBuilder run) {
    return TimedRun.of(run, file("run" + System.nanoTime()));
  }

  /** A file for {@code --test-list}. */
  Path listOf(List<String> ids) {
    try {
      return Files.write(file("ids"), ids);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path file(String name) {
    return folder.resolve(name);
  }

  private Child start(String name, ProcessBuilder builder) {
    children.push(new Child(name, builder));
    return children.getFirst();
  }

  @Override
  public void close() throws IOException {
    children.forEach(Child::close);
    Cache.delete(folder);
  }
}
