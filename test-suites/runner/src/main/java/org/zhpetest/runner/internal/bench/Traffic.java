package org.zhpetest.runner.internal.bench;

import java.time.Duration;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.harness.ByteSources;
import org.zhpetest.harness.Bytes;

/** The command that one queue repeats, and what it has to bring about. */
interface Traffic {
  /** Resets whatever the command changes, and returns the command. */
  Command prepare();

  /** Fails unless things are as so many commands leave them, given the last completion. */
  default void verify(long commands, Completion last) {}

  /** How many commands may run between {@link #prepare} and {@link #verify}. */
  default long longestBurst() {
    return Long.MAX_VALUE;
  }

  static Traffic of(Workload workload, Party self, FarSide far, long seed, Duration timeout) {
    long bytes = workload.bytes();
    Bytes payload = new ByteSources.Noise(seed, bytes, false);
    long guarded = bytes + Destination.GUARD_BYTES;
    return switch (workload.operation()) {
      case NOP -> () -> new Command().nop();
      case SYNC -> () -> new Command().sync();
      case PUT -> {
        Area to = far.area(guarded);
        Area from = self.localArea(bytes).fill(payload);
        yield new Copy(
            new Command().put(from.address(), to.address(), bytes),
            payload,
            new Destination(to, bytes, seed));
      }
      case GET -> {
        Area from = far.area(bytes).fill(payload);
        Area to = self.localArea(guarded);
        yield new Copy(
            new Command().get(from.address(), to.address(), bytes),
            payload,
            new Destination(to, bytes, seed));
      }
      case PUT_IMM -> {
        Area to = far.area(guarded);
        yield new Copy(
            new Command().putImmediate(to.address(), payload.toArray()),
            payload,
            new Destination(to, bytes, seed));
      }
      case GET_IMM -> new Fetch(far.area(bytes).fill(payload), payload);
      case ENQA ->
          new MessageTraffic(workload, self.device().gcid(), far.receiver(), payload, timeout);
      default -> new AtomicTraffic(workload, new Destination(far.area(guarded), bytes, seed));
    };
  }

  /** PUT, GET and PUT_IMM. */
  record Copy(Command command, Bytes payload, Destination destination) implements Traffic {
    @Override
    public Command prepare() {
      destination.reset();
      return command;
    }

    @Override
    public void verify(long commands, Completion last) {
      destination.verify(payload);
    }
  }

  /** GET_IMM. */
  record Fetch(Area source, Bytes payload) implements Traffic {
    @Override
    public Command prepare() {
      return new Command().getImmediate(source.address(), (int) payload.length());
    }

    @Override
    public void verify(long commands, Completion last) {
      Checks.same(
          "The last completion has the wrong data",
          Bytes.of(last.data((int) payload.length())),
          payload,
          0);
    }
  }
}
