package org.zhpetest.bench;

import java.time.Duration;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.harness.ByteSources;
import org.zhpetest.harness.Bytes;

/** The command that one queue repeats, and what it has to bring about. */
interface RepeatedCommand {
  /** Resets whatever the command changes, and returns the command. */
  Command prepare();

  /** Fails unless things are as so many commands leave them, given the last completion. */
  default void verify(long commands, Completion last) {}

  /** How many commands may run between {@link #prepare} and {@link #verify}. */
  default long longestBurst() {
    return Long.MAX_VALUE;
  }

  static RepeatedCommand of(
      Workload workload, DeviceOwner self, FarSide far, long seed, Duration timeout) {
    long bytes = workload.bytes();
    Bytes payload = new ByteSources.Noise(seed, bytes, false);
    long guarded = bytes + Area.Guarded.GUARD_BYTES;
    return switch (workload.operation()) {
      case NOP -> () -> new Command().nop();
      case SYNC -> () -> new Command().sync();
      case PUT -> {
        Area to = far.area(guarded);
        Area from = self.localArea(bytes).fill(payload);
        Command put = new Command().put(from.address(), to.address(), bytes);
        yield new Copy(put, payload, new Area.Guarded(to, bytes, seed));
      }
      case GET -> {
        Area from = far.area(bytes).fill(payload);
        Area to = self.localArea(guarded);
        Command get = new Command().get(from.address(), to.address(), bytes);
        yield new Copy(get, payload, new Area.Guarded(to, bytes, seed));
      }
      case PUT_IMM -> {
        Area to = far.area(guarded);
        Command put = new Command().putImmediate(to.address(), payload.toArray());
        yield new Copy(put, payload, new Area.Guarded(to, bytes, seed));
      }
      case GET_IMM -> new Fetch(far.area(bytes).fill(payload), payload);
      case ENQA ->
          new RepeatedMessage(workload, self.device().gcid(), far.receiver(), payload, timeout);
      default -> new RepeatedAtomic(workload, new Area.Guarded(far.area(guarded), bytes, seed));
    };
  }

  /** PUT, GET and PUT_IMM. */
  record Copy(Command command, Bytes payload, Area.Guarded destination) implements RepeatedCommand {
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
  record Fetch(Area source, Bytes payload) implements RepeatedCommand {
    @Override
    public Command prepare() {
      return new Command().getImmediate(source.address(), (int) payload.length());
    }

    @Override
    public void verify(long commands, Completion last) {
      Bytes fetched = Bytes.of(last.data((int) payload.length()));
      Verifier.same("The last completion has the wrong data", fetched, payload, 0);
    }
  }
}
