package org.zhpetest.suites.internal;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.zhpetest.api.RemoteRegion;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Operation;
import org.zhpetest.api.ring.Width;
import org.zhpetest.harness.Bytes;
import org.zhpetest.harness.CommandQueue;
import org.zhpetest.harness.FarBuffer;
import org.zhpetest.harness.LocalBuffer;
import org.zhpetest.harness.Pending;
import org.zhpetest.harness.Responder;
import org.zhpetest.harness.Rig;

/**
 * One of each kind of command, able to fill a ring any number of times and to check what came of
 * it.
 */
public enum CommandKind {
  NOP,
  SYNC,
  PUT,
  GET,
  PUT_IMM,
  GET_IMM,
  ADD;

  /** Each command has a slot of its own, so that their order does not matter. */
  private static final int SLOT_BYTES = 8;

  /** A workload's commands, and the check of their effects. */
  public record Batch(
      CommandKind kind, Bytes payload, LocalBuffer local, FarBuffer far, RemoteRegion remote) {

    public Command command(int number) {
      long offset = (long) number * SLOT_BYTES;
      Command command = new Command();
      return switch (kind) {
        case NOP -> command.nop();
        case SYNC -> command.sync();
        case PUT -> command.put(local.at(offset), remote.at(offset), SLOT_BYTES);
        case GET -> command.get(remote.at(offset), local.at(offset), SLOT_BYTES);
        case PUT_IMM -> command.putImmediate(remote.at(offset), slot(number).toArray());
        case GET_IMM -> command.getImmediate(remote.at(offset), SLOT_BYTES);
        // Unlike the others, an ADD that runs twice leaves a trace.
        case ADD ->
            command.atomic(
                Operation.ADD, Width.BITS_64, remote.at(offset), local.memory().getLong(offset));
      };
    }

    /** The commands from number {@code first} on. */
    public List<Command> commands(int first, int length) {
      return IntStream.range(first, first + length).mapToObj(this::command).toList();
    }

    /** Checks every command's status and result, and both buffers. */
    public void check(List<Pending> submitted, CommandQueue queue) {
      assertThat(submitted).hasSize((int) payload.length() / SLOT_BYTES);
      for (int number = 0; number < submitted.size(); number++) {
        Completion completion = submitted.get(number).await();
        if (kind == GET_IMM) {
          assertThat(completion).returned(slot(number));
        }
      }
      queue.sync();
      boolean writes = kind == PUT || kind == PUT_IMM || kind == ADD;
      assertThat(far).hasSameBytesAs(writes ? payload : far.initial());
      assertThat(local).hasSameBytesAs(kind == GET ? payload : local.initial());
    }

    private Bytes slot(int number) {
      return payload.range((long) number * SLOT_BYTES, SLOT_BYTES);
    }
  }

  public Batch prepare(int count, Rig rig, Responder responder) {
    long length = (long) count * SLOT_BYTES;
    boolean reads = this == GET || this == GET_IMM;
    Bytes payload = rig.payload(length);
    Bytes target = this == ADD ? Bytes.of(new byte[(int) length]) : rig.background(length);
    LocalBuffer local = rig.sender().buffer(reads ? target : payload);
    FarBuffer far = responder.buffer(reads ? payload : target);
    return new Batch(this, payload, local, far, rig.sender().importRegion(far));
  }
}
