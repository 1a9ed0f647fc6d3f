package org.zhpetest.suites.races;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;

/** One side of a race: a call, and the further calls that show what it has left. */
class RacingCall implements Runnable {
  /** What a further call gives is part of the outcome, so it must not depend on chance. */
  record Look(String what, Supplier<?> call) {}

  final String name;

  /** Made while all that the two calls have got is still there. */
  final List<Look> checks = new ArrayList<>();

  /** Made after those, and leave the processes ready for the next race. */
  final List<Look> tidying = new ArrayList<>();

  /** Made when nothing is left that could have taken the place of what the call has freed. */
  final List<Look> lastLooks = new ArrayList<>();

  private final Supplier<?> call;
  private volatile String result = "";
  private List<String> alike = List.of();
  private Supplier<Set<String>> resources = Set::of;

  /** The call's answer is what it returns, or the errno that it throws. */
  RacingCall(String name, Supplier<?> call) {
    this.name = name;
    this.call = call;
  }

  /** A call whose answer is OK or an errno. */
  static RacingCall of(String name, Runnable call) {
    return new RacingCall(name, () -> statusOf(call));
  }

  static Errno statusOf(Runnable call) {
    try {
      call.run();
      return Errno.OK;
    } catch (ErrnoException e) {
      return e.errno();
    }
  }

  @Override
  public final void run() {
    try {
      result = String.valueOf(call.get());
    } catch (ErrnoException e) {
      result = e.errno().toString();
    }
  }

  /** Once both calls have returned. */
  String answer() {
    return result;
  }

  /** For a call that may rightly succeed or give this error, whatever else has happened. */
  final RacingCall allowing(Errno error) {
    alike = List.of(Errno.OK.toString(), error.toString());
    return this;
  }

  final String judgedAnswer() {
    String answer = answer();
    return alike.contains(answer) ? String.join(" or ", alike) : answer;
  }

  final RacingCall check(String what, Supplier<?> look) {
    checks.add(new Look(what, look));
    return this;
  }

  final RacingCall tidy(String what, Supplier<?> look) {
    tidying.add(new Look(what, look));
    return this;
  }

  final RacingCall lastly(String what, Supplier<?> look) {
    lastLooks.add(new Look(what, look));
    return this;
  }

  /** Names what it gets that the other call must not get too. */
  final RacingCall getting(Supplier<Set<String>> names) {
    resources = names;
    return this;
  }

  final Set<String> resources() {
    return resources.get();
  }
}
