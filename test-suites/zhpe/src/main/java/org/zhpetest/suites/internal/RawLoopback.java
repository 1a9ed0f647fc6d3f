package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;

/** A {@link Client}'s way to its own memory through both ZMMUs. */
public record RawLoopback(Rig rig, Client client, Uuid uuid) {
  private static final int PROBE_BYTES = 8;

  /** Imports a made-up alias of the client, which closing the device frees. */
  public RawLoopback(Rig rig, Client client) {
    this(rig, client, MadeUp.alias(client));
  }

  /** Imports {@code uuid}, which must stand for the client. */
  public RawLoopback {
    client.ok(new Request.UuidImport(uuid, 0));
  }

  /** Imports a region for reading and writing, and returns its requester address. */
  public long reach(Registration region) {
    return client.ok(region.importFrom(uuid)).reqAddr();
  }

  /** Registers memory with an entry of its own, and imports it. */
  public long reach(Memory memory) {
    return reach(Registration.of(client, memory, Registration.EXPORTED));
  }

  /** Checks, in both directions, that a requester address leads to 8 bytes of {@code memory}. */
  public void assertLeadsTo(long address, Memory memory, long offset) {
    assertLeadsTo(rig, client, address, memory, offset);
  }

  /** The same for any client, and for memory of any process. */
  public static void assertLeadsTo(
      Rig rig, Client client, long address, Memory memory, long offset) {
    Bytes before = rig.background(PROBE_BYTES);
    Bytes after = rig.payload(PROBE_BYTES);
    before.copyTo(memory, offset);

    assertThat(RawQueue.run(rig, client, new Command().getImmediate(address, PROBE_BYTES)))
        .returned(before);
    RawQueue.run(rig, client, new Command().putImmediate(address, after.toArray()));
    assertThat(Bytes.of(memory)).holds(offset, after);
  }
}
