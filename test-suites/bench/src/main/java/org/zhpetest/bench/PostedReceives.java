package org.zhpetest.bench;

import java.time.Duration;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.harness.trace.DeadlineExceeded;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.verbs.PreparedRequest;
import org.zhpetest.rdma.verbs.Segment;

/**
 * The receives for a whole burst of SENDs, so that no receiver has to keep up with the timed loop.
 */
final class PostedReceives {
  private final Endpoint receiver;
  private final long bytes;
  private final PreparedRequest receive;

  PostedReceives(Endpoint receiver, Segment to) {
    this.receiver = receiver;
    bytes = to.length();
    receive = PreparedRequest.receive(receiver.qp(), receiver.receiveCq(), to);
  }

  long most() {
    return Math.min(receiver.qp().capacity().receives(), receiver.receiveCq().capacity());
  }

  void post(long count) {
    for (long i = 0; i < count; i++) {
      receive.post(1);
    }
  }

  /** Takes their completions. */
  void verify(long sent) {
    Duration timeout = receiver.adapter().rig().timeout();
    int[] taken = {0};
    for (long arrived = 0; arrived < sent; arrived += taken[0]) {
      if (!Deadline.spinUntil(timeout, () -> (taken[0] = receive.poll()) > 0)) {
        throw new DeadlineExceeded(
            "Message " + (arrived + 1) + " of " + sent + " did not come", timeout, "to " + receive);
      }
      for (int i = 0; i < taken[0]; i++) {
        if (arrived + i >= sent) {
          throw tooMany(sent);
        } else if (!receive.succeeded(i) || receive.length(i) != bytes) {
          throw new AssertionError(
              "Message %s of %s, which had %s bytes, ended with %s"
                  .formatted(arrived + i + 1, sent, bytes, receive.completion(i)));
        }
      }
    }
    if (receive.poll() > 0) {
      throw tooMany(sent);
    }
  }

  private static AssertionError tooMany(long sent) {
    return new AssertionError("More messages arrived than the " + sent + " that were sent");
  }
}
