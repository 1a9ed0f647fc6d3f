package org.zhpetest.suites.lifecycle;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Client;

/** A receive queue. It can be asked for by number, and so shows whether its file is released. */
record HeldQueue(Response.RqInfo info) {
  static HeldQueue by(Client holder) {
    return new HeldQueue(holder.ok(new Request.RqAlloc(2, 0)).info());
  }

  void assertTakenFor(Client other) {
    assertThat(other.call(request())).hasStatus(Errno.EADDRINUSE);
  }

  void assertFreeFor(Client other) {
    assertThat(other.call(request())).succeeded();
  }

  private Request.RqAllocSpecific request() {
    return new Request.RqAllocSpecific(2, info.rspctxid());
  }
}
