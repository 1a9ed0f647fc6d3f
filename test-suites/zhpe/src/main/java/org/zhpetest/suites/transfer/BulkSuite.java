package org.zhpetest.suites.transfer;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.Device;
import org.zhpetest.api.Region;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.CommandKind;
import org.zhpetest.suites.internal.Registration;
import org.zhpetest.suites.internal.Slices;
import org.zhpetest.suites.internal.TransferOp;

/** Files, the 512 MiB PUT, and long streams of commands. */
@Tag("transfer")
@ZhpeSuite(value = "transfer", betweenNodes = true)
final class BulkSuite {
  private static final long MIB = 1 << 20;
  private static final long GIB = 1 << 30;

  @ZhpeTest(
      id = "datafile",
      rule = "A file of any size and content survives a PUT and a GET.",
      sourced = "driver.py main",
      needs = Need.DATAFILE)
  void datafile(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    Bytes file = rig.datafile();
    long piece =
        Math.min(file.length(), rig.parameters().isSet("no_iommu") ? Memory.PAGE_BYTES : 2 * MIB);
    LocalBuffer source = sender.buffer(rig.background(piece));
    LocalBuffer copy = sender.buffer(rig.background(piece));
    FarBuffer far = responder.buffer(rig.background(piece));
    RemoteRegion remote = sender.importRegion(far);

    for (long offset = 0; offset < file.length(); offset += piece) {
      Bytes part = file.range(offset, Math.min(piece, file.length() - offset));
      Bytes opposite = complement(part);
      part.copyTo(source.memory(), 0);
      far.write(0, opposite);
      opposite.copyTo(copy.memory(), 0);

      Command put = new Command().put(source.at(0), remote.at(0), part.length());
      Command get = new Command().get(remote.at(0), copy.at(0), part.length());
      queue.submitTogether(List.of(put.fenced(), get.fenced(), new Command().sync()));
      queue.awaitAll();

      assertThat(far).as("PUT of the file from offset %d", offset).holds(0, part);
      assertThat(copy).as("GET of the file from offset %d", offset).holds(0, part);
    }
    rig.step("sent and fetched " + file.length() + " bytes");
  }

  /** Whatever the file holds, a target that starts as this differs from it in every byte. */
  private static Bytes complement(Bytes bytes) {
    byte[] flipped = bytes.toArray();
    for (int i = 0; i < flipped.length; i++) {
      flipped[i] ^= (byte) 0xff;
    }
    return Bytes.of(flipped);
  }

  @ZhpeTest(
      id = "within-one-region",
      rule = "One region can be the local and the remote side at once.",
      sourced = "driver.py main",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void withinOneRegion(Rig rig, Sender sender, CommandQueue queue) {
    long size = 300_001;
    Bytes payload = rig.payload(size);
    LocalBuffer buffer =
        sender.buffer(rig.background(2 * MIB), Access.LOCAL | Registration.EXPORTED);
    payload.copyTo(buffer.memory(), 0);
    RemoteRegion self = importOwn(sender, buffer.region());

    queue.run(new Command().put(buffer.at(0), self.at(size), size).fenced());
    Command get = new Command().get(self.at(size), buffer.at(2 * size), size);
    queue.submitTogether(List.of(get.fenced(), new Command().sync()));
    queue.awaitAll();

    assertThat(buffer).holds(0, payload).holds(size, payload).holds(2 * size, payload);
    assertThat(buffer).isUnchangedOutside(0, 3 * size);
  }

  @ZhpeTest(
      id = "huge-put",
      rule = "One PUT moves 512 MiB within a region of 1 GiB.",
      sourced = "driver.py main",
      needs = {Need.HUGE_TRANSFER, Need.LOOPBACK, Need.IOMMU})
  void hugePut(Rig rig, Sender sender, CommandQueue queue) {
    long half = GIB / 2;
    rig.requireLockedMemory(GIB);
    Bytes payload = rig.payload(half);
    Memory memory = rig.memory(GIB, MapFlag.POPULATE);
    payload.copyTo(memory, 0);
    LocalBuffer buffer =
        sender.register(memory, Bytes.of(memory), Access.LOCAL | Registration.EXPORTED);
    RemoteRegion self = importOwn(sender, buffer.region());

    long start = System.nanoTime();
    queue.run(new Command().put(buffer.at(0), self.at(half), half).fenced());
    double seconds = (System.nanoTime() - start) / 1e9;
    queue.sync();

    assertThat(buffer).holds(half, payload);
    rig.step("the target is right");
    assertThat(buffer).holds(0, payload);
    rig.note(String.format(Locale.ROOT, "512 MiB in %.3f s = %.2f GiB/s", seconds, 0.5 / seconds));
  }

  @ZhpeTest(
      id = "zmmu-page-crossing",
      rule =
          "A region that spans two ZMMU pages of 1 GiB is reached on both sides of the boundary.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void zmmuPageCrossing(@Sweep TransferOp op, Rig rig, Sender sender, CommandQueue queue) {
    long length = 2 * Memory.PAGE_BYTES + 10;
    Memory space = rig.memory(GIB + 2 * length, MapFlag.NORESERVE);
    long start = (-(space.address() + length) & (GIB - 1)) + length / 2;
    boolean put = op == TransferOp.PUT;
    Bytes payload = rig.payload(length);
    LocalBuffer local = sender.buffer(put ? payload : rig.background(length));
    (put ? rig.background(length) : payload).copyTo(space, start);
    RemoteRegion remote =
        importOwn(sender, sender.device().register(space, start, length, Registration.EXPORTED));

    queue.run(op.command(local.at(0), remote.at(0), length));
    queue.sync();

    assertThat(Bytes.of(space)).holds(start, payload);
    assertThat(local).hasSameBytesAs(payload);
  }

  @ZhpeTest(
      id = "zmmu-page-crossing-end",
      rule = "A region that spans two ZMMU pages ends, in the second, at its last byte.",
      inferred = "Does the responder ZMMU refuse an address outside va and window_sz?",
      needs = {Need.LOOPBACK, Need.IOMMU})
  void zmmuPageCrossingEnd(Rig rig, Sender sender, CommandQueue queue) {
    long length = 2 * Memory.PAGE_BYTES + 10;
    Memory space = rig.memory(GIB + 2 * length, MapFlag.NORESERVE);
    long start = (-(space.address() + length) & (GIB - 1)) + length / 2;
    RemoteRegion remote =
        importOwn(sender, sender.device().register(space, start, length, Registration.EXPORTED));

    queue.run(new Command().getImmediate(remote.at(length - 1), 1));
    queue.submit(new Command().getImmediate(remote.at(length - 1) + 1, 1)).awaitError();
  }

  @ZhpeTest(
      id = "stream",
      rule = "Several queues, each kept as full as it may be, run every command once.",
      sourced = "ops.py main")
  void stream(
      @Sweep CommandKind op,
      @Sweep({1, 4}) int queues,
      @Sweep boolean fence,
      Rig rig,
      Responder responder) {
    int commands = 480;
    int window = 15;
    List<CommandQueue> all = Slices.spread(rig, queues, 64);
    CommandKind.Batch batch = op.prepare(commands, rig, responder);
    List<Pending> submitted = new ArrayList<>();

    for (int first = 0; first < commands; first += window) {
      List<Command> burst = batch.commands(first, window);
      if (fence) {
        burst.forEach(Command::fenced);
      }
      submitted.addAll(all.get(first / window % queues).submitTogether(burst));
    }
    all.forEach(CommandQueue::sync);

    batch.check(submitted, all.get(0));
  }

  /**
   * Imports a region of the sender's own, under an alias. It can be done once in a test, and not
   * beside a {@link Responder}.
   */
  private static RemoteRegion importOwn(Sender sender, Region region) {
    Device device = sender.device();
    Uuid alias = Uuid.of(device.gcid(), device.uuid().low());
    device.importUuid(alias);
    return device.importRegion(alias, region.responderAddress(), region.length(), Access.REMOTE);
  }
}
