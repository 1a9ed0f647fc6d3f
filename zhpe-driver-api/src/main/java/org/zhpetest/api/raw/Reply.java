package org.zhpetest.api.raw;

import org.zhpetest.api.os.Errno;
import org.zhpetest.api.os.ErrnoException;

/**
 * What the driver answered to a request. After an error only the status means anything.
 *
 * @param status {@link Errno#OK}, or the error that the response's header carried
 */
public record Reply<R extends Response>(Request<R> request, Errno status, R body) {
  /** The body, if the request succeeded; else throws {@link ErrnoException}. */
  public R orThrow() {
    if (!status.isOk()) {
      throw new ErrnoException(Abi.describe(request), status);
    }
    return body;
  }

  @Override
  public String toString() {
    return Abi.describe(request) + " => " + Abi.describeOutcome(status, body);
  }
}
