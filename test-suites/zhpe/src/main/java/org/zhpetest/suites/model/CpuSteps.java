package org.zhpetest.suites.model;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.suites.internal.reference.Imported;
import org.zhpetest.suites.internal.reference.ReferenceMemory;

/** Plays what a CPU does to memory: its own, and another's through a window. */
final class CpuSteps {
  private final Player stage;

  /** They stay mapped, so that a cache has the chance to go stale. */
  private final Map<Imported, Memory> windows = new LinkedHashMap<>();

  CpuSteps(Player stage) {
    this.stage = stage;
  }

  void fill(Step.Fill step) {
    Unplayable.unless(
        step.offset() >= 0
            && step.length() > 0
            && step.offset() + step.length() <= ClientProcess.BYTES,
        "a range of the client's memory");
    ClientProcess arena = stage.actor(step.client()).arena;
    stage.flight.settle();
    byte[] data = Checks.noise(step.data(), step.length());
    arena.memory.write(step.offset(), data);
    new ReferenceMemory.Range(arena.expected, step.offset(), step.length()).write(data);
  }

  void load(Step.Load step) {
    Step.Far far = step.far();
    ReferenceMemory.Range range = reach(far, false);
    Checks.checkBytes(
        range.read(), freshWindow(far).read(far.at(), far.length()), "what was loaded");
  }

  void store(Step.Store step) {
    Step.Far far = step.far();
    ReferenceMemory.Range range = reach(far, true);
    byte[] data = Checks.noise(step.data(), far.length());
    Memory window = freshWindow(far);
    window.write(far.at(), data);
    window.commit(far.at(), far.length());
    range.write(data);
    stage.checkMemory();
  }

  /** A load or store that is refused may be a machine check, so none is tried. */
  private ReferenceMemory.Range reach(Step.Far far, boolean writes) {
    Imported imported = stage.imports.get(far.remote());
    Unplayable.unless(
        imported.has(Access.REQ_CPU)
            && far.length() > 0
            && grants(imported, far, false)
            && grants(imported, far, writes),
        "a window that allows the access");
    stage.flight.settle();
    return requireNonNull(imported.region()).range(far.at(), far.length());
  }

  private boolean grants(Imported imported, Step.Far far, boolean writes) {
    return imported.reach(far.at(), far.length(), writes, stage.setting.rkeys())
        == Imported.Reach.GRANTED;
  }

  private Memory freshWindow(Step.Far far) {
    Memory window = windows.computeIfAbsent(stage.imports.get(far.remote()), this::map);
    window.invalidate(far.at(), far.length());
    return window;
  }

  private Memory map(Imported imported) {
    return stage
        .holderOf(imported.file())
        .orElseThrow()
        .driver
        .file()
        .mmap(
            imported.answer().offset(),
            imported.request().len(),
            imported.has(Access.PUT_REMOTE) ? Protection.READ_WRITE : Protection.READ_ONLY,
            Set.of(MapFlag.SHARED));
  }

  /** A CPU may prefetch from any mapping, so none is kept of memory that is going. */
  void unmapAll() {
    windows.values().forEach(Memory::close);
    windows.clear();
  }

  /** The offset of each window that has just gone must have gone with it. */
  void checkGone(List<Imported> before) {
    for (Imported imported : before) {
      if (imported.has(Access.REQ_CPU) && !imported.isLive()) {
        stage
            .holderOf(imported.file())
            .ifPresent(
                actor ->
                    actor.checkUnmappable(imported.answer().offset(), imported.request().len()));
      }
    }
  }
}
