package org.zhpetest.suites.verbs;

import static org.zhpetest.rdma.adapter.VerbsAssertions.assertThat;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.zhpetest.api.os.Deadline;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.CmProgram;
import org.zhpetest.rdma.adapter.CmSide;
import org.zhpetest.rdma.adapter.CmSide.QpOwner;
import org.zhpetest.rdma.adapter.ConnectionManager;
import org.zhpetest.rdma.adapter.Feature;
import org.zhpetest.rdma.adapter.Needs;
import org.zhpetest.rdma.adapter.PingPong;
import org.zhpetest.rdma.adapter.RegisteredBuffer;
import org.zhpetest.rdma.verbs.CmEvent;
import org.zhpetest.rdma.verbs.CmEventType;
import org.zhpetest.rdma.verbs.CompletionStatus;
import org.zhpetest.rdma.verbs.PortSpace;
import org.zhpetest.rdma.verbs.SendRequest;
import org.zhpetest.rdma.verbs.WorkCompletion;

/** Our sides against rdma_client and rdma_server, in another process, which may be killed. */
@VerbsTests
@Needs(Feature.CONNECTION_MANAGER)
final class CmProgramSuite {
  private static final String RELEASE = "Linux ucma.c ucma_close";
  private static final int BYTES = CmProgram.MESSAGE_BYTES;
  private static final long RETRY_NANOS = 20_000_000;

  /** Our side, connected to the program. A client's message is on its way into the inbox. */
  private record Meeting(CmProgram program, CmSide side, RegisteredBuffer inbox) {
    static Meeting withClient(ConnectionManager cm) {
      CmSide listener = cm.listener(PortSpace.TCP);
      CmProgram client =
          new CmProgram(cm.adapter().rig(), PingPong.Role.CLIENT, listener.address());
      CmSide passive = listener.nextRequest(cm.address()).withQp(QpOwner.LIBRARY);
      RegisteredBuffer inbox = postInbox(passive);
      passive.accept(cm.parameters());
      passive.expect(CmEventType.ESTABLISHED);
      return new Meeting(client, passive, inbox);
    }

    /** The server does not say when it listens, so requests are sent until one is accepted. */
    static Meeting withServer(ConnectionManager cm) {
      Rig rig = cm.adapter().rig();
      CmSide free = cm.bound("id that finds a free port number", PortSpace.TCP);
      InetSocketAddress address = free.address();
      free.id().close();
      CmProgram server = new CmProgram(rig, PingPong.Role.SERVER, address);
      Deadline deadline = Deadline.after(rig.timeout());
      for (long pause = RETRY_NANOS;
          server.isAlive() && deadline.remainingNanos() > 0;
          pause += RETRY_NANOS) {
        LockSupport.parkNanos(pause);
        CmSide active = cm.towards(address, PortSpace.TCP).withQp(QpOwner.LIBRARY);
        if (CmEndingSuite.connectUnlessRefused(cm, active)
            && active.next("answer to the request").type() == CmEventType.ESTABLISHED) {
          return new Meeting(server, active, postInbox(active));
        }
        active.id().close();
      }
      if (!server.isAlive()) {
        server.assertSucceeds();
      }
      throw rig.timedOut("rdma_server accepted no request", "at " + address);
    }

    static Meeting with(PingPong.Role tool, Adapter adapter) {
      ConnectionManager cm = ConnectionManager.of(adapter);
      return tool == PingPong.Role.CLIENT ? withClient(cm) : withServer(cm);
    }

    private static RegisteredBuffer postInbox(CmSide side) {
      Adapter adapter = side.endpoint().adapter();
      RegisteredBuffer inbox = adapter.buffer(adapter.rig().background(2 * BYTES));
      side.endpoint().postReceive(BYTES, inbox.whole());
      return inbox;
    }

    void send() {
      Adapter adapter = side.endpoint().adapter();
      side.endpoint()
          .post(
              SendRequest.send(adapter.buffer(adapter.rig().payload(BYTES)).whole()).unsignalled());
    }

    void receive() {
      Rig rig = side.endpoint().adapter().rig();
      List<WorkCompletion> came = side.endpoint().receiveCq().await(1, rig.timeout());
      if (came.isEmpty()) {
        throw rig.timedOut("The program's message did not arrive", "");
      }
      assertThat(came.get(0)).isReceive(BYTES, BYTES);
      assertThat(inbox).changedOnlyTo(0, Bytes.of("\0".repeat(BYTES)));
    }
  }

  @ZhpeTest(
      id = "cm-blocking",
      rule =
          "rdma_client and rdma_server, which use the blocking calls, exchange a message with us,"
              + " disconnect, and end without an error.",
      sourced = "rdma-core rdma_client.c run, rdma_server.c run")
  void exchange(@Sweep PingPong.Role tool, Adapter adapter) {
    Meeting meeting = Meeting.with(tool, adapter);

    if (tool == PingPong.Role.CLIENT) {
      meeting.receive();
      meeting.send();
    } else {
      meeting.send();
      meeting.receive();
    }

    meeting.side.expect(CmEventType.DISCONNECTED);
    // Neither program looks at its receive's status. The acknowledgement may be lost in the
    // parting.
    assertThat(meeting.side.endpoint().sendCq().poll(1))
        .as("completions of our unsignalled send")
        .allMatch(
            each ->
                each.status() == CompletionStatus.WR_FLUSH_ERR
                    || each.status() == CompletionStatus.RETRY_EXC_ERR);
    CmEndingSuite.hangUp(meeting.side);
    meeting.program.assertSucceeds();
  }

  @ZhpeTest(
      id = "cm-killed",
      rule =
          "When the process at either end of a connection is killed, the other gets DISCONNECTED,"
              + " and its receives are flushed.",
      sourced = RELEASE)
  void killed(@Sweep PingPong.Role tool, Adapter adapter) {
    Meeting meeting = Meeting.with(tool, adapter);
    if (tool == PingPong.Role.CLIENT) {
      meeting.receive();
      meeting.side.endpoint().postReceive(BYTES, meeting.side.endpoint().adapter().spare());
    }

    meeting.program.kill();

    // The server may have died before it learnt that the connection was established.
    CmEvent end = meeting.side.next("DISCONNECTED");
    assertThat(end.type())
        .isIn(
            tool == PingPong.Role.CLIENT
                ? List.of(CmEventType.DISCONNECTED)
                : List.of(CmEventType.DISCONNECTED, CmEventType.REJECTED));
    if (end.type() == CmEventType.DISCONNECTED) {
      CmEndingSuite.hangUp(meeting.side);
    }
    assertThat(meeting.side.endpoint().received())
        .hasStatus(CompletionStatus.WR_FLUSH_ERR)
        .hasId(BYTES);
  }

  @ZhpeTest(
      id = "cm-killed-waiting",
      rule =
          "A request whose process is killed leaves no connection standing, even if it is accepted"
              + " afterwards. The listener takes the next.",
      sourced = RELEASE)
  void killedWaiting(Rig rig, Adapter adapter) {
    ConnectionManager cm = ConnectionManager.of(adapter);
    CmSide listener = cm.listener(PortSpace.TCP);
    CmProgram client = new CmProgram(rig, PingPong.Role.CLIENT, listener.address());
    CmSide passive = listener.nextRequest(cm.address()).withQp(QpOwner.LIBRARY);

    client.sendKill();
    // On iWARP, the kernel keeps the process until its request is answered.
    if (adapter.has(Feature.INFINIBAND_TRANSPORT)) {
      client.awaitDeath();
    }

    if (Exchanges.isAccepted(rig, () -> passive.accept(cm.parameters()))) {
      CmEvent event = passive.next("end of the connection");
      // iWARP does not wait for the active side's confirmation.
      if (event.type() == CmEventType.ESTABLISHED && !adapter.has(Feature.INFINIBAND_TRANSPORT)) {
        event = passive.next("end of the connection");
      }
      assertThat(event.type())
          .isIn(
              CmEventType.REJECTED,
              CmEventType.UNREACHABLE,
              CmEventType.CONNECT_ERROR,
              CmEventType.DISCONNECTED);
    }
    passive.id().close();
    client.awaitDeath();
    Exchanges.assertWorks(rig, cm.connect(listener, QpOwner.LIBRARY).forwards());
  }
}
