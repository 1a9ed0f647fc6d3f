package org.zhpetest.api.internal.target;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.zhpetest.api.internal.kernel.KernelReports;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;

/** No target may stand in for another. */
class TargetChoiceTest {
  @TempDir Path root;

  private Target resolve(String... namesAndValues) {
    Map<String, String> options = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      options.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return TargetChoice.parse(options).resolve(root);
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
  }

  private void loadDriver() throws IOException {
    write("sys/module/zhpe/parameters/no_iommu", "1\n");
    write("sys/module/zhpe/version", "0:0:g12797ec\n");
    Files.createDirectories(root.resolve("dev"));
    Files.createSymbolicLink(root.resolve("dev/zhpe"), Path.of("/dev/zero"));
    Files.createSymbolicLink(root.resolve("proc"), Path.of("/proc"));
  }

  @AfterEach
  void removeLinks() throws IOException {
    Files.deleteIfExists(root.resolve("dev/zhpe"));
    Files.deleteIfExists(root.resolve("proc"));
  }

  @Test
  void aDeviceIsUsedIfThereIsOne() throws IOException {
    loadDriver();

    Target target = resolve("fam", "0x40,65:1G");

    assertThat(target.name()).isEqualTo("device");
    assertThat(target.driverVersion()).isEqualTo("0:0:g12797ec");
    assertThat(target.famModules())
        .containsExactly(new Target.Fam(0x40, 2 << 20), new Target.Fam(65, 1 << 30));
  }

  /** Holds the lock as another run would, until its input ends. */
  private Process otherRun(String mode) throws IOException {
    Process other =
        new ProcessBuilder(
                "flock", "-Fn", mode, root + "/sys/module/zhpe", "sh", "-c", "echo held; exec cat")
            .start();
    assertThat(other.inputReader(UTF_8).readLine()).isEqualTo("held");
    return other;
  }

  @Test
  void aDeviceThatAnotherRunHasIsRefusedOrWaitedFor() throws Exception {
    loadDriver();
    Process other = otherRun("--exclusive");
    try (OutputStream release = other.getOutputStream()) {
      assertThatThrownBy(this::resolve)
          .isInstanceOf(NoTargetException.class)
          .hasMessageContainingAll("is in use by process " + other.pid(), "--wait");
      assertThatThrownBy(() -> resolve("wait", "1")).hasMessageContaining("is still in use");
      CompletableFuture<Target> queued = CompletableFuture.supplyAsync(() -> resolve("wait", "99"));
      release.close();
      assertThat(queued.get().name()).isEqualTo("device");
    }
    assertThat(
            new ProcessBuilder("flock", "-sn", root + "/sys/module/zhpe", "true").start().waitFor())
        .as("the status of one who comes later")
        .isOne();
  }

  @Test
  void thoseWhoShareADeviceStillKeepARunOut() throws IOException {
    loadDriver();
    try (OutputStream release = otherRun("--shared").getOutputStream()) {
      assertThatThrownBy(this::resolve).hasMessageContaining("is in use");
      assertThat(TargetChoice.parse(Map.of()).resolve(root, true).name()).isEqualTo("device");
    }
  }

  @Test
  void aDevicesDescriptorsAndMappingsAreCounted() throws IOException {
    loadDriver();
    try (Machine machine = resolve().start(0)) {
      Machine.Usage before = machine.usage();
      try (DeviceFile file = machine.host().open();
          Memory mapping = file.mmap(0, 4096, Protection.READ_ONLY, Set.of(MapFlag.PRIVATE))) {
        assertThat(machine.usage())
            .isEqualTo(
                new Machine.Usage(
                    before.descriptors() + 1, before.mappings() + 1, before.pinnedPages()));
      }

      assertThat(machine.usage()).isEqualTo(before);
      assertThat(machine.host().parameters().isSet("no_iommu")).isTrue();
      assertThat(machine.whyNoKernelLog())
          .hasValueSatisfying(why -> assertThat(why).contains("kmsg"));
    }
  }

  @Test
  void onlyNewKernelLinesAreRead() throws IOException {
    loadDriver();
    write("dev/kmsg", "4,1,100,-;WARNING: long ago\n");
    try (Machine machine = resolve().start(0)) {
      Files.writeString(
          root.resolve("dev/kmsg"),
          "3,2,200,-;zhpe: a; b\n SUBSYSTEM=pci\n",
          StandardOpenOption.APPEND);

      assertThat(machine.newKernelLog()).containsExactly("zhpe: a; b");
    }
  }

  @Test
  void aDeviceTellsAnotherDriversFaultFromItsOwn() throws IOException {
    loadDriver();
    String warning = "WARNING: CPU: 0 PID: 1 at a.c:1 submit+0x1/0x2 ";
    try (Machine machine = resolve().start(0)) {
      assertThat(KernelReports.in(warning + "[nvme]\n" + warning + "[zhpe]"))
          .extracting(machine::isOfAnotherDriver)
          .containsExactly(true, false);
    }
  }

  @Test
  void aBridgeWithoutItsDeviceIsAnErrorAndNoReasonToSimulate() throws IOException {
    write("sys/bus/pci/devices/0000:41:00.1/vendor", "0x1590\n");
    write("sys/bus/pci/devices/0000:41:00.1/device", "0x0290\n");

    assertThatThrownBy(this::resolve)
        .isInstanceOf(NoTargetException.class)
        .hasMessageContaining("0000:41:00.1");
  }

  @Test
  void anOrdinaryFileIsNeverWrittenTo() throws IOException {
    write("notes", "precious");

    assertThatThrownBy(() -> resolve("devfile", root.resolve("notes").toString()))
        .isInstanceOf(NoTargetException.class)
        .hasMessageEndingWith("is not a character device");
  }

  @Test
  void simulatorSettingsAreNotIgnoredOnADevice() throws IOException {
    loadDriver();

    assertThatThrownBy(() -> resolve("defect", "flipped-bit"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("--target sim");
  }

  @Test
  void aSettingsValueMayHoldCommas() {
    assertThat(
            TargetChoice.parse(Map.of("sim", "req_page_grid=1G*8,1G:16,platform=pfslice"))
                .simulatorSettings())
        .isEqualTo(Map.of("req_page_grid", "1G*8,1G:16", "platform", "pfslice"));
  }
}
