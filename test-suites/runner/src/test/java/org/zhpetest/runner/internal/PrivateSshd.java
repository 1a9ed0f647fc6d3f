package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.core.Text;
import org.zhpetest.core.process.Cache;
import org.zhpetest.core.process.Threads;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/**
 * Debian's sshd on loopback, with keys made for it. In a mount namespace of its own it has its own
 * users, so that it reads nothing of a real one's.
 */
final class PrivateSshd implements AutoCloseable {
  /** Has this process's uid, and the folder as a home. */
  static final String USER = "tester";

  private static final Path PACKAGES = Cache.root().resolve("sshd");
  private static final String START =
      "mount --bind passwd /etc/passwd; mount -t tmpfs -o mode=755 none /run; mkdir -m 755"
          + " /run/sshd; exec \"$0\" -D -e -f \"$PWD/sshd_config\"";

  final int port;
  private final Path folder;
  private final Process process;

  PrivateSshd(Path folder) throws IOException {
    this.folder = Files.createDirectory(folder);
    assumeTrue(Files.isDirectory(PACKAGES), "there is no sshd; run ci/install --nightly");
    Object uid = Files.getAttribute(folder, "unix:uid");
    List<String> command = new ArrayList<>(List.of("unshare", "--mount"));
    if (!uid.equals(0)) {
      command.addAll(List.of("--map-current-user", "--keep-caps"));
    }
    ProcessBuilder trial =
        new ProcessBuilder(Stream.concat(command.stream(), Stream.of("true")).toList());
    var tried = Programs.finish(Tether.start(trial), ToolProcess.TIMEOUT).orElseThrow();
    assumeTrue(tried.status() == 0, "sshd needs a mount namespace: " + tried.text());
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    configure(uid, Files.getAttribute(folder, "unix:gid"));
    command.addAll(List.of("sh", "-ec", START, PACKAGES + "/usr/sbin/sshd"));
    Path log = folder.resolve("log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("LD_LIBRARY_PATH", PACKAGES + "/usr/lib/x86_64-linux-gnu");
    process = Tether.start(builder.redirectErrorStream(true).redirectOutput(log.toFile()));
    Deadline deadline = Deadline.after(ToolProcess.TIMEOUT);
    while (!Files.readString(log).contains("Server listening")) {
      boolean failed =
          Threads.ended(process, Duration.ofMillis(50)) || deadline.remainingNanos() == 0;
      assertThat(failed).as("sshd does not listen: %s", Files.readString(log)).isFalse();
    }
  }

  /** A shell command that runs the real ssh with this server's keys, and none of the user's. */
  String ssh() {
    return "exec "
        + Text.shellWord(PACKAGES + "/usr/bin/ssh")
        + " -F "
        + Text.shellWord(folder + "/ssh_config")
        + " \"$@\"";
  }

  void forgetTheHostKey() throws IOException {
    Files.delete(folder.resolve("known_hosts"));
  }

  private void configure(Object uid, Object gid) throws IOException {
    for (String key : List.of("host", "user")) {
      String keygen = PACKAGES + "/usr/bin/ssh-keygen";
      Programs.run(
          "make a key",
          new ProcessBuilder(keygen, "-q", "-t", "ed25519", "-N", "", "-f", folder + "/" + key),
          ToolProcess.TIMEOUT);
    }
    Files.writeString(
        folder.resolve("passwd"),
        "%s:*:%s:%s::%s:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n"
            .formatted(USER, uid, gid, folder));
    Files.writeString(
        folder.resolve("known_hosts"), "* " + Files.readString(folder.resolve("host.pub")));
    Files.writeString(
        folder.resolve("sshd_config"),
        """
        ListenAddress 127.0.0.1:%2$s
        HostKey "%1$s/host"
        AuthorizedKeysFile "%1$s/user.pub"
        AuthenticationMethods publickey
        StrictModes no
        DisableForwarding yes
        PidFile none
        """
            .formatted(folder, port));
    Files.writeString(
        folder.resolve("ssh_config"),
        """
        IdentityFile "%1$s/user"
        IdentityAgent none
        UserKnownHostsFile "%1$s/known_hosts"
        GlobalKnownHostsFile /dev/null
        """
            .formatted(folder));
  }

  @Override
  public void close() {
    assertThat(Threads.ended(process.destroyForcibly(), ToolProcess.TIMEOUT)).isTrue();
  }
}
