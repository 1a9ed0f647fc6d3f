package org.zhpetest.runner.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.internal.target.Machine;
import org.zhpetest.api.internal.target.Target;
import org.zhpetest.api.internal.target.TargetChoice;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Host;

/** Both commands against a simulator with one method replaced. */
class FaultyTargetTest {
  private static final List<Recording> TWO_CASES =
      List.of(
          RecordingParser.parse(
              Path.of("file"),
              List.of("case a", "open", "INIT hdr.index=5", "poll", "case b", "open => ok")));

  /** Gives a method's result in place of the real one. */
  private interface Tampering {
    Object apply(Object[] arguments, Object result) throws InterruptedException;
  }

  private static Stage stage(String method, Tampering tampering) {
    AtomicInteger armed = new AtomicInteger();
    Target target =
        tampered(
            Target.class,
            TargetChoice.simulator().create(Map.of()),
            method,
            (arguments, result) -> armed.get() == 0 ? result : tampering.apply(arguments, result));
    Stage stage = new Stage(target, Duration.ofSeconds(2), note -> {});
    armed.set(1);
    return stage;
  }

  private static <T> T tampered(Class<T> type, Object real, String name, Tampering tampering) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Object result = method.invoke(real, arguments);
              Class<?> returned = method.getReturnType();
              if (Set.of(Machine.class, Host.class, DeviceFile.class).contains(returned)) {
                return tampered(returned, result, name, tampering);
              }
              return method.getName().equals(name) ? tampering.apply(arguments, result) : result;
            }));
  }

  private static Invocation replay(Stage stage) {
    return Invocation.capturing((out, err) -> ReplayCommand.replay(TWO_CASES, List.of(stage), out));
  }

  private static Invocation record(Stage stage) {
    return Invocation.capturing((out, err) -> RecordCommand.record(TWO_CASES, stage, out, err));
  }

  @ParameterizedTest
  @CsvSource({"0, hdr.version", "1, hdr.opcode", "2, hdr.index"})
  void aWrongHeaderFailsAndIsNotKept(int offset, String field) {
    Stage stage =
        stage(
            "read",
            (arguments, count) -> {
              ((byte[]) arguments[0])[offset]++;
              return count;
            });

    assertThat(replay(stage).out()).contains(field).endsWith("1 passed, 1 failed\n");
    assertThat(record(stage).out()).contains("case b").doesNotContain("case a");
  }

  @Test
  void aKernelWarningFailsAndIsNotKept() {
    Stage stage = stage("newKernelLog", (arguments, log) -> List.of("WARNING: CPU: 0 PID: 1"));

    Invocation record = record(stage);

    assertThat(replay(stage).out()).contains("WARNING: CPU").endsWith("0 passed, 2 failed\n");
    assertThat(record.out()).doesNotContain("case");
    assertThat(record.status()).isEqualTo(1);
  }

  @Test
  void aNewTaintIsNotKept() {
    AtomicLong taint = new AtomicLong();

    assertThat(record(stage("taint", (arguments, real) -> taint.incrementAndGet())).err())
        .contains("not kept: file:1: case a", "taint changed");
  }

  @Test
  void aStuckStepIsNamedAndEndsTheCommand() {
    CountDownLatch testOver = new CountDownLatch(1);
    Invocation replay =
        replay(
            stage(
                "poll",
                (arguments, events) -> {
                  assertThat(testOver.await(30, TimeUnit.SECONDS)).as("given up on").isTrue();
                  return events;
                }));
    testOver.countDown();

    assertThat(replay.out()).contains("STUCK file:4: case a").endsWith("0 passed, 1 failed\n");
    assertThat(replay.status()).isEqualTo(1);
  }

  @Test
  void aCaseThatCannotBeSetUpGivesNoVerdict() {
    Stage stage =
        stage(
            "trapOverlapSignal",
            (arguments, trap) -> {
              throw new ErrnoException("blocking a signal", Errno.EINVAL);
            });

    assertThat(replay(stage).status()).isEqualTo(125);
  }
}
