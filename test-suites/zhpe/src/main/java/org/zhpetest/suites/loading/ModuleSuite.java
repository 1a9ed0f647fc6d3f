package org.zhpetest.suites.loading;

import static org.zhpetest.api.os.Errno.EAGAIN;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENODEV;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.ModuleParameters;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.RawLoopback;
import org.zhpetest.suites.internal.RawQueue;
import org.zhpetest.suites.internal.Registration;

/** Loading, unloading and reloading the module, and its parameters. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class ModuleSuite {
  private static final long PAGE = Memory.PAGE_BYTES;

  /** The other tests take their expectations from the parameters, and would follow a wrong one. */
  private static final Map<String, Long> DEFAULTS =
      Map.ofEntries(
          Map.entry("debug", 0L),
          Map.entry("kmsg_timeout", 0L),
          Map.entry("no_iommu", 0L),
          Map.entry("no_rkeys", 1L),
          Map.entry("genz_loopback", 1L),
          Map.entry("snap_dbg_obs", 1L),
          Map.entry("signal_mr_overlap", 7L),
          Map.entry("msg_qsize", 8192L),
          Map.entry("wr_pusher_phyaddr", 0L),
          Map.entry("wr_pusher_dvsec_28", 0x509101L),
          Map.entry("xdm_priority_cfg_enable", 0L),
          Map.entry("skw_shim_inb_cfg_mask", ~0xfL),
          Map.entry("skw_shim_inb_cfg_bits", 0x9L),
          Map.entry("xdm_request_cfg_mask", ~0x800L),
          Map.entry("xdm_request_cfg_bits", 0x800L),
          Map.entry("xdm_size_cfg0_mask", ~0x1f00_0000_1f00_0000L),
          Map.entry("xdm_size_cfg0", 0x0100_0000_0100_0000L),
          Map.entry("xdm_priority_cfg0_mask", ~0x001f_1fff_0000_0000L),
          Map.entry("xdm_priority_cfg0_bits", 0xc7_0000_0000L),
          Map.entry("xdm_priority_cfg1_mask", ~0x001f_1fff_0000_0000L),
          Map.entry("xdm_priority_cfg1_bits", 0xc7_0000_0000L));

  @ZhpeTest(
      id = "module-in-use",
      rule = "The module cannot be unloaded while the device is open, and goes on working.",
      sourced = "zhpe_core.c zhpe_fops")
  void inUse(Rig rig) {
    DriverModule module = new DriverModule(rig);
    Client client = rig.own(new Client(rig));

    assertFailsWith(EAGAIN, module::unload);

    assertThat(client.call(new Request.XqAlloc(2, 0))).succeeded();
  }

  @ZhpeTest(
      id = "module-reload",
      rule =
          "Unloading removes the device files. Loaded again, the driver moves data, and at the next"
              + " unload it holds no memory and leaves nothing registered.",
      sourced = "zhpe_core.c zhpe_exit",
      needs = {Need.LOOPBACK, Need.QUEUES_SURVIVE_ERRORS})
  void reload(Rig rig) {
    DriverModule module = new DriverModule(rig);

    module.unloadAfterOtherTests();
    assertFailsWith(ENOENT, () -> rig.host().open());
    assertFailsWith(ENOENT, () -> rig.host().openPoll(rig.slices().get(0) * 32));
    assertThat(module.registrations()).as("what is still registered").isEmpty();

    module.load();
    assertThat(Host.linux().parameters().text("genz_gcid"))
        .as("genz_gcid after the second load, which a probe that fails leaves unset")
        .isEqualTo(rig.parameters().text("genz_gcid"));
    putToSelf(rig);
    Supplier<Errno> openKept =
        new ModelledBridge(rig)
            .kernel()
            .keepDeviceFile("/dev/zhpe_poll_" + rig.slices().get(0) * 32);
    module.unload();
    assertThat(module.registrations()).as("what is still registered").isEmpty();
    assertThat(openKept.get())
        .as("the open of a poll device's file that was kept")
        .isEqualTo(Errno.ENXIO);
  }

  private static void putToSelf(Rig rig) {
    Memory memory = rig.memory(PAGE);
    long word = rig.random().nextLong() | 1;
    memory.putLong(0, word);
    try (Client client = new Client(rig)) {
      Registration region = Registration.of(client, memory, Access.LOCAL | Registration.EXPORTED);
      long remote = new RawLoopback(rig, client, client.init().uuid()).reach(region);

      RawQueue.run(rig, client, new Command().put(region.local(rig), remote + 64, Long.BYTES));

      assertThat(memory.getLong(64)).isEqualTo(word);
    }
  }

  @ZhpeTest(
      id = "module-parameters",
      rule = "Parameters are shown in sysfs and take effect, and a malformed page grid is skipped.",
      sourced = "zhpe_core.c zhpe_init")
  void parameters(Rig rig) {
    DriverModule module = new DriverModule(rig);
    module.unloadAfterOtherTests();

    module.load("genz_loopback=0", "no_rkeys=0", "rsp_page_grid=3K:4,2M:16");

    assertThat(Host.linux().parameters().values())
        .containsEntry("genz_loopback", "0")
        .containsEntry("no_rkeys", "0")
        .containsEntry("rsp_page_grid", "3K:4,2M:16");
    Client client = rig.own(new Client(rig));
    assertThat(client.call(new Request.UuidImport(client.init().uuid(), 0))).hasStatus(EINVAL);
    Request.MrReg region =
        new Request.MrReg(rig.memory(PAGE).address(), PAGE, Access.REMOTE | Access.INDIVIDUAL);
    assertThat(client.ok(region).pgPs()).as("log2 of the page size").isEqualTo(21);
  }

  @ZhpeTest(
      id = "module-defaults",
      rule = "Each parameter that the run does not give has HPE's default.",
      sourced = "zhpe_core.c module_param")
  void defaults(Rig rig) {
    Set<String> given = new ModelledBridge(rig).kernel().givenParameters();
    ModuleParameters parameters = rig.parameters();
    Map<String, Long> shown = new TreeMap<>();
    DEFAULTS.keySet().stream()
        .filter(name -> parameters.values().containsKey(name) && !given.contains(name))
        .forEach(name -> shown.put(name, parameters.number(name)));
    rig.require(!shown.isEmpty(), "a parameter of HPE's that the run does not give");
    shown.forEach((name, value) -> assertThatAddress(name, value).isEqualTo(DEFAULTS.get(name)));
    if (!given.contains("rsp_page_grid")) {
      boolean small = parameters.text("platform").equals("pfslice");
      assertThat(parameters.text("rsp_page_grid"))
          .as("rsp_page_grid")
          .isEqualTo(small ? "1G:896,128T:128" : "128T:1K,1G:63K");
    }
  }

  @ZhpeTest(
      id = "module-bad-parameter",
      rule = "A parameter that is no number keeps the module from loading, and leaves no device.",
      sourced = "zhpe_core.c module_param")
  void badParameter(Rig rig) {
    DriverModule module = new DriverModule(rig);
    module.unloadAfterOtherTests();

    assertFailsWith(EINVAL, () -> module.load("no_iommu=perhaps"));

    assertFailsWith(ENOENT, () -> rig.host().open());
  }

  @ZhpeTest(
      id = "module-failed-probe",
      rule = "After a failed probe, open gives ENODEV, and the module can be unloaded.",
      sourced = "zhpe_core.c zhpe_open")
  void failedProbe(Rig rig) {
    DriverModule module = new DriverModule(rig);
    module.unloadAfterOtherTests();

    // The driver's own rings cannot have one entry.
    module.load("msg_qsize=1");

    assertFailsWith(ENODEV, () -> rig.host().open());
    module.unload();
  }

  @ZhpeTest(
      id = "module-parameters-fixed",
      rule = "While the module is loaded, debug can be changed, and no other parameter.",
      sourced = "zhpe_core.c module_param")
  void parametersFixed(Rig rig) {
    List<String> writable = new DriverModule(rig).writableParameters();
    assertThat(writable).as("writable parameters").containsExactly("debug");
  }
}
