package org.zhpetest.suites.loading;

import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.harness.ZhpeAssertions.assertFailsWith;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Registration;

/** The parameters that turn a part of the driver off, and what else keeps the module loaded. */
@Tag("lifecycle")
@ZhpeSuite("lifecycle")
final class SwitchesSuite {
  private static final int SIGUSR1 = 10;

  /** What a process can keep of the driver after it has closed the device. */
  enum Kept {
    MAPPING,
    POLL_DEVICE
  }

  @ZhpeTest(
      id = "module-held",
      rule =
          "The module cannot be unloaded while a process has only a mapping, or only a poll"
              + " device.",
      sourced = "zhpe_intr.c zhpe_poll_fops")
  void held(@Sweep Kept by, Rig rig) {
    DriverModule module = new DriverModule(rig);
    try (Client client = new Client(rig)) {
      Response.RqInfo queue = client.ok(new Request.RqAlloc(2, 0)).info();
      rig.own(
          by == Kept.MAPPING
              ? client.file().mmap(queue.qcm().off(), PAGE_BYTES)
              : rig.host().openPoll(queue.irqVector()));
    }

    assertFailsWith(Errno.EAGAIN, module::unload);
  }

  // A load takes seconds, so this one tries all four.
  @ZhpeTest(
      id = "module-switches",
      rule =
          "genz_loopback=0 refuses exactly the bridge's own GCID, allow_mmap=N forbids windows that"
              + " are not safe, signal_mr_overlap chooses the signal, and the bridge's GCID wins"
              + " over genz_gcid.",
      sourced = "zhpe_core.c module_param",
      needs = Need.CPU_VISIBLE_IMPORTS)
  void switches(Rig rig) {
    DriverModule module = new DriverModule(rig);
    long gcid = rig.parameters().number("genz_gcid");
    // Only the first chip's mailbox gives the GCID.
    boolean bridgeHasGcid =
        !rig.parameters().text("platform").equals("carbon") && rig.slices().get(0) < 2;
    module.unloadAfterOtherTests();
    module.load(
        "genz_loopback=0",
        "allow_mmap=N",
        "signal_mr_overlap=" + SIGUSR1,
        "genz_gcid=" + (bridgeHasGcid ? gcid ^ 1 : gcid));
    BooleanSupplier signalled = rig.trapOverlapSignal();
    Client client = rig.own(new Client(rig));

    assertThatAddress("the GCID in the UUID", client.gcid()).isEqualTo(gcid);
    assertThatAddress("genz_gcid", Host.linux().parameters().number("genz_gcid")).isEqualTo(gcid);
    assertNoLoopback(client);
    if (rig.parameters().text("platform").equals("wildcat")
        && !rig.slices().equals(List.of(2, 3))) {
      Import window =
          Import.of(rig, client, MadeUp.importedFam(client), 0, PAGE_BYTES, Import.CPU_VISIBLE);
      assertFailsWith(Errno.ENODEV, () -> client.file().mmap(window.offset(), PAGE_BYTES).close());
      client.ok(window.free());
      QueueKind.XDM.allocate(client, 0).areas().forEach(area -> area.map(client).close());
    }
    Memory page = Addresses.pageAt(rig, Addresses.vacant(rig));
    Registration.of(client, page, Access.LOCAL);
    client.ok(new Request.Feature(Request.Feature.MR_OVERLAP_CHECKING));
    page.close();
    check(
        signalled.getAsBoolean(),
        "An overlap did not send the signal that signal_mr_overlap names");
  }

  private static void assertNoLoopback(Client client) {
    for (Uuid local : List.of(MadeUp.alias(client), client.init().uuid())) {
      for (int flags : List.of(0, Request.UuidImport.IS_FAM)) {
        assertThat(client.call(new Request.UuidImport(local, flags))).hasStatus(Errno.EINVAL);
      }
      assertThat(client.call(Import.requestPage(local, 0))).hasStatus(Errno.EINVAL);
    }
    for (int bit = 1; bit <= Uuid.MAX_GCID; bit <<= 1) {
      Uuid neighbour = MadeUp.on(client, client.gcid() ^ bit);
      client.ok(new Request.UuidImport(neighbour, Request.UuidImport.IS_FAM));
      client.ok(
          new Request.RmrFree(
              neighbour,
              0,
              PAGE_BYTES,
              Access.REMOTE,
              client.ok(Import.requestPage(neighbour, 0)).reqAddr()));
    }
  }
}
