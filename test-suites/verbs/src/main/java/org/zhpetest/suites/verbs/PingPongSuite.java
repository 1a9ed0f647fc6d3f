package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.util.Map;
import java.util.function.Consumer;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.Endpoint;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.PeerAddress;
import org.zhpetest.rdma.adapter.PingPong;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.AddressHandle;
import org.zhpetest.rdma.verbs.QpType;
import org.zhpetest.rdma.verbs.RouteHeader;
import org.zhpetest.rdma.verbs.SendRequest;

/** Our endpoints against rdma-core's example programs, in another process. */
@VerbsTests
@Needs({Feature.QP_STATES, Feature.CHANNELS})
final class PingPongSuite {
  private static final String EXAMPLES =
      "rdma-core rc_pingpong.c main; uc_pingpong.c main; ud_pingpong.c main";
  private static final int ROUNDS = 20;

  @ZhpeTest(
      id = "pingpong",
      rule =
          "ibv_rc_pingpong, ibv_uc_pingpong and ibv_ud_pingpong return each of our messages"
              + " unchanged, and end without an error.",
      sourced = EXAMPLES)
  void exchange(@Sweep QpType type, @Sweep PingPong.Role tool, Rig rig, Adapter adapter)
      throws InterruptedException {
    int mtu = adapter.port().activeMtu().bytes();
    int size = type == QpType.UD ? mtu : 3 * mtu + 1;
    int header = type == QpType.UD ? RouteHeader.BYTES : 0;
    Endpoint endpoint = adapter.endpoint(type);
    RegisteredBuffer outbox = adapter.buffer(rig.payload((long) ROUNDS * size));
    RegisteredBuffer inbox = adapter.buffer(rig.background((long) ROUNDS * (header + size)));
    PingPong program = new PingPong(rig, adapter, type, size, ROUNDS);

    Consumer<PeerAddress> getReady =
        address -> {
          endpoint.start(address, Map.of());
          for (long id = 0; id < ROUNDS; id++) {
            endpoint.postReceive(id, inbox.segment(id * (header + size), header + size));
          }
        };
    PeerAddress peer = program.start(tool, endpoint.address(), getReady);

    AddressHandle path = adapter.pd().createAh(adapter.pathTo(peer.lid(), peer.gid()));
    // The program receives into the buffer that it sends from, and a client sends first.
    boolean weStart = tool == PingPong.Role.SERVER;
    Bytes last = program.firstMessage();
    for (long round = 0; round < ROUNDS; round++) {
      SendRequest ours = SendRequest.send(outbox.segment(round * size, size));
      if (type == QpType.UD) {
        ours.to(path, peer.qp(), Endpoint.QKEY);
      }
      Bytes sent = outbox.initial().range(round * size, size);
      if (weStart) {
        endpoint.run(ours);
      }
      assertThat(endpoint.received()).isReceive(round, header + size);
      assertThat(inbox).holds(round * (header + size) + header, weStart ? sent : last);
      if (!weStart) {
        endpoint.run(ours);
      }
      last = sent;
    }
    program.assertSucceeds();
  }
}
