package org.zhpetest.bench;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.config.Options;
import org.zhpetest.core.kernel.KernelReports;
import org.zhpetest.guest.Guest;
import org.zhpetest.guest.GuestException;
import org.zhpetest.guest.GuestSpec;
import org.zhpetest.guest.Kernel;
import org.zhpetest.guest.UnavailableException;
import org.zhpetest.harness.Placement;
import org.zhpetest.harness.Testbed;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.harness.peer.PeerAccess;
import org.zhpetest.rdma.adapter.AdapterTestbed;

/**
 * An adapter of this machine, or a software one in a guest that boots once for all runs. Every run
 * has a JVM of its own, since a provider's native code may crash it.
 */
public final class AdapterSite extends BenchSite {
  static final String NAME = "verbs";

  private static final List<String> JVM =
      List.of("-XX:+ErrorFileToStderr", "-XX:-CreateCoredumpOnCrash");

  private final Placement placement;
  private @Nullable Guest guest;

  /** {@code given} holds the options of {@link AdapterTestbed} and of guests, as for a run. */
  public AdapterSite(Options given) {
    try {
      placement = new AdapterTestbed().place(new GivenOptions(given));
    } catch (UnavailableException | GuestException e) {
      throw new NoTargetException("the adapter " + e.getMessage());
    }
  }

  private record GivenOptions(Options given) implements Testbed.Options {
    @Override
    public Optional<String> get(String name) {
      return Optional.ofNullable(given.texts().get(name));
    }

    @Override
    public GuestSpec guest() {
      Kernel kernel =
          given.find(RunOptions.GUEST_KERNEL).map(Kernel::of).orElseGet(Kernel::distribution);
      return new GuestSpec(kernel).kvm(given.get(RunOptions.KVM)).kernelArguments("kmemleak=off");
    }
  }

  @Override
  String name() {
    return NAME;
  }

  @Override
  String description() {
    return placement.description() + (isEmulated() ? "; its processor is emulated" : "");
  }

  public boolean isInGuest() {
    return placement.guest().isPresent();
  }

  private boolean isEmulated() {
    return placement.guest().filter(spec -> !spec.usesKvm()).isPresent();
  }

  public BenchPlan plan(
      List<Workload> workloads,
      BenchPlan.Timing timing,
      List<Integer> cpus,
      long seed,
      BenchPlan.Interaction interaction) {
    Map<String, String> settings =
        isInGuest() ? Map.of("guest", isEmulated() ? "emulated" : "KVM") : Map.of();
    BenchPlan.Far loopback =
        new BenchPlan.Far(null, PeerAccess.of(new Options(Map.of())), false, null, false);
    return new BenchPlan(
        NAME, null, settings, Map.of(), loopback, workloads, timing, cpus, seed, interaction);
  }

  @Override
  Duration startUp() {
    return isInGuest() ? Duration.ofMinutes(3) : super.startUp();
  }

  /** The first call boots it. */
  public Guest guest() {
    try {
      guest = guest != null ? guest : Guest.boot(placement.guest().orElseThrow());
      return guest;
    } catch (UnavailableException | GuestException e) {
      throw new NoTargetException("the adapter's guest did not start: " + e.getMessage());
    }
  }

  @Override
  Optional<ForkedRun> start(BenchPlan plan, Consumer<RunEvent> listener) {
    if (!isInGuest()) {
      Process jvm = ForkedRun.jvmOnThisMachine(jvmOptions());
      return Optional.of(new ForkedRun(jvm, false, Optional::empty, plan, listener));
    }
    Guest booted = guest();
    Consumer<RunEvent> watched =
        event -> {
          if (event instanceof RunEvent.Aborted) {
            faultOf(booted).map(RunEvent.Unmeasured::failed).ifPresent(listener);
          }
          listener.accept(event);
        };
    Process jvm = booted.start(booted.java(jvmOptions(), ForkedRun.class));
    return Optional.of(new ForkedRun(jvm, false, booted::failure, plan, watched));
  }

  /** They tell a JVM which port is meant. */
  List<String> jvmOptions() {
    return Stream.concat(JVM.stream(), placement.allJvmOptions().stream()).toList();
  }

  /** A run that its kernel has ended cannot report that itself. */
  private static Optional<String> faultOf(Guest guest) {
    return KernelReports.in(guest.consoleSinceSetUp()).stream()
        .map(report -> "The kernel reported: " + report.title() + "\n" + report.text())
        .findFirst()
        .or(() -> guest.failure().filter(how -> !guest.hasLostQemu()));
  }

  @Override
  public void close() {
    if (guest != null) {
      guest.close();
    }
  }
}
