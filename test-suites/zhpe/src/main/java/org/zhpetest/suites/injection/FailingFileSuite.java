package org.zhpetest.suites.injection;

import static org.zhpetest.harness.Need.EXPENDABLE_KERNEL;
import static org.zhpetest.harness.Need.LOOPBACK;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.InterruptCounters;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.Register;

/** Failed steps of the calls that open and use the driver's files. */
@Tag("fault-injection")
@ZhpeSuite("fault-injection")
final class FailingFileSuite {
  static final List<Steps> OPEN = Steps.apart(6);

  @ZhpeTest(
      id = "open",
      rule = "An open that lacks memory keeps no PASID, and does not count as the process's one.",
      sourced = "zhpe_core.c zhpe_open",
      needs = {LOOPBACK, EXPENDABLE_KERNEL})
  void open(@Sweep(from = "OPEN") Steps step, Rig rig) {
    new StepSweep(rig)
        .run(
            step,
            call -> {
              // A process's first open has steps that its later ones lack.
              Child child = rig.child();
              Client client = call.make(child, DeviceCall.OPEN, () -> new Client(child.rig()));
              InterruptCounters counters = InterruptCounters.map(client.file(), client.init());
              counters.setHandled(0, counters.triggered(0));
              Memory registers = QueueKind.XDM.allocate(client, 0).mapRegisters(client);
              call.gave("PASID", Register.XDM_PASID.read(registers));
              Works.checkDataMoves(child.rig(), client);
              child.end(Child.End.EXIT);
            });
  }

  @ZhpeTest(
      id = "second-open",
      rule = "A second open is refused whichever of its steps fails, and leaves the first alone.",
      sourced = "zhpe_core.c zhpe_open",
      needs = EXPENDABLE_KERNEL)
  void secondOpen(Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Client client = new Client(child.rig());
    Runnable open =
        () -> {
          try (DeviceFile second = child.rig().host().open()) {
            throw new AssertionError("A process opened the device twice");
          } catch (ErrnoException e) {
            if (!e.errno().equals(Errno.EBUSY)) {
              throw e;
            }
          }
        };
    sweep.run(
        Steps.ALL,
        call -> {
          call.once(child, DeviceCall.OPEN, open);
          open.run();
          client.ok(new Request.Feature(0));
        });
  }

  @ZhpeTest(
      id = "open-poll-device",
      rule = "An open of a poll device that lacks memory can be made again.",
      sourced = "zhpe_intr.c zhpe_poll_open",
      needs = EXPENDABLE_KERNEL)
  void openPollDevice(Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Waiter waiter = new Waiter(child.rig());
    sweep.run(
        Steps.ALL,
        call -> {
          try (DeviceFile file = call.make(child, DeviceCall.OPEN, waiter::openPollDevice)) {
            waiter.checkPollDeviceFollowsCounters(file);
          }
        });
  }

  @ZhpeTest(
      id = "poll",
      rule = "A poll of which a step fails gives an error, and loses no event.",
      sourced = "zhpe_core.c zhpe_poll",
      needs = EXPENDABLE_KERNEL)
  void poll(@Sweep Waiter.Polled file, @Sweep boolean ready, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Waiter waiter = new Waiter(child.rig());
    DeviceFile polled = waiter.open(file);
    waiter.setReady(file, ready);
    // With a timeout, so that the driver adds the process to its wait queue.
    Supplier<Integer> poll = () -> polled.poll(DeviceFile.POLLIN, Duration.ofMillis(5));
    sweep.run(
        Steps.ALL,
        call -> {
          int events = call.make(child, DeviceCall.POLL, poll);
          assertThat((events & DeviceFile.POLLIN) != 0).as("POLLIN").isEqualTo(ready);
        });
  }

  @ZhpeTest(
      id = "read",
      rule = "A read that cannot copy its response gives EFAULT, and later requests work.",
      sourced = "zhpe_core.c zhpe_read",
      needs = EXPENDABLE_KERNEL)
  void read(Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    Waiter waiter = new Waiter(child.rig());
    sweep.run(
        Steps.ALL,
        call -> {
          waiter.queueResponse();
          if (call.once(child, DeviceCall.READ, waiter::takeResponse).isPresent()) {
            waiter.takeResponseIfKept();
          }
          waiter.client().ok(new Request.Feature(0));
        });
  }

  @ZhpeTest(
      id = "non-blocking-write",
      rule = "A non-blocking write that lacks memory gives EAGAIN, and queues no response.",
      sourced = "zhpe_core.c zhpe_write",
      needs = EXPENDABLE_KERNEL)
  void nonBlockingWrite(Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    RawDriver driver = new RawDriver(child.rig().host().openNonBlocking());
    driver.call(new Request.Init()).orThrow();
    sweep.run(
        Steps.ALL,
        call ->
            call.orFailsWith(Errno.EAGAIN)
                .make(
                    child, DeviceCall.WRITE, () -> driver.call(new Request.Feature(0)).orThrow()));
  }

  @ZhpeTest(
      id = "feature",
      rule = "A FEATURE that lacks memory can be sent again.",
      sourced = "zhpe_core.c zhpe_user_req_FEATURE",
      needs = EXPENDABLE_KERNEL)
  void feature(
      @Sweep({Request.Feature.MR_OVERLAP_CHECKING, Request.Feature.DUMP_Q0}) long bits, Rig rig) {
    StepSweep sweep = new StepSweep(rig);
    Child child = rig.child();
    sweep.run(
        Steps.ALL,
        call -> {
          try (Client client = new Client(child.rig())) {
            assertThat(call.request(child, client, new Request.Feature(bits)).features())
                .as("the features that were granted")
                .isEqualTo(bits);
          }
        });
  }
}
