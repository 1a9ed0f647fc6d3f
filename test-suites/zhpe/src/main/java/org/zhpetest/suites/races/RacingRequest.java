package org.zhpetest.suites.races;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Response;

/** A request, of which only the write races. Its response is read afterwards. */
final class RacingRequest<R extends Response> extends RacingCall {
  private static final String NOT_MADE = "not made";

  private final Supplier<Reply<R>> response;
  private @Nullable Reply<R> reply;

  RacingRequest(String name, Runnable write, Supplier<Reply<R>> response) {
    super(name, () -> statusOf(write));
    this.response = response;
  }

  @Override
  String answer() {
    if (!super.answer().equals(Errno.OK.toString())) {
      return "not written: " + super.answer();
    }
    reply = reply == null ? response.get() : reply;
    return reply.status().toString();
  }

  /** The response's body, if the request has succeeded. */
  Optional<R> granted() {
    return Optional.ofNullable(reply).filter(found -> found.status().isOk()).map(Reply::body);
  }

  RacingRequest<R> checkGranted(String what, Function<R, Object> look) {
    check(what, () -> granted().map(look).orElse(NOT_MADE));
    return this;
  }

  RacingRequest<R> tidyGranted(String what, Function<R, Object> look) {
    tidy(what, () -> granted().map(look).orElse(NOT_MADE));
    return this;
  }
}
