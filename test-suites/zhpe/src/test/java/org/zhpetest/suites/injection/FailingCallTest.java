package org.zhpetest.suites.injection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.harness.DeviceCall;
import org.zhpetest.harness.FailedStep;
import org.zhpetest.harness.FailedStep.Kind;

class FailingCallTest {
  private final List<String> events = new ArrayList<>();

  private static FailingCall failing(Kind kind) {
    return new FailingCall(
        (process, call, action) -> {
          action.run();
          return Optional.of(new FailedStep(kind, List.of()));
        },
        Map.of("queue", 1));
  }

  private void make(FailingCall call, Errno... outcomes) {
    Iterator<Errno> next = List.of(outcomes).iterator();
    call.make(
        null,
        DeviceCall.WRITE,
        () -> {
          Errno errno = next.next();
          events.add(errno.toString());
          if (!errno.isOk()) {
            throw new ErrnoException("the call", errno);
          }
          return errno;
        },
        () -> events.add("checked"));
  }

  @Test
  void aCleanErrorIsCheckedAndTheCallMadeAgain() {
    make(failing(Kind.OBJECT), Errno.ENOMEM, Errno.OK);
    make(failing(Kind.COPY), Errno.EFAULT, Errno.OK);
    make(failing(Kind.PAGES), Errno.OK);

    assertThat(events).containsExactly("ENOMEM", "checked", "OK", "EFAULT", "checked", "OK", "OK");
  }

  @Test
  void anotherErrorFails() {
    assertThatThrownBy(() -> make(failing(Kind.OBJECT), Errno.EINVAL))
        .hasMessage("Expected ENOMEM but got EINVAL");
  }

  @Test
  void aCallThatStaysBrokenFails() {
    assertThatThrownBy(() -> make(failing(Kind.OBJECT), Errno.ENOMEM, Errno.EEXIST))
        .hasMessageStartingWith("The call gave ENOMEM, and then EEXIST");
  }

  @Test
  void noErrorIsCleanIfNothingWasFailed() {
    FailingCall call = new FailingCall(FailingCall.Injector.NONE, Map.of());

    assertThatThrownBy(() -> make(call, Errno.ENOMEM)).isInstanceOf(ErrnoException.class);
  }

  @Test
  void onlyWhatIsUsuallyTheSameMustBeSo() {
    FailingCall call = failing(Kind.OBJECT);
    call.gave("queue", 1);
    call.gave("offset", 2);

    assertThatThrownBy(() -> call.gave("queue", 2))
        .hasMessageStartingWith("The usual queue is no longer free");
  }
}
