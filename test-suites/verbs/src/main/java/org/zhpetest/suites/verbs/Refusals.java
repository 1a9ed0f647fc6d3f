package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.List;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.SendOpcode;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** How a requester learns that the responder has refused a request. */
final class Refusals {
  private Refusals() {}

  /**
   * Posts the request, and returns the completion that must show the refusal. On iWARP a WRITE or a
   * SEND succeeds once it is sent, and the responder then ends the connection. So a harmless READ
   * follows it there, which can only succeed if the request was taken.
   */
  static WorkCompletion attempt(Endpoint requester, SendRequest request) {
    Adapter adapter = requester.adapter();
    if (adapter.has(Feature.INFINIBAND_TRANSPORT)) {
      return requester.attempt(request);
    }
    RegisteredBuffer harmless = adapter.buffer(adapter.rig().payload(Long.BYTES));
    requester.post(
        request.id(1),
        SendRequest.read(harmless.remote(0), adapter.buffer(harmless.initial()).whole()).id(2));
    List<WorkCompletion> both = requester.sent(2);
    return both.get(0).status() == CompletionStatus.SUCCESS
            && request.opcode() != SendOpcode.RDMA_READ
        ? both.get(1)
        : both.get(0);
  }

  /** {@code status} is InfiniBand's; on iWARP any failure will do. */
  static void assertFailed(Adapter adapter, WorkCompletion completion, CompletionStatus status) {
    if (adapter.has(Feature.INFINIBAND_TRANSPORT)) {
      assertThat(completion).hasStatus(status);
    } else {
      assertThat(completion).hasFailed();
    }
  }
}
