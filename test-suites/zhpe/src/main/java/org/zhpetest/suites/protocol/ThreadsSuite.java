package org.zhpetest.suites.protocol;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Import;
import org.zhpetest.suites.internal.MadeUp;
import org.zhpetest.suites.internal.OtherThread;
import org.zhpetest.suites.internal.Registration;

/** The driver's locking. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class ThreadsSuite {
  private static final int THREADS = 4;
  private static final int ROUNDS = 10;

  @ZhpeTest(
      id = "threads",
      rule =
          "Requests that several threads write at once are each answered once, and get resources of"
              + " their own.",
      sourced = "zhpe_core.c zhpe_write")
  void allocateAtOnce(Rig rig, Client client) {
    Memory memory = rig.memory(THREADS * ROUNDS * Memory.PAGE_BYTES);
    Uuid owner = MadeUp.importedFam(client);
    List<Request<?>> requests = new ArrayList<>();
    for (long at = 0; at < memory.length(); at += Memory.PAGE_BYTES) {
      requests.add(
          new Request.MrReg(memory.address() + at, Memory.PAGE_BYTES, Registration.EXPORTED));
      requests.add(new Request.XqAlloc(2, 0));
      requests.add(new Request.RqAlloc(2, 0));
    }
    // As many as the smallest grid holds.
    for (int page = 0; page < 12; page++) {
      requests.add(page * ROUNDS, Import.requestPage(owner, page * Memory.PAGE_BYTES));
    }
    AtomicInteger next = new AtomicInteger();
    CountDownLatch ready = new CountDownLatch(THREADS);
    Callable<Boolean> write =
        () -> {
          ready.countDown();
          boolean together = ready.await(rig.timeout().toMillis(), TimeUnit.MILLISECONDS);
          for (int i = next.getAndIncrement(); i < requests.size(); i = next.getAndIncrement()) {
            client.file().write(RawDriver.encode(requests.get(i), i));
          }
          return together;
        };

    List<OtherThread<Boolean>> writers =
        Stream.generate(() -> new OtherThread<>("writes", write)).limit(THREADS).toList();
    writers.forEach(writer -> writer.result(rig));

    Map<Integer, String> resources = new HashMap<>();
    while (client.file().poll(DeviceFile.POLLIN, Duration.ZERO) != 0) {
      byte[] room = new byte[256];
      byte[] response = Arrays.copyOf(room, client.file().read(room));
      int index = ByteBuffer.wrap(response).order(LITTLE_ENDIAN).getChar(2);
      assertThat(index)
          .as("a response's index")
          .isLessThan(requests.size())
          .isNotIn(resources.keySet());
      resources.put(
          index, resourceIn(RawDriver.decode(requests.get(index), index, response).orThrow()));
    }
    assertThat(resources.values())
        .as("what the responses gave")
        .hasSameSizeAs(requests)
        .doesNotHaveDuplicates();
  }

  private static String resourceIn(Response response) {
    if (response instanceof Response.MrReg region) {
      return String.format("responder page %#x", region.rspZaddr() >>> region.pgPs());
    } else if (response instanceof Response.RmrImport remote) {
      return String.format("requester page %#x", remote.reqAddr() >>> remote.pgPs());
    } else if (response instanceof Response.XqAlloc queue) {
      return "XDM queue " + queue.info().queue() + " of slice " + queue.info().slice();
    }
    return "RDM context " + ((Response.RqAlloc) response).info().rspctxid();
  }
}
