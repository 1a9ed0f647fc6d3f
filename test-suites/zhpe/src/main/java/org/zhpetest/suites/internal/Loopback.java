package org.zhpetest.suites.internal;

import org.zhpetest.api.Device;
import org.zhpetest.api.Region;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Sender;

/** For tests that lay out the far side's memory themselves. */
public final class Loopback {
  private Loopback() {}

  /**
   * Imports a region of the sender's own, under an alias. It can be done once in a test, and not
   * beside a {@link Responder}.
   */
  public static RemoteRegion importOwn(Sender sender, Region region) {
    Device device = sender.device();
    Uuid alias = Uuid.of(device.gcid(), device.uuid().low());
    device.importUuid(alias);
    return device.importRegion(alias, region.responderAddress(), region.length(), Access.REMOTE);
  }
}
