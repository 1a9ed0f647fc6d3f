package org.zhpetest.api.internal.target;

import java.time.Duration;
import java.util.Optional;

/** A place on a simulated fabric, from which a test sends and takes ENQA messages itself. */
public interface ScriptedPort extends AutoCloseable {
  int gcid();

  /** Returns the status with which a bridge would complete the ENQA. */
  int send(int gcid, int context, byte[] payload);

  /** The oldest message, to whichever context it was sent; empty if none comes in time. */
  Optional<Delivery> receive(Duration timeout) throws InterruptedException;

  /** Leaves the fabric, so that messages to the GCID fail. */
  @Override
  void close();

  /** A message, and the context to which it was sent. */
  @SuppressWarnings("ArrayRecordComponent") // Deliveries are never compared.
  record Delivery(int senderGcid, int context, byte[] payload) {}
}
