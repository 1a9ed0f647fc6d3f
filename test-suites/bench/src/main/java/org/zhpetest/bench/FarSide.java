package org.zhpetest.bench;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.Device;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Host;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.target.Machine;
import org.zhpetest.core.target.Target;
import org.zhpetest.harness.Peer;
import org.zhpetest.harness.Peer.Offer;
import org.zhpetest.harness.TestScope;
import org.zhpetest.harness.peer.PeerConnection;
import org.zhpetest.harness.peer.PeerRoute;
import org.zhpetest.harness.puppet.Puppet;
import org.zhpetest.harness.puppet.PuppetHost;

/** Where a workload's commands go. */
interface FarSide {
  /** Memory there, imported for reading and writing. */
  Area area(long bytes);

  /** The process there that can take messages. */
  DeviceOwner receiver();

  /** A process, whose memory is filled and read by its own CPU. */
  record OfProcess(Device importer, DeviceOwner receiver, Uuid owner) implements FarSide {
    @Override
    public Area area(long bytes) {
      return receiver.exportedArea(bytes, importer, owner);
    }
  }

  /** Reaches a plan's far side, and gives {@code closer} what to close after {@code self}. */
  static FarSide reach(
      BenchPlan plan,
      Target target,
      Machine machine,
      DeviceOwner self,
      @Nullable PeerRoute route,
      Consumer<AutoCloseable> closer) {
    Device device = self.device();
    BenchPlan.Far far = plan.far();
    Duration timeout = plan.timing().timeout();
    Target.Fam fam = far.fam();

    DeviceOwner other;
    if (fam != null) {
      Uuid uuid = Uuid.of(fam.gcid(), 1);
      device.importFam(uuid);
      RemoteRegion region = device.importRegion(uuid, 0, fam.bytes(), Access.REMOTE);
      return new DmaSide(self, region, "the FAM", timeout);
    } else if (route != null) {
      PeerConnection peer = new PeerConnection(route, device.uuid(), () -> false);
      closer.accept(peer);
      if (peer.process().isEmpty()) {
        return offered(far, self, peer.offered(), timeout);
      }
      other = new DeviceOwner(peer.process().get(), peer.lockableBytes());
    } else if (far.nextNode()) {
      Puppet puppet = Puppet.start("node 1", target, machine, 1, TestScope.callTimeout(timeout));
      closer.accept(puppet);
      Host host = new PuppetHost(puppet, machine.host().parameters());
      other = new DeviceOwner(host, machine.lockableBytes());
    } else if (machine.host().parameters().isSet("genz_loopback")) {
      Uuid alias = Uuid.of(device.gcid(), device.uuid().low());
      device.importUuid(alias);
      return new OfProcess(device, self, alias);
    } else {
      throw new UnmetNeed("--peer or --fam, since the driver has genz_loopback=0");
    }
    closer.accept(other);
    importPeer(far, device, other.device().uuid());
    return new OfProcess(device, other, other.device().uuid());
  }

  private static FarSide offered(
      BenchPlan.Far far, DeviceOwner self, Peer.Offered offered, Duration timeout) {
    Offer largest = offered.largestUsable().orElse(null);
    if (largest == null) {
      throw new NoTargetException(
          "peer " + far.peer() + " offers no aligned region for GET and PUT");
    }
    Uuid owner = offered.owner();
    importPeer(far, self.device(), owner);
    RemoteRegion region =
        self.device()
            .importRegion(owner, largest.responderAddress(), largest.length(), Access.REMOTE);
    return new DmaSide(self, region, "the peer's region", timeout);
  }

  private static void importPeer(BenchPlan.Far far, Device importer, Uuid peer) {
    if (far.bringUp()) {
      importer.importFam(peer);
    } else {
      importer.importUuid(peer);
    }
  }
}
