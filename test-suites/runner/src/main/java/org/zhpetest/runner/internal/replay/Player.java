package org.zhpetest.runner.internal.replay;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.zhpetest.api.internal.target.Machine;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Uuid;

/** The process of one case. Closing it leaves the driver as that process's exit would. */
final class Player implements AutoCloseable {
  private static final long MAP_FAILED = -1;

  final Bindings bindings;
  final Connection connection;
  final CaseMemory memory;

  private final Machine machine;
  private final Map<String, Memory> named = new HashMap<>();
  private Machine.Scope lockLimit = () -> {};

  Player(Machine machine, int gcid, Layout layout) {
    this.machine = machine;
    bindings = new Bindings(gcid);
    connection = new Connection(machine.host());
    memory = new CaseMemory(layout);
  }

  Outcome buffer(String name, long size, boolean readOnly) {
    bind(name, memory.buffer(size, readOnly));
    return Outcome.OK;
  }

  Outcome uuid(String name, long gcid, long id) {
    bindings.uuids.put(name, Uuid.of((int) gcid & Uuid.MAX_GCID, id & 0xff));
    return Outcome.OK;
  }

  Outcome mmap(
      Optional<String> name, long offset, long length, Set<Protection> protection, MapFlag flag) {
    name.ifPresent(
        each -> {
          named.remove(each);
          bindings.addresses.put(each, MAP_FAILED);
        });
    return Connection.attempt(
        () -> {
          Memory mapping = memory.map(connection.file(), offset, length, protection, flag);
          name.ifPresent(each -> bind(each, mapping));
          return Outcome.OK;
        });
  }

  private void bind(String name, Memory area) {
    named.put(name, area);
    bindings.addresses.put(name, area.address());
  }

  /** The name keeps its address, so that later steps can use memory that is gone. */
  Outcome unmap(String name) {
    Memory area = named.remove(name);
    if (area != null) {
      memory.unmap(area);
    }
    return Outcome.OK;
  }

  Outcome limitLockedMemory(long bytes) {
    lockLimit.close();
    lockLimit = machine.limitLockedMemory(bytes);
    return Outcome.OK;
  }

  @Override
  public void close() {
    try (Machine.Scope limit = lockLimit;
        CaseMemory areas = memory) {
      connection.close();
    }
  }
}
