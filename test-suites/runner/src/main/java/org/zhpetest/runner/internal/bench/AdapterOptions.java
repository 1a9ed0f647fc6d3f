package org.zhpetest.runner.internal.bench;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.util.List;
import java.util.Optional;
import org.zhpetest.bench.AdapterSite;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.config.OptionGroup;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.harness.options.RunOptions;
import org.zhpetest.rdma.adapter.AdapterTestbed;
import org.zhpetest.runner.internal.options.OptionFlags;

/** The options that choose an RDMA adapter in place of the zhpe driver. */
final class AdapterOptions extends OptionFlags {
  private static final OptionGroup OWN = new OptionGroup();
  private static final Option<String> ADAPTER =
      OWN.text(
          "adapter",
          "NAME",
          "Measure verbs instead of the zhpe driver, on an adapter that is named as for run.");
  private static final List<Option<?>> OF_GUESTS =
      List.of(
          OWN.path("guest-kernel", "IMAGE", "The kernel for a software adapter's guest."),
          OWN.add(RunOptions.KVM));

  AdapterOptions() {
    super(OWN, new AdapterTestbed().options());
  }

  boolean areGiven() {
    boolean named = given().has(ADAPTER);
    for (String name : given().texts().keySet()) {
      refuseIf(!named, "--%s needs --adapter", name);
    }
    return named;
  }

  /** {@code ofDriver} names an option that was given, but which only the zhpe driver has. */
  static void refuse(Optional<String> ofDriver) {
    ofDriver.ifPresent(
        name -> {
          throw new BadInputException(
              name.startsWith("peer")
                  ? "--adapter connects two queue pairs of one port, and takes no --" + name
                  : "--" + name + " is for the zhpe driver, and not for --adapter");
        });
  }

  AdapterSite site() {
    refuse(given().texts().keySet().stream().filter(name -> name.startsWith("peer")).findFirst());
    AdapterSite site = new AdapterSite(own.normalise(given()));
    for (Option<?> option : OF_GUESTS) {
      refuseIf(
          !site.isInGuest() && given().has(option),
          "%s is for a guest, but %s is an adapter of this machine",
          option.flag(),
          get(ADAPTER));
    }
    return site;
  }
}
