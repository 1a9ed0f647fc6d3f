package org.zhpetest.suites.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Buffer;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Route;
import org.zhpetest.harness.Sender;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.TransferOp;

/**
 * Commands that must fail. Their exact statuses are not stated anywhere, so any error will do, with
 * memory intact.
 */
@Tag("transfer")
@ZhpeSuite(value = "transfer", betweenNodes = true)
final class RefusedAccessSuite {
  private static final int REGION_BYTES = 1024;
  private static final int LENGTH = 8;

  /** Every way for a command to touch remote memory. */
  enum Touch {
    PUT,
    GET,
    PUT_IMM,
    GET_IMM,
    SWAP;

    Command command(LocalBuffer local, long remote) {
      return switch (this) {
        case PUT -> new Command().put(local.at(0), remote, LENGTH);
        case GET -> new Command().get(remote, local.at(0), LENGTH);
        case PUT_IMM -> new Command().putImmediate(remote, local.initial().toArray());
        case GET_IMM -> new Command().getImmediate(remote, LENGTH);
        case SWAP ->
            new Command().atomic(Operation.SWAP, Width.BITS_64, remote, local.memory().getLong(0));
      };
    }
  }

  static final List<Touch> WRITES = List.of(Touch.PUT, Touch.PUT_IMM, Touch.SWAP);

  /** Where an access lies, beside a region that starts and ends within a page. */
  enum Beside {
    BEFORE,
    AFTER
  }

  @ZhpeTest(
      id = "outside-window",
      rule =
          "A region's window is exact to the byte: its neighbours in the same page cannot be"
              + " reached.",
      inferred = "Does the responder ZMMU refuse an address outside va and window_sz?")
  void outsideTheWindow(
      @Sweep Touch op, @Sweep Beside place, Rig rig, Responder responder, CommandQueue queue) {
    FarBuffer page = unexportedPage(rig, responder);
    RemoteRegion remote = rig.sender().importRegion(responder.part(page, 0x240, REGION_BYTES));
    LocalBuffer local = rig.sender().buffer(rig.payload(LENGTH));

    long offset = place == Beside.BEFORE ? -LENGTH : REGION_BYTES;
    assertRefused(queue, op.command(local, remote.at(0) + offset), page, local);
  }

  @ZhpeTest(
      id = "refusal-status",
      rule = "A command that the far side refuses is not blamed on itself or on local memory.",
      inferred = "Which status does a responder's refusal give? 0x87 is likely.")
  void refusalStatus(
      @Sweep Touch op, Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    RemoteRegion remote =
        sender.importRegion(responder.part(unexportedPage(rig, responder), 0, REGION_BYTES));
    Command outside = op.command(sender.buffer(rig.payload(LENGTH)), remote.at(0) + REGION_BYTES);

    assertThat(queue.submit(outside).awaitError().status())
        .as("the status of %s", outside)
        .isNotIn(Status.PUT_READ_ERROR, Status.BAD_COMMAND);
  }

  @ZhpeTest(
      id = "window-edges",
      rule = "The first and the last byte of an unaligned region can be reached.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write")
  void windowEdges(
      @Sweep({1, 0x241, 0xfff}) long start, Rig rig, Responder responder, CommandQueue queue) {
    long length = Math.min(REGION_BYTES - 1, Memory.PAGE_BYTES - start);
    Bytes payload = rig.payload(length);
    FarBuffer page = unexportedPage(rig, responder);
    RemoteRegion remote = rig.sender().importRegion(responder.part(page, start, length));

    queue.run(new Command().put(rig.sender().buffer(payload).at(0), remote.at(0), length));
    queue.sync();

    assertThat(page).changedOnlyTo(start, payload);
  }

  @ZhpeTest(
      id = "past-the-end",
      rule = "A PUT that runs one byte past a region fails, and that byte stays as it was.",
      inferred = "Is a packet that only starts inside the window refused?")
  void pastTheEnd(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    FarBuffer page = unexportedPage(rig, responder);
    RemoteRegion remote = sender.importRegion(responder.part(page, 0, REGION_BYTES - 1));

    LocalBuffer local = sender.buffer(rig.payload(REGION_BYTES));

    queue.submit(new Command().put(local.at(0), remote.at(0), REGION_BYTES)).awaitError();
    queue.sync();

    assertThat(page).isUnchangedOutside(0, REGION_BYTES - 1);
  }

  /** The two ends of a translation, of which either can be freed or be read-only. */
  enum Side {
    IMPORT,
    REGISTRATION
  }

  @ZhpeTest(
      id = "after-free",
      rule = "Memory cannot be reached once its import or its registration is freed.",
      inferred = "Does a command through an invalid ZMMU entry complete with an error?")
  void afterFree(
      @Sweep Touch op, @Sweep Side freed, Rig rig, Responder responder, CommandQueue queue) {
    FarBuffer far = responder.buffer(rig.background(REGION_BYTES));
    RemoteRegion remote = rig.sender().importRegion(far);
    long address = remote.at(0);
    LocalBuffer local = rig.sender().buffer(rig.payload(LENGTH));
    // Use the translation first, so that any cache holds it.
    assertThat(queue.run(new Command().getImmediate(address, LENGTH)))
        .returned(far.initial().range(0, LENGTH));

    if (freed == Side.IMPORT) {
      remote.close();
    } else {
      responder.deregister(far);
    }
    assertRefused(queue, op.command(local, address), far, local);
  }

  @ZhpeTest(
      id = "bad-local-address",
      rule = "A transfer whose local memory is not mapped fails.",
      inferred = "Does a failed IOMMU page request become an error completion?",
      needs = {Need.IOMMU, Need.IOMMU_FAULTS})
  void badLocalAddress(
      @Sweep TransferOp op, @Sweep Route via, Rig rig, Responder responder, CommandQueue queue) {
    FarBuffer far = responder.buffer(rig.background(REGION_BYTES));
    RemoteRegion remote = rig.sender().importRegion(far);
    // Linux never maps the lowest pages.
    long unmapped = 0x100;

    queue.submit(via, op.command(unmapped, remote.at(0), REGION_BYTES)).awaitError();
    queue.sync();

    assertThat(far).isUnchanged();
  }

  @ZhpeTest(
      id = "get-into-read-only",
      rule = "A GET cannot write to local memory that the process may only read.",
      inferred = "Does the IOMMU hold the bridge to the page's protection?",
      needs = {Need.IOMMU, Need.IOMMU_FAULTS})
  void getIntoReadOnlyMemory(Rig rig, Sender sender, Responder responder, CommandQueue queue) {
    Memory readOnly = rig.memory(0, REGION_BYTES, Protection.READ_ONLY, Set.of(MapFlag.PRIVATE));
    LocalBuffer local = sender.register(readOnly, Bytes.of(new byte[REGION_BYTES]), Access.PUT);
    RemoteRegion remote = sender.importRegion(responder.buffer(rig.background(REGION_BYTES)));

    assertRefused(queue, new Command().get(remote.at(0), local.at(0), REGION_BYTES), local);
  }

  @ZhpeTest(
      id = "read-only",
      rule =
          "With rkeys on, memory that was registered or imported without PUT_REMOTE can be read but"
              + " not written.",
      sourced = "zhpe_zmmu.c zmmu_rsp_pte_write",
      needs = Need.RKEYS)
  void readOnly(
      @Sweep(from = "WRITES") Touch op,
      @Sweep Side side,
      Rig rig,
      Sender sender,
      Responder responder,
      CommandQueue queue) {
    boolean byOwner = side == Side.REGISTRATION;
    long exported = Access.INDIVIDUAL | (byOwner ? Access.GET_REMOTE : Access.REMOTE);
    FarBuffer far = responder.buffer(rig.background(REGION_BYTES), exported);
    RemoteRegion remote = sender.importRegion(far, byOwner ? Access.REMOTE : Access.GET_REMOTE);

    assertRefused(queue, op.command(sender.buffer(rig.payload(LENGTH)), remote.at(0)), far);
    if (!byOwner) {
      assertThat(queue.run(new Command().getImmediate(remote.at(0), LENGTH)))
          .returned(far.initial().range(0, LENGTH));
    }
  }

  private static FarBuffer unexportedPage(Rig rig, Responder responder) {
    return responder.buffer(rig.background(Memory.PAGE_BYTES), Access.LOCAL);
  }

  private static void assertRefused(CommandQueue queue, Command command, Buffer... intact) {
    queue.submit(command).awaitError();
    queue.sync();
    List.of(intact).forEach(buffer -> assertThat(buffer).isUnchanged());
  }
}
