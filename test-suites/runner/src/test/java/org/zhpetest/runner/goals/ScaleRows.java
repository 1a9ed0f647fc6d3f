package org.zhpetest.runner.goals;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.zhpetest.api.Device;
import org.zhpetest.api.Region;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.NativeMemory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.runner.goals.Row.Unit;
import org.zhpetest.sim.Simulator;

/** A crowded simulator beside one that has few of the same thing. */
record ScaleRows(Method method, Workshop workshop) {
  static final int FEW_MAPPINGS = 300;
  static final int MAPPINGS = 3_000;

  private static final int FEW = 10;
  private static final int REGIONS = 10_000;
  private static final int QUEUES = 1_000;

  List<Row> regions() {
    try (Memory pages = NativeMemory.map((REGIONS + 1) * Memory.PAGE_BYTES);
        Crowd many = new Crowd();
        Crowd few = new Crowd()) {
      many.addRegions(pages, REGIONS);
      few.addRegions(pages, FEW);
      return List.of(
          row(
              "register, import and free, with 10,000 regions",
              many,
              few,
              crowd -> () -> crowd.comeAndGo(pages)),
          row("an 8-byte PUT, with 10,000 regions", many, few, Crowd::smallPut));
    }
  }

  List<Row> queues() {
    try (Crowd many = new Crowd();
        Crowd few = new Crowd()) {
      many.addQueues(QUEUES);
      few.addQueues(FEW);
      return List.of(
          row("XQALLOC and XQFREE, with 1,000 idle queues", many, few, crowd -> crowd::cycleQueue),
          row("an 8-byte PUT, with 1,000 idle queues", many, few, Crowd::smallPut));
    }
  }

  List<Row> mappings() {
    try (Crowd embedded = new Crowd()) {
      return List.of(
          mappings("embedded", embedded.loopback::trial),
          mappings("through the daemon", workshop.javaClient()::trial));
    }
  }

  private Row mappings(String how, Function<String, Method.Trial> trials) {
    return Row.compared(
        "map and register 3,000 mappings, " + how,
        Unit.MILLIS,
        "" + FEW_MAPPINGS,
        method.compare(trials.apply("many-mappings"), trials.apply("few-mappings")),
        Goal.atMost(12));
  }

  private Row row(String what, Crowd many, Crowd few, Function<Crowd, Runnable> work) {
    Method.Pair pair =
        method.compare(
            Cpus.onClients(Method.timePerCall(work.apply(many))),
            Cpus.onClients(Method.timePerCall(work.apply(few))));
    return Row.compared(what, Unit.MICROS, "with " + FEW, pair, Goal.atMost(2));
  }

  private static final class Crowd implements AutoCloseable {
    /** The driver's own grids have room for only 8,192 such imports. */
    private final Simulator simulator = Simulator.start(Map.of("req_page_grid", "1G:16K"), 1);

    private final Loopback loopback = new Loopback(simulator.newProcess(0));
    private final Device device = loopback.device;

    void addRegions(Memory pages, int count) {
      for (int page = 1; page <= count; page++) {
        importOwn(register(pages, page));
      }
    }

    void addQueues(int count) {
      for (int i = 0; i < count; i++) {
        device.xdmQueue(64);
      }
    }

    void comeAndGo(Memory pages) {
      try (Region region = register(pages, 0)) {
        importOwn(region).close();
      }
    }

    void cycleQueue() {
      Response.XqInfo info = device.raw().call(new Request.XqAlloc(64, 0)).orThrow().info();
      device.raw().call(new Request.XqFree(info)).orThrow();
    }

    Runnable smallPut() {
      return loopback.smallPut();
    }

    private Region register(Memory pages, int page) {
      return device.register(
          pages, page * Memory.PAGE_BYTES, Memory.PAGE_BYTES, Access.REMOTE | Access.INDIVIDUAL);
    }

    private RemoteRegion importOwn(Region region) {
      return device.importRegion(
          device.uuid(), region.responderAddress(), region.length(), Access.REMOTE);
    }

    @Override
    public void close() {
      try (simulator) {
        loopback.close();
      }
    }
  }
}
