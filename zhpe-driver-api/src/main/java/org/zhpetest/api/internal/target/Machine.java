package org.zhpetest.api.internal.target;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.zhpetest.api.internal.JvmUserSpace;
import org.zhpetest.api.internal.UserSpace;
import org.zhpetest.api.internal.kernel.KernelReport;
import org.zhpetest.api.os.Host;

/** A machine with the driver loaded, for the length of one test or one recorded case. */
public interface Machine extends AutoCloseable {
  /** The test's own process. */
  Host host();

  /**
   * What to add to a child's environment so that it runs on a node: 0 for this one, or up to {@link
   * Target#otherNodes}.
   */
  default Map<String, String> environmentOn(int node) {
    return Map.of();
  }

  /**
   * Another node, as a process that lives in this JVM sees it; empty where only a real process can
   * be there. It goes when this machine does.
   */
  default Optional<Machine> neighbour(int node) {
    return Optional.empty();
  }

  /**
   * Returns once the driver has released what dead children held, which a kernel does before they
   * are reaped.
   */
  default void awaitReleases() {}

  /** Why {@link #newKernelLog} sees nothing on this machine, if so. */
  Optional<String> whyNoKernelLog();

  /** The kernel's log lines that no machine of this target has given yet. */
  List<String> newKernelLog();

  /**
   * Whether a report in that log is no evidence against what is under test: it is plainly of
   * another driver or device, or it only says that lines were lost.
   */
  default boolean isOfAnotherDriver(KernelReport report) {
    return false;
  }

  /** Has a debugging kernel look for damage to its heap now, and log what it finds. */
  default void checkKernelHeap() {}

  /** The kernel's taint flags. */
  long taint();

  /** What the process holds of the driver now. */
  Usage usage();

  /** How many bytes the driver's kernel could still give out, if that can be seen from here. */
  OptionalLong availableMemory();

  /** How much memory the process may pin. */
  long lockableBytes();

  /**
   * Lets the calling thread pin no more than {@code bytes}, whatever its privileges, until the
   * scope closes.
   */
  Scope limitLockedMemory(long bytes);

  /**
   * Holds back, from the calling thread, the signal that the driver sends when registered memory is
   * unmapped.
   */
  SignalTrap trapOverlapSignal();

  @Override
  void close();

  /** Where the test's own memory is. */
  default UserSpace userSpace() {
    return JvmUserSpace.INSTANCE;
  }

  /** Empty where a test may not unload the driver. */
  default Optional<LoadedModule> module() {
    return Optional.empty();
  }

  /** Open device files, mappings of them, and pinned pages. */
  record Usage(long descriptors, long mappings, long pinnedPages) {}

  /** A change to the calling thread, which the same thread must close. */
  interface Scope extends AutoCloseable {
    @Override
    void close();
  }

  /** A scope in which the overlap signal does no harm. */
  interface SignalTrap extends Scope {
    /** Whether the signal has been sent since the last call. */
    boolean takeSignal();
  }

  /** Adds a node to the fabric, for the caller to play and close; empty on a real fabric. */
  default Optional<ScriptedPort> attachScriptedNode() {
    return Optional.empty();
  }
}
