package org.zhpetest.suites.internal;

import org.zhpetest.api.ring.Command;

/** Which way a transfer goes. */
public enum TransferOp {
  PUT,
  GET;

  /** Moves {@code length} bytes between a local and a remote address. */
  public Command command(long local, long remote, long length) {
    return this == PUT
        ? new Command().put(local, remote, length)
        : new Command().get(remote, local, length);
  }
}
