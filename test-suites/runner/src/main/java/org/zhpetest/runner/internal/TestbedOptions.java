package org.zhpetest.runner.internal;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.zhpetest.runner.internal.options.TargetOptions;
import picocli.CommandLine.Option;

/** The options that say what the InfiniBand suites run against. */
final class TestbedOptions {
  @Option(
      names = "--adapter",
      paramLabel = "NAME",
      description =
          "For verbs: an adapter of this machine, or soft-roce. Default: its first adapter, else"
              + " soft-roce.")
  private @Nullable String adapter;

  @Option(
      names = "--ib-port",
      paramLabel = "PORT",
      description =
          "For mad: a port of this machine, or ibsim. Default: its first port, else ibsim.")
  private @Nullable String port;

  @Option(
      names = "--topology",
      paramLabel = "FILE",
      description = "For mad: the subnet, in the form that ibsim reads.")
  private @Nullable String topology;

  @Option(
      names = "--knem",
      paramLabel = "device|stand-in",
      description = "For knem: insist on this machine's /dev/knem, or on the stand-in in a guest.")
  private @Nullable String knem;

  @Option(
      names = "--knem-module",
      paramLabel = "FILE",
      description = "For knem: a knem.ko to load in a guest. Default: /dev/knem, else a stand-in.")
  private @Nullable String knemModule;

  @Option(
      names = "--guest-kernel",
      paramLabel = "IMAGE",
      description =
          "Run verbs and knem in guests with this kernel, unless --adapter or --knem says"
              + " otherwise. Default for guests: the distribution's.")
  private @Nullable String guestKernel;

  @Option(names = "--kvm", description = "Run guests under KVM instead of software emulation.")
  private @Nullable Boolean kvm;

  Map<String, String> byName() {
    Map<String, String> options = new LinkedHashMap<>();
    TargetOptions.put(options, "adapter", adapter);
    TargetOptions.put(options, "ib-port", port);
    TargetOptions.put(options, "topology", topology);
    TargetOptions.put(options, "knem", knem);
    TargetOptions.put(options, "knem-module", knemModule);
    TargetOptions.put(options, "guest-kernel", guestKernel);
    TargetOptions.put(options, "kvm", kvm);
    return options;
  }
}
