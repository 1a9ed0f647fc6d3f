package org.zhpetest.suites.injection;

import static org.zhpetest.suites.internal.Checks.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.FailedStep;

/** One trial of a sweep: the call, of which one step fails, and what must hold after it. */
final class FailingCall {
  private final Injector injector;
  private final Map<String, Object> usual;
  private final Map<String, Object> given = new HashMap<>();
  private final Set<Errno> cleanErrors = new HashSet<>(Set.of(Errno.ENOMEM));
  private Optional<FailedStep> failed = Optional.empty();

  /** Runs an action, and fails a step of the process's next such call. */
  interface Injector {
    Injector NONE =
        (process, call, action) -> {
          action.run();
          return Optional.empty();
        };

    Optional<FailedStep> during(Child process, DeviceCall call, Runnable action);
  }

  /** {@code usual} has what the call gives each time that nothing fails. */
  FailingCall(Injector injector, Map<String, Object> usual) {
    this.injector = injector;
    this.usual = usual;
  }

  /** Allows one more error than ENOMEM for a failed allocation. */
  FailingCall orFailsWith(Errno errno) {
    cleanErrors.add(errno);
    return this;
  }

  /**
   * Makes the call. If that gives an error, which must be a clean one, it runs {@code
   * checkUnchanged} and makes the call again, which must then work.
   */
  <T> T make(Child process, DeviceCall call, Supplier<T> action, Runnable checkUnchanged) {
    List<T> results = new ArrayList<>();
    Optional<ErrnoException> error = once(process, call, () -> results.add(action.get()));
    if (error.isEmpty()) {
      return results.get(0);
    }
    checkUnchanged.run();
    try {
      return action.get();
    } catch (ErrnoException again) {
      throw new AssertionError(
          "The call gave %s, and then %s when it was made again\n  the call: %s"
              .formatted(error.get().errno(), again.errno(), again.getMessage()),
          again);
    }
  }

  <T> T make(Child process, DeviceCall call, Supplier<T> action) {
    return make(process, call, action, () -> {});
  }

  <R extends Response> R request(Child process, Client client, Request<R> request) {
    return make(process, DeviceCall.WRITE, () -> client.ok(request));
  }

  /** Makes the call only once, and returns its error, which must be a clean one. */
  Optional<ErrnoException> once(Child process, DeviceCall call, Runnable action) {
    Optional<ErrnoException> error = onceWithAnyError(process, call, action);
    if (error.isPresent()) {
      // HPE's write takes a request that it could not copy for one of an unknown version.
      boolean isCopy = failed.orElseThrow().kind() == FailedStep.Kind.COPY;
      Set<Errno> clean = isCopy ? Set.of(Errno.EFAULT, Errno.EINVAL) : cleanErrors;
      Errno errno = error.get().errno();
      check(clean.contains(errno), "Expected %s but got %s", isCopy ? "EFAULT" : "ENOMEM", errno);
    }
    return error;
  }

  /** As {@link #once}. An error is the driver's fault only if no step was failed. */
  Optional<ErrnoException> onceWithAnyError(Child process, DeviceCall call, Runnable action) {
    List<ErrnoException> errors = new ArrayList<>();
    failed =
        injector.during(
            process,
            call,
            () -> {
              try {
                action.run();
              } catch (ErrnoException e) {
                errors.add(e);
              }
            });
    if (failed.isEmpty() && !errors.isEmpty()) {
      throw errors.get(0);
    }
    return errors.stream().findFirst();
  }

  /**
   * Something that the driver hands out, such as a queue. If it hands out the same each time that
   * nothing fails, then another one now means that the failed call has kept the usual one.
   */
  void gave(String what, Object value) {
    given.put(what, value);
    Object expected = usual.getOrDefault(what, value);
    check(
        expected.equals(value),
        "The usual %s is no longer free\n  usually: %s\n  now:     %s",
        what,
        expected,
        value);
  }

  Map<String, Object> given() {
    return given;
  }

  /** Empty if the call had too few steps. */
  Optional<FailedStep> failed() {
    return failed;
  }
}
