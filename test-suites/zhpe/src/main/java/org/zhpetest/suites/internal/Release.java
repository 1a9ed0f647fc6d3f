package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import org.zhpetest.api.raw.Request;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;

/** How a process gives something back. */
public enum Release {
  FREE,
  CLOSE;

  /** Sends {@code free}, or closes and reopens the device. Returns the client that is open. */
  public Client apply(Rig rig, Client client, Request<?> free) {
    if (this == FREE) {
      assertThat(client.call(free)).succeeded();
      return client;
    }
    client.close();
    return new Client(rig);
  }
}
