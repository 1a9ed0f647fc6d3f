package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;
import static org.zhpetest.suites.model.ClientProcess.MEMORY_BYTES;
import static org.zhpetest.suites.model.Unplayable.require;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.harness.Need;
import org.zhpetest.suites.internal.Checks;
import org.zhpetest.suites.internal.reference.Imported;
import org.zhpetest.suites.internal.reference.ReferenceMemory;

/** Plays what a CPU does to memory: its own, and another's through a window. */
final class CpuSteps {
  private final Player player;

  /** They stay mapped, so that a cache has the chance to go stale. */
  private final Map<Imported, Memory> windows = new LinkedHashMap<>();

  CpuSteps(Player player) {
    this.player = player;
  }

  void fill(Step.Fill step) {
    boolean inside = step.offset() >= 0 && step.offset() + step.length() <= MEMORY_BYTES;
    require(inside && step.length() > 0, "a range of the client's memory");
    ClientProcess process = player.open(step.client()).process;
    player.inFlight.settle();
    byte[] data = Checks.noise(step.data(), step.length());
    process.memory.write(step.offset(), data);
    new ReferenceMemory.Range(process.expected, step.offset(), step.length()).write(data);
  }

  void load(Step.Load step) {
    Step.Far far = step.far();
    byte[] expected = reach(far, false).read();
    Checks.checkBytes(expected, freshWindow(far).read(far.at(), far.length()), "what was loaded");
  }

  void store(Step.Store step) {
    Step.Far far = step.far();
    ReferenceMemory.Range range = reach(far, true);
    byte[] data = Checks.noise(step.data(), far.length());
    Memory window = freshWindow(far);
    window.write(far.at(), data);
    window.commit(far.at(), far.length());
    range.write(data);
    player.checkMemory();
  }

  /** A load or store that is refused may be a machine check, so none is tried. */
  private ReferenceMemory.Range reach(Step.Far far, boolean writes) {
    Imported imported = player.imports.get(far.remote());
    boolean rkeys = player.rig.has(Need.RKEYS);
    Predicate<Boolean> grants =
        write -> imported.reach(far.at(), far.length(), write, rkeys) == Imported.Reach.GRANTED;
    boolean window = imported.has(Access.REQ_CPU) && far.length() > 0;
    require(window && grants.test(false) && grants.test(writes), "a window that allows the access");
    player.inFlight.settle();
    return requireNonNull(imported.region).range(far.at(), far.length());
  }

  private Memory freshWindow(Step.Far far) {
    Memory window = windows.computeIfAbsent(player.imports.get(far.remote()), this::map);
    window.invalidate(far.at(), far.length());
    return window;
  }

  private Memory map(Imported imported) {
    DeviceFile file = player.holderOf(imported.file).orElseThrow().driver.file();
    Set<Protection> protection =
        imported.has(Access.PUT_REMOTE) ? Protection.READ_WRITE : Protection.READ_ONLY;
    return file.mmap(
        imported.answer.offset(), imported.request.len(), protection, Set.of(MapFlag.SHARED));
  }

  /** A CPU may prefetch from any mapping, so none is kept of memory that is going. */
  void unmapAll() {
    windows.values().forEach(Memory::close);
    windows.clear();
  }

  /** The offset of each window that has just gone must have gone with it. */
  void checkGone(List<Imported> before) {
    for (Imported each : before) {
      Optional<OpenClient> holder = player.holderOf(each.file);
      if (each.has(Access.REQ_CPU) && !each.isLive() && holder.isPresent()) {
        holder.get().checkUnmappable(each.answer.offset(), each.request.len());
      }
    }
  }
}
