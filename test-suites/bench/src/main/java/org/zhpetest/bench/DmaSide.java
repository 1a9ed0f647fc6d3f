package org.zhpetest.bench;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.harness.Bytes;

/** FAM, or a region that driver.py offers: memory that only the bridge can fill and read. */
final class DmaSide implements FarSide {
  private static final int STEP_BYTES = (int) Memory.PAGE_BYTES;

  private final RemoteRegion region;
  private final String name;
  private final Duration timeout;
  private final XdmQueue queue;

  /** One page, which needs no IOMMU. */
  private final Area staging;

  private long used;

  DmaSide(DeviceOwner self, RemoteRegion region, String name, Duration timeout) {
    this.region = region;
    this.name = name;
    this.timeout = timeout;
    queue = self.commandQueue(2, null);
    staging = self.localArea(STEP_BYTES);
  }

  @Override
  public Area area(long bytes) {
    if (bytes > region.length() - used) {
      throw new UnmetNeed("more than the " + region.length() + " bytes of " + name);
    }
    long address = region.at(used);
    used += (bytes + STEP_BYTES - 1) & -STEP_BYTES;
    Bytes contents =
        new Bytes() {
          @Override
          public long length() {
            return bytes;
          }

          @Override
          public void read(long offset, ByteBuffer into) {
            get(address + offset, into);
          }
        };
    return new Area(address, contents, from -> put(from, address));
  }

  @Override
  public DeviceOwner receiver() {
    throw new UnmetNeed("a process to take the messages, which " + name + " has not");
  }

  private void put(Bytes from, long address) {
    for (long done = 0; done < from.length(); done += STEP_BYTES) {
      long length = Math.min(STEP_BYTES, from.length() - done);
      staging.fill(from.range(done, length));
      Verifier.run(queue, new Command().put(staging.address(), address + done, length), timeout);
    }
    Verifier.run(queue, new Command().sync(), timeout);
  }

  private void get(long address, ByteBuffer into) {
    for (long from = address; into.hasRemaining(); from += STEP_BYTES) {
      int length = Math.min(STEP_BYTES, into.remaining());
      Verifier.run(queue, new Command().get(from, staging.address(), length), timeout);
      Verifier.run(queue, new Command().sync(), timeout);
      into.put(staging.contents().range(0, length).toArray());
    }
  }
}
