package org.zhpetest.suites.internal;

import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;

/** UUIDs that belong to no process. Each differs from client to client. */
public final class MadeUp {
  private MadeUp() {}

  /** A UUID on the client's own bridge. */
  public static Uuid alias(Client client) {
    return on(client, client.gcid());
  }

  /** A UUID on a GCID as unlike the bridge's as can be, where nothing is expected to answer. */
  public static Uuid stranger(Client client) {
    return on(client, client.gcid() ^ Uuid.MAX_GCID);
  }

  public static Uuid on(Client client, int gcid) {
    return Uuid.of(gcid, client.init().uuid().low());
  }

  /**
   * Imports {@link #stranger} as FAM, and leaves it for close to free. Neither this nor importing
   * its memory sends a packet, so nothing need be there.
   */
  public static Uuid importedFam(Client client) {
    Uuid uuid = stranger(client);
    client.ok(new Request.UuidImport(uuid, Request.UuidImport.IS_FAM));
    return uuid;
  }
}
