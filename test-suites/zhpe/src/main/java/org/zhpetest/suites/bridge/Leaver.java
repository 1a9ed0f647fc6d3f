package org.zhpetest.suites.bridge;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.core.target.BridgeControls.QueueNumber;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.QueueKind;
import org.zhpetest.suites.internal.QueueKind.Allocated;
import org.zhpetest.suites.internal.Register;
import org.zhpetest.suites.internal.Registration;

/**
 * A process that is about to give up what it has, in one of the ways that the driver must handle.
 */
final class Leaver {
  /** How a process loses a queue or a region. */
  enum Way {
    FREE,
    CLOSE,
    EXIT,
    /** It unmaps registered memory, and is locked down. */
    OVERLAP
  }

  final Rig rig;
  final Client client;
  private final Way way;
  private final Runnable leave;

  Leaver(Rig own, Way way) {
    this.way = way;
    if (way == Way.EXIT) {
      Child child = own.child();
      rig = child.rig();
      client = new Client(rig);
      leave = () -> child.end(Child.End.EXIT);
    } else if (way == Way.OVERLAP) {
      rig = own;
      rig.trapOverlapSignal();
      client = rig.own(new Client(rig));
      Memory page = Addresses.pageAt(rig, Addresses.vacant(rig));
      client.ok(new Request.Feature(Request.Feature.MR_OVERLAP_CHECKING));
      Registration.of(client, page, Access.LOCAL);
      leave = page::close;
    } else {
      rig = own;
      client = rig.own(new Client(rig));
      leave = client::close;
    }
  }

  /** A queue that has been started, and is not mapped. */
  Allocated startQueue(QueueKind kind) {
    Allocated queue = kind.allocate(client, 0);
    try (Memory registers = queue.mapRegisters(client)) {
      Register stop = kind == QueueKind.XDM ? Register.XDM_STOP : Register.RDM_STOP;
      registers.putLongVolatile(stop.offset(), 0);
    }
    return queue;
  }

  /** For all ways but {@link Way#FREE}. */
  void leave() {
    leave.run();
  }

  void leave(Allocated queue) {
    if (way == Way.FREE) {
      assertThat(client.call(queue.free())).succeeded();
    } else {
      leave();
    }
  }

  static QueueNumber numberOf(Allocated queue) {
    return new QueueNumber(queue.kind() == QueueKind.RDM, queue.slice(), queue.queue());
  }
}
