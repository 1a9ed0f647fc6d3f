package org.zhpetest.suites.injection;

import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DriverModule;
import org.zhpetest.harness.FailedStep;
import org.zhpetest.harness.FaultInjection;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Asker;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.RawQueue;

/** Failed allocations of the driver while its module is loaded. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class FailingLoadSuite {
  static final List<Steps> SITES = Steps.sites(26);

  /** Unset for each site's first allocation, "all" for every one. */
  private static final String VARIABLE = "ZHPE_TEST_LOAD_FAULTS";

  @ZhpeTest(
      id = "module-load",
      rule =
          "A load that lacks memory fails, or gives a driver that works or refuses to open. Nothing"
              + " stays registered without the module, and the next load works.",
      sourced = "zhpe_core.c zhpe_init",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void load(@Sweep(from = "SITES") Steps site, Rig rig) {
    String extent = Objects.toString(System.getenv(VARIABLE), "");
    if (!List.of("", "all").contains(extent)) {
      throw new IllegalArgumentException(VARIABLE + " is all or unset, not " + extent);
    }
    DriverModule module = new DriverModule(rig);
    FaultInjection injection = new FaultInjection(rig);
    int most = extent.equals("all") ? Integer.MAX_VALUE : 1;
    Loads loads = new Loads(rig, module, injection);
    for (int each = site.first(); each <= site.last() && loads.fail(each, 1); each++) {
      int allocation = 2;
      while (allocation <= most && loads.fail(each, allocation)) {
        allocation++;
      }
    }
  }

  private record Loads(Rig rig, DriverModule module, FaultInjection injection) {
    /** Returns whether there was such an allocation. The module is loaded before and after. */
    boolean fail(int site, int allocation) {
      module.unloadAfterOtherTests();
      List<String> before = module.registrations();
      List<FailedStep> failed = new ArrayList<>();
      injection.trial(
          () -> {
            injection.failSite(site, allocation, this::tryLoad).ifPresent(failed::add);
            if (!failed.isEmpty()) {
              checkOutcome(before);
              module.load();
            }
            // No message: the driver would note its own GCID, and the leak guard run the case
            // again.
            try (Client client = new Client(rig)) {
              checkQueuesWork(client);
            }
          });
      rig.step(failed.isEmpty() ? "the load has no such step" : "failed " + failed.get(0));
      return !failed.isEmpty();
    }

    private void tryLoad() {
      try {
        module.load();
      } catch (ErrnoException e) {
        rig.step("the load gave " + e.errno());
      }
    }

    private void checkOutcome(List<String> before) {
      if (module.isLoaded()) {
        // A probe that fails does not fail the load.
        Errno errno = Works.errnoOf(() -> rig.host().open().close());
        check(
            errno.isOk() || errno.equals(Errno.ENODEV),
            "The module loaded, but open gives %s",
            errno);
        if (errno.isOk()) {
          try (Client client = new Client(rig)) {
            checkQueuesWork(client);
            Works.checkDataMoves(rig, client);
          }
          // No caller is waiting now, so only an interrupt makes the driver look.
          new Asker(rig).assertAnswered();
        }
        module.unload();
      }
      List<String> left = new ArrayList<>(module.registrations());
      left.removeAll(before);
      check(left.isEmpty(), "Something stays registered without the module\n  %s", left);
    }

    private void checkQueuesWork(Client client) {
      RawQueue.run(rig, client, new Command().nop());
      for (int slice : rig.slices()) {
        Request.RqAlloc queue = new Request.RqAlloc(2, QueueKind.demand(slice));
        rig.host().openPoll(client.ok(queue).info().irqVector()).close();
      }
    }
  }
}
