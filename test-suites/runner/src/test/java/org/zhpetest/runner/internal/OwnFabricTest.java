package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.guest.Output;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;
import org.zhpetest.guest.UnavailableException;
import org.zhpetest.harness.results.Summary;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.subnet.Ibsim;
import org.zhpetest.rdma.mad.subnet.Topology;
import org.zhpetest.runner.Main;

/** The command line on a port that it did not set up itself, which it treats as a real one. */
class OwnFabricTest {
  /** Runs {@code ib addr} once for each argument, and prints one line for each. */
  public static final class Addresses {
    public static void main(String[] lines) {
      for (String line : lines) {
        StringWriter text = new StringWriter();
        PrintWriter both = new PrintWriter(text);
        int status = Cli.execute(both, both, ("ib addr " + line).split(" ", -1));
        System.out.println(status + " " + text.toString().strip().replace('\n', '|'));
      }
    }

    private Addresses() {}
  }

  @Test
  void ibAddrTakesEveryFormAndNamesEachFault(@TempDir Path folder) throws IOException {
    String far = "0 GID fe80::f200:aa00:3:2 LID start 0x12c end 0x12f";
    Path config = Files.writeString(folder.resolve("a.conf"), "# site\nCA=mlx9\ntimeout=50\n");
    Path broken = Files.writeString(folder.resolve("b.conf"), "\nm_key=secret\n");
    Map<String, String> expected = new LinkedHashMap<>();
    expected.put("f200:aa00:3:2", far);
    expected.put("-P 0200:aa00:0001:0001 fe80::f200:aa00:3:2%ibsim0/1", far);
    expected.put("-C 0200:aa00:0001:0000 0,1,5,3,", far);
    expected.put("-y 0x1 IBPath(DLID=301)", far);
    expected.put("-vL 8", "0 SubnGet NodeInfo(0) from ibsim0/1 to LID 8: 0x0000 (success)|");
    expected.put("-d -y 0x77 8", "|MKey.............................<hidden>|");
    expected.put(
        "-z " + config + " -C ibsim0 99",
        "1 zhpe-test: SubnGet NodeInfo(0) from ibsim0/1 to LID 99 failed with ETIMEDOUT: no answer"
            + " in 3 attempts of up to 50 ms");
    expected.put("-e 8 37", "1 SubnGet PortInfo(37) from ibsim0/1 to LID 8: 0x001c (invalid value");
    expected.put("-s 99 -G 0xf200aa0000030002", "to LID 99 failed with ETIMEDOUT");
    expected.put("-z " + config, "2 zhpe-test: there is no device 'mlx9'; the ports are ibsim0/1");
    expected.put("-z " + broken, "2 zhpe-test: " + broken + ":2: m_key must be");
    expected.put("-P 2", "2 zhpe-test: there is no port 2");
    expected.put("0xc000", "2 zhpe-test: '0xc000' is not a unicast LID");
    expected.put("-D 1,2", "2 zhpe-test: '1,2' is not a directed route: it must start with 0");
    expected.put("-G IBPath(DLID=2)", "2 zhpe-test: 'IBPath(DLID=2)' is not a GUID");
    expected.put("-DG 0", "2 zhpe-test: TARGET cannot be both");
    expected.put(
        "-t 0",
        "2 zhpe-test: --timeout must be a time from 1ms to 2147483647ms, such as 500ms, 30s or 1m,"
            + " not '0'");

    Output output = onIbsim(Addresses.class, expected.keySet().toArray(String[]::new));

    assertThat(output.stdout().lines().toList())
        .as(output.stderr())
        .zipSatisfy(
            List.copyOf(expected.values()), (line, part) -> assertThat(line).contains(part));
  }

  @Test
  void aMiscabledSubnetFailsAndNothingDisturbsIt(@TempDir Path folder) throws IOException {
    String swapped =
        String.join("\n", Topology.builtIn().lines())
            .replace("[36]\t\"right\"[4]", "[35]\t\"right\"[4]")
            .replace("\"spine\"[36]", "\"spine\"[35]");
    Path topology = Files.writeString(folder.resolve("plan.net"), swapped);
    Path out = folder.resolve("out");

    Output output =
        onIbsim(
            Main.class,
            "run",
            "--topology",
            topology.toString(),
            "--out",
            out.toString(),
            "--test",
            "mad/walk",
            "--test",
            "mad/ibnetdiscover",
            "--test",
            "mad/no-cable");

    assertThat(output.status()).as(output.text()).isOne();
    assertThat(output.stdout()).contains("your own ibsim (a simulator)");
    assertThat(Summary.read(out).tests())
        .extracting(test -> test.id() + " " + test.status().name())
        .containsExactlyInAnyOrder(
            "mad/walk FAILED", "mad/ibnetdiscover PASSED", "mad/no-cable NOT_RUN");
    assertThat(out.resolve("summary.json"))
        .content()
        .contains("'spine switch' port 35", "'spine switch' port 36");
  }

  @Test
  void oneSweepNamesANarrowedLinkASlowedOneAndASilentNode(@TempDir Path folder) throws IOException {
    List<String> lines =
        Topology.builtIn().lines().stream().map(line -> line.replace("4xDDR", "4xEDR")).toList();
    Path plan = Files.write(folder.resolve("plan.net"), lines);
    Topology topology = Topology.read(plan);
    Path sweeps = folder.resolve("sweeps");
    Path out = folder.resolve("out");

    Output output =
        onIbsim(
            topology,
            ibsim -> {
              // On ibsim, OpenSM's next sweep would bring the links back to their old rates.
              ProcessHandle.current()
                  .children()
                  .filter(
                      child ->
                          child
                              .info()
                              .commandLine()
                              .orElse("")
                              .contains(ibsim.folder() + "/opensm.log"))
                  .forEach(
                      manager -> {
                        manager.destroyForcibly();
                        assertThat(manager.onExit()).succeedsWithin(Duration.ofMinutes(1));
                      });

              String ibportstate = Programs.find("ibportstate", "infiniband-diags").toString();
              run(ibsim, List.of(ibportstate, "8", "36", "width", "1"));
              run(ibsim, List.of(ibportstate, "4", "3", "espeed", "1"));
              ibsim
                  .console()
                  .drop(topology.subnet().port(300).orElseThrow(), Attribute.NODE_INFO, 100);
              String counter =
                  "#!/bin/sh\necho >>'%s'\nexec '%s' \"$@\"\n"
                      .formatted(sweeps, Programs.find("ibnetdiscover", "infiniband-diags"));
              Path first =
                  Uncheck.get(() -> Files.writeString(folder.resolve("ibnetdiscover"), counter));
              assertThat(first.toFile().setExecutable(true)).isTrue();
              List<String> command =
                  new ArrayList<>(List.of("env", "PATH=" + folder + ":" + System.getenv("PATH")));
              command.addAll(
                  java(
                      Main.class,
                      "run",
                      "--topology",
                      "" + plan,
                      "--out",
                      "" + out,
                      "--test",
                      "mad/walk",
                      "--test",
                      "mad/narrow-link"));
              return run(ibsim, command);
            });

    String narrowed =
        "the link between switch 0200:aa00:000b:0000 'spine switch' port 36 and switch"
            + " 0200:aa00:000c:0000 'right switch' port 4 runs at 1xQDR";
    assertThat(output.status()).as(output.text()).isOne();
    assertThat(Summary.read(out).tests())
        .extracting(test -> test.id() + " " + test.status().name())
        .containsExactlyInAnyOrder("mad/walk FAILED", "mad/narrow-link FAILED");
    assertThat(out.resolve("summary.json"))
        .content()
        .contains(
            narrowed + ", not 4xQDR",
            "more is enabled:\\n  " + narrowed,
            "'storage HCA-1' port 1 and switch 0200:aa00:000a:0000 'left switch' port 3 runs at"
                + " 4xFDR, not 4xEDR",
            "the node behind switch 0200:aa00:000c:0000 'right switch' port 3 did not give");
    assertThat(Files.readAllLines(sweeps)).as("the sweeps").hasSize(1);
  }

  private static Output onIbsim(Class<?> main, String... arguments) {
    return onIbsim(Topology.builtIn(), ibsim -> run(ibsim, java(main, arguments)));
  }

  private static List<String> java(Class<?> main, String... arguments) {
    return Programs.java(List.of("-XX:TieredStopAtLevel=1"), main, arguments);
  }

  private static Output run(Ibsim ibsim, List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(ibsim.folder().toFile());
    builder.environment().putAll(ibsim.environment());
    return Programs.finish(Tether.start(builder), Duration.ofMinutes(3)).orElseThrow();
  }

  private static Output onIbsim(Topology topology, Function<Ibsim, Output> use) {
    try (Ibsim ibsim = Ibsim.start(topology)) {
      Programs.find("ibnetdiscover", "infiniband-diags");
      return use.apply(ibsim);
    } catch (UnavailableException e) {
      if (System.getProperty("zhpe.require") != null) {
        throw e;
      }
      return abort(e.getMessage());
    }
  }
}
